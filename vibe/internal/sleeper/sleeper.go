// Package sleeper is the process in which the dream is interpreted. It has no
// variables, no terminal and, on Linux, no access to the machine: only pipes to its parent.
package sleeper

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"

	"possessed/vibe/internal/ledger"
	"possessed/vibe/internal/machine"
	"possessed/vibe/internal/muse"
	"possessed/vibe/internal/shell"
)

// State is all that a dream keeps.
type State struct {
	Facts machine.Facts `json:"facts"`
	Files ledger.Record `json:"files"`
}

// A Request is the parent's first message. The end of its pipe interrupts the script.
type Request struct {
	Script  string
	Columns int
	State   *State // nil for the built-in machine
	Keep    bool   // send the state at the end
	Model   bool   // questions will be answered
}

// An Answer is any later message: a piece of the model's answer to a question, or its end.
type Answer struct {
	Piece string
	End   bool
	Error string
}

// An Event is a message to the parent. The last one has Done or Refused.
type Event struct {
	Stdout, Stderr []byte         `json:",omitempty"`
	Aside          string         `json:",omitempty"`
	Question       *muse.Question `json:",omitempty"` // one at a time
	Enough         bool           `json:",omitempty"` // the rest of the answer is not wanted
	Refused        string         `json:",omitempty"` // why the state cannot be used
	Done           *Done          `json:",omitempty"`
}

// Done is the end of the script.
type Done struct {
	Status int
	State  *State
}

// Serve runs one request, with stdin as the script's input.
func Serve(requests, stdin io.Reader, events io.Writer) error {
	decoder, parent := json.NewDecoder(requests), &link{encoder: json.NewEncoder(events), answers: make(chan Answer)}
	var r Request
	if err := decoder.Decode(&r); err != nil {
		return err
	}
	m, err := boot(r)
	if err != nil {
		return parent.send(Event{Refused: err.Error()})
	}
	ctx, interrupt := context.WithCancel(context.Background())
	defer interrupt()
	go func() {
		defer close(parent.answers)
		defer interrupt()
		for answer := (Answer{}); decoder.Decode(&answer) == nil; answer = (Answer{}) {
			parent.answers <- answer
		}
	}()

	t := shell.Terminal{
		Stdin: stdin, Stdout: stream{parent, false}, Stderr: stream{parent, true}, Columns: r.Columns,
		Aside: func(line string) { _ = parent.send(Event{Aside: line}) },
	}
	if r.Model {
		t.Muse = &muse.Muse{Machine: m, Ask: parent.ask, Aside: t.Aside}
	}
	done := Done{Status: shell.Run(ctx, m, t, r.Script)}
	if r.Keep {
		done.State = &State{m.Facts, m.Ledger.Record()}
	}
	return parent.send(Event{Done: &done})
}

func boot(r Request) (*machine.Machine, error) {
	if r.State == nil {
		return machine.Boot(shell.Programs(), r.Model)
	}
	files, err := ledger.Restore(r.State.Files, machine.Now)
	return &machine.Machine{Facts: r.State.Facts, Ledger: files}, err
}

// A link is the way to the parent.
type link struct {
	sending sync.Mutex
	encoder *json.Encoder
	asking  sync.Mutex
	answers chan Answer
}

func (l *link) send(e Event) error {
	l.sending.Lock()
	defer l.sending.Unlock()
	return l.encoder.Encode(e)
}

// ask is a [muse.Ask]. It reads each answer to its end, so that no piece is taken for the next one's.
func (l *link) ask(ctx context.Context, q muse.Question, w io.Writer) error {
	l.asking.Lock()
	defer l.asking.Unlock()
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := l.send(Event{Question: &q}); err != nil {
		return err
	}
	cancelled := ctx.Done()
	for {
		select {
		case <-cancelled:
			cancelled = nil
			_ = l.send(Event{Enough: true})
		case answer, open := <-l.answers:
			switch {
			case !open:
				return context.Canceled
			case answer.Error != "":
				return errors.New(answer.Error)
			case answer.End:
				return nil
			}
			_, _ = io.WriteString(w, answer.Piece)
		}
	}
}

// A stream sends output as events, so that the two kinds keep their order.
type stream struct {
	*link
	errors bool
}

func (s stream) Write(p []byte) (int, error) {
	if s.errors {
		return len(p), s.send(Event{Stderr: p})
	}
	return len(p), s.send(Event{Stdout: p})
}
