// Package muse asks a model for what the ledger does not know: a directory's
// entries, a file's text, and what a program prints and changes.
//
// Each question stands alone and is of bounded size. The ledger is the memory,
// so the prompt does not grow however long the dream lasts.
package muse

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"

	"possessed/internal/model"
	"possessed/vibe/internal/ledger"
	"possessed/vibe/internal/machine"
)

//go:embed prompts
var prompts embed.FS

// Budget is how many questions one script may ask.
const Budget = 24

// maxAnswer is how much of an answer is read.
const maxAnswer = 256 << 10

var errBudget = fmt.Errorf("only %d things are imagined at a time: the rest is left for later", Budget)

// A Question is a chat, and the JSON schema of its answer if that is to be JSON.
type Question struct {
	Messages []model.Message
	Schema   json.RawMessage `json:",omitempty"`
	Tokens   int
}

// An Ask puts a question to the model and copies the answer to w as it arrives.
type Ask func(ctx context.Context, q Question, w io.Writer) error

// A Muse imagines for one script. It is a [ledger.Imaginer].
type Muse struct {
	Machine *machine.Machine
	Ask     Ask
	// Aside says one line out of character.
	Aside func(line string)

	asked      atomic.Int32
	complained atomic.Bool
}

// ask poses the question in prompts/NAME.txt, and hands the answer to read as it arrives.
// The file's turns are separated by "--": the instructions, then examples and their answers.
func (m *Muse) ask(ctx context.Context, name, question string, tokens int, read func(io.Reader) error) (err error) {
	defer func() {
		// A walk over many files would repeat the same complaint for each.
		if err != nil && ctx.Err() == nil && !m.complained.Swap(true) {
			m.Aside(err.Error())
		}
	}()
	if m.asked.Add(1) > Budget {
		return errBudget
	}
	q := Question{Tokens: tokens}
	q.Schema, _ = prompts.ReadFile("prompts/" + name + ".json")
	text, _ := prompts.ReadFile("prompts/" + name + ".txt")
	for i, turn := range append(strings.Split(string(text), "\n--\n"), m.describe()+question) {
		role := []string{"assistant", "user"}[i%2]
		if i == 0 {
			role = "system"
		}
		q.Messages = append(q.Messages, model.Message{Role: role, Content: strings.TrimSpace(turn)})
	}

	asking, cancel := context.WithCancel(ctx)
	defer cancel()
	answer, sink := io.Pipe()
	defer func() { _ = answer.Close() }()
	go func() { sink.CloseWithError(m.Ask(asking, q, sink)) }()
	err = read(io.LimitReader(answer, maxAnswer))
	if malformed(err) {
		return errors.New("the model's answer was cut short or made no sense: try again")
	}
	return err
}

var errMalformed = errors.New("malformed")

func malformed(err error) bool {
	_, syntax := errors.AsType[*json.SyntaxError](err)
	_, mistyped := errors.AsType[*json.UnmarshalTypeError](err)
	return syntax || mistyped || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, errMalformed)
}

func (m *Muse) describe() string {
	f := m.Machine.Facts
	return fmt.Sprintf("machine: %s, %s %s, %s, %d CPUs, %d MB\n", clip(f.Host, 64), clip(f.System, 64), clip(f.Release, 64), clip(f.Arch, 64), f.CPUs, f.MemoryMB)
}

// Entries implements [ledger.Imaginer].
func (m *Muse) Entries(ctx context.Context, path string, known []string) (entries []ledger.Entry, err error) {
	question := fmt.Sprintf("directory: %s\nalready there: %s", clip(path, 200), names(known))
	err = m.ask(ctx, "entries", question, 300, func(r io.Reader) error {
		var answer struct{ Directories, Files []string }
		decoder, err := object(r)
		if err == nil {
			err = decoder.Decode(&answer)
		}
		for i, name := range append(answer.Directories, answer.Files...) {
			// Models like to give whole paths.
			name = strings.Trim(strings.TrimPrefix(strings.TrimSpace(name), path+"/"), "/")
			entries = append(entries, ledger.Entry{Name: name, Dir: i < len(answer.Directories)})
		}
		return err
	})
	return entries, err
}

// Text implements [ledger.Imaginer].
func (m *Muse) Text(ctx context.Context, path string, size int) (text string, err error) {
	question := fmt.Sprintf("file: %s\nlength: about %d lines", clip(path, 200), max(3, size/40))
	err = m.ask(ctx, "text", question, 600, func(r io.Reader) error {
		var answer struct{ Lines []string }
		decoder, err := object(r)
		if err == nil {
			err = decoder.Decode(&answer)
		}
		if text = strings.Join(answer.Lines, "\n"); err == nil && strings.TrimSpace(text) == "" {
			return errMalformed
		}
		return err
	})
	return strings.TrimRight(text, "\n") + "\n", err
}

// object returns a decoder at the answer's first brace, past any chatter or code fence.
func object(r io.Reader) (*json.Decoder, error) {
	for b := make([]byte, 1); b[0] != '{'; {
		if _, err := io.ReadFull(r, b); err != nil {
			return nil, err
		}
	}
	return json.NewDecoder(io.MultiReader(strings.NewReader("{"), r)), nil
}

func clip(text string, size int) string {
	if len(text) > size {
		text = text[:size] + "…"
	}
	return strings.ToValidUTF8(text, "")
}

func names(list []string) string {
	if len(list) == 0 {
		return "nothing"
	}
	return clip(strings.Join(list[:min(len(list), 100)], " "), 400)
}
