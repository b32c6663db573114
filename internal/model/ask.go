package model

import (
	"context"
	"errors"
	"strings"
	"time"
)

// maxBlanks is how many empty pieces may follow a JSON answer. Under a schema a small model can go on with them for ever.
const maxBlanks = 8

// Ask passes on a reply as it arrives, and is an error unless the reply was whole and said something.
//
// A reader of JSON stops at the closing brace, so the piece that has it is not
// passed on but returned, once the service has had linger in which to report
// the tokens, a refusal or nothing more.
func Ask(ctx context.Context, s Service, r Request, linger time.Duration, more func(piece string)) (last string, usage Usage, err error) {
	asking, stop := context.WithCancel(ctx)
	defer stop()
	timer := time.AfterFunc(time.Hour, stop)
	defer timer.Stop()
	var thought musing
	var object nesting
	spoke, blanks := false, 0
	usage, err = s.Chat(asking, r, func(piece string) bool {
		piece = thought.skip(piece)
		if last != "" && strings.Trim(piece, " \t\r\n`") == "" {
			blanks++
			return blanks < maxBlanks
		}
		if last != "" {
			timer.Stop()
			more(last)
			last = ""
		}
		spoke = spoke || strings.TrimSpace(piece) != ""
		if len(r.Schema) > 0 && object.closedBy(piece) {
			last = piece
			timer.Reset(linger)
		} else if piece != "" {
			more(piece)
		}
		return true
	})
	switch {
	case ctx.Err() != nil:
		return "", usage, ctx.Err()
	case errors.Is(err, ErrDeclined):
		return "", usage, err
	case last != "":
		return last, usage, nil
	case err != nil:
		return "", usage, err
	case usage.Exhausted:
		return "", usage, ErrExhausted
	case !spoke && strings.TrimSpace(thought.rest()) == "":
		return "", usage, ErrEmpty
	}
	return thought.rest(), usage, nil
}

// nesting follows the braces of JSON that arrives in pieces, with any chatter around it.
type nesting struct {
	depth           int
	quoted, escaped bool
}

// closedBy reports whether a piece ends an outermost object and begins no other.
func (n *nesting) closedBy(piece string) (closed bool) {
	for _, b := range []byte(piece) {
		switch {
		case n.escaped:
			n.escaped = false
		case n.quoted:
			n.quoted, n.escaped = b != '"', b == '\\'
		case b == '{':
			n.depth++
		case n.depth == 0:
		case b == '"':
			n.quoted = true
		case b == '}':
			n.depth--
			closed = true
		}
	}
	return closed && n.depth == 0
}

// musing drops the <think> block that opens a reply, where the server has not taken it out.
type musing struct {
	held         string
	within, past bool
}

func (m *musing) skip(piece string) string {
	const opening, closing = "<think>", "</think>"
	if m.past {
		return piece
	}
	m.held += piece
	start := strings.TrimLeft(m.held, " \t\r\n")
	if m.within = m.within || strings.HasPrefix(start, opening); m.within {
		_, piece, m.past = strings.Cut(m.held, closing)
		m.held = m.held[max(0, len(m.held)-len(closing)):]
		return piece
	}
	if m.past = !strings.HasPrefix(opening, start); m.past {
		return m.held
	}
	return ""
}

// rest returns a whole reply that was too short to tell from the block's start.
func (m *musing) rest() string {
	if m.past || m.within {
		return ""
	}
	return m.held
}
