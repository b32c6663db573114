package vibe

import (
	"context"
	"fmt"
	"os"
	"time"

	"possessed/internal/model"
	"possessed/internal/settings"
	"possessed/vibe/internal/muse"
	"possessed/vibe/internal/sleeper"
)

const (
	temperature = 0.6
	findLimit   = 3 * time.Second
	// answerLimit allows for loading the model, and for a slow machine.
	answerLimit = 5 * time.Minute
)

// An oracle is the model's connection, which the dream's own process cannot have.
type oracle struct {
	backend model.Backend
	model   string
}

// findOracle returns nil, having said why, if the model cannot be used.
func findOracle(ctx context.Context, o Options, say func(line string)) (*oracle, error) {
	switch o.Backend {
	case "none":
		return nil, nil
	case "", "ollama":
	default:
		return nil, fmt.Errorf("the dream has no back end %q: use ollama or none", o.Backend)
	}
	s := settings.Load(os.Getenv, settings.Choice{Model: o.Model})
	if s.Model == settings.NoModel {
		return nil, nil
	}
	backend := model.Ollama{Host: os.Getenv("OLLAMA_HOST"), KeepAlive: s.KeepAlive, AllowRemote: s.AllowRemote}
	ctx, cancel := context.WithTimeout(ctx, findLimit)
	defer cancel()
	name, err := backend.Find(ctx, s.Model)
	if err != nil {
		say(fmt.Sprintf("%v, so nothing is imagined", err))
		return nil, nil
	}
	return &oracle{backend, name}, nil
}

// answer sends the model's answer piece by piece, and then its end.
func (o *oracle) answer(ctx context.Context, q muse.Question, send func(sleeper.Answer)) {
	ctx, cancel := context.WithTimeout(ctx, answerLimit)
	defer cancel()
	request := model.Request{Model: o.model, Messages: q.Messages, Schema: q.Schema, MaxTokens: q.Tokens, Temperature: temperature}
	end := sleeper.Answer{End: true}
	if err := o.backend.Chat(ctx, request, func(piece string) bool { send(sleeper.Answer{Piece: piece}); return true }); err != nil {
		end.Error = "the model failed: " + err.Error()
	}
	send(end)
}
