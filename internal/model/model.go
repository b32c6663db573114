// Package model talks to language models, behind one small interface.
package model

import (
	"context"
	"encoding/json"
	"errors"
)

// The reasons for which a model cannot be used, for [errors.Is].
var (
	ErrAbsent  = errors.New("not answering")
	ErrMissing = errors.New("not installed")
	ErrRemote  = errors.New("not on this machine")
)

// A Message is one turn of a chat. The role is "system", "user" or "assistant".
type Message struct{ Role, Content string }

// A Request asks a model for its next turn.
type Request struct {
	Model       string
	Messages    []Message
	Schema      json.RawMessage // that the answer must follow, if any
	MaxTokens   int
	Temperature float64
}

// An Installed model is one that the server lists.
type Installed struct {
	Name   string
	Size   int64
	Remote bool // the server would pass requests for it on to another machine
}

// A Backend is a server of models.
type Backend interface {
	// List returns the installed models.
	List(ctx context.Context) ([]Installed, error)
	// Find returns the full name of a model that can be used, or says why it cannot.
	Find(ctx context.Context, name string) (string, error)
	// Chat passes the reply to more, piece by piece, until more returns false or
	// the reply ends. A reply that is cut off is an error.
	Chat(ctx context.Context, r Request, more func(piece string) bool) error
}
