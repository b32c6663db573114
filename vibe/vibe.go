// Package vibe is the dream: a machine that does not exist and never forgets.
//
// Its shell runs in a child process, against a ledger in memory. It runs no real
// program, and sees no real file or variable.
package vibe

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"

	"golang.org/x/term"

	"possessed/internal/plain"
	"possessed/vibe/internal/filter"
	"possessed/vibe/internal/jail"
	"possessed/vibe/internal/muse"
	"possessed/vibe/internal/sleeper"
)

// ChildName is the name under which [Run] starts this same program. Its main must then call [Child].
const ChildName = "possessed-dream"

// grace is how long an interrupted script gets to stop.
const grace = 2 * time.Second

// Options say what to dream.
type Options struct {
	// Script is run by the dream's bash.
	Script string
	// Backend is "ollama", the default, "local", "anthropic", "agent-sdk" or "none".
	// With Ollama, Model defaults to the ghost's.
	Backend, Model string
	// BaseURL is where the "local" back end's server is.
	BaseURL string
	// MaxTokens, if set, bounds each of the model's answers.
	MaxTokens int
	// Grammar constrains the "local" back end's answers by a grammar, in place of a schema.
	Grammar bool
	// Debug shows the tokens that each question takes.
	Debug bool
	// Load and Save name snapshots, and may be empty or the same.
	Load, Save string
	// Stdin is the script's input, unless it is a terminal.
	Stdin, Stdout, Stderr *os.File
}

// Run runs a script in the dream and returns its status. When ctx is done the
// script is interrupted. An error says what to do about it.
func Run(ctx context.Context, o Options) (status int, err error) {
	request := sleeper.Request{Script: o.Script, Keep: o.Save != ""}
	request.Columns, _, _ = term.GetSize(int(o.Stdout.Fd()))
	if o.Load != "" {
		if request.State, err = load(o.Load); err != nil {
			return 0, err
		}
	}
	if o.Save != "" && o.Save != o.Load {
		if err := mayOverwrite(o.Save); err != nil {
			return 0, err
		}
	}
	oracle, err := findOracle(ctx, o, func(line string) { aside(o.Stderr, line) })
	if err != nil {
		return 0, err
	}
	request.Model = oracle != nil
	done, err := dream(ctx, o, request, oracle)
	if err == nil && o.Save != "" {
		err = save(o.Save, done.State)
	}
	return done.Status, err
}

func dream(ctx context.Context, o Options, request sleeper.Request, oracle *oracle) (sleeper.Done, error) {
	self, err := os.Executable()
	if err != nil {
		return sleeper.Done{}, err
	}
	requests, asking, err := os.Pipe()
	if err != nil {
		return sleeper.Done{}, err
	}
	defer func() { _, _ = requests.Close(), asking.Close() }()

	child := exec.CommandContext(ctx, self)
	child.Args, child.Dir, child.ExtraFiles = []string{ChildName}, "/", []*os.File{requests}
	child.Env = []string{"TZ=UTC"}
	child.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	child.Cancel, child.WaitDelay = asking.Close, grace
	input, err := child.StdinPipe()
	if err != nil {
		return sleeper.Done{}, err
	}
	events, err := child.StdoutPipe()
	if err == nil {
		err = child.Start()
	}
	if err != nil {
		return sleeper.Done{}, fmt.Errorf("cannot start the dream: %w", err)
	}
	defer func() { _, _ = child.Process.Kill(), child.Wait() }()
	_ = json.NewEncoder(asking).Encode(request) // if the child is gone, relay says so
	go func() {
		if !term.IsTerminal(int(o.Stdin.Fd())) {
			_, _ = io.Copy(input, o.Stdin)
		}
		_ = input.Close()
	}()
	return relay(ctx, json.NewDecoder(events), o, func(ctx context.Context, q muse.Question) {
		oracle.answer(ctx, q, func(a sleeper.Answer) { _ = json.NewEncoder(asking).Encode(a) })
	})
}

// relay passes the dream's output and questions on until it is done.
func relay(ctx context.Context, events *json.Decoder, o Options, answer func(context.Context, muse.Question)) (sleeper.Done, error) {
	enough := func() {}
	defer func() { enough() }()
	stdout, stderr := guard(o.Stdout), guard(o.Stderr)
	for {
		var e sleeper.Event
		var err error
		switch {
		case events.Decode(&e) != nil:
			return sleeper.Done{}, errors.New("the dream broke off; nothing real was touched, and nothing was saved")
		case e.Refused != "":
			return sleeper.Done{}, damaged(o.Load, errors.New(e.Refused))
		case e.Done != nil:
			return *e.Done, nil
		case e.Aside != "":
			aside(o.Stderr, e.Aside)
		case e.Enough:
			enough()
		case e.Question != nil:
			enough()
			asking, cancel := context.WithCancel(ctx)
			enough = cancel
			go answer(asking, *e.Question)
		case len(e.Stderr) > 0:
			_, err = stderr.Write(e.Stderr)
		default:
			_, err = stdout.Write(e.Stdout)
		}
		if err != nil {
			return sleeper.Done{}, err
		}
	}
}

// guard filters what goes to a terminal. A pipe or a file gets every byte.
func guard(file *os.File) io.Writer {
	if term.IsTerminal(int(file.Fd())) {
		return filter.New(file)
	}
	return file
}

// Child is the dream's own process, and returns its exit status.
func Child() int {
	// Non-blocking, so that a read of it can be interrupted.
	if syscall.SetNonblock(0, true) != nil {
		return 1
	}
	stdin, requests := os.NewFile(0, "stdin"), os.NewFile(3, "requests")
	// The interpreter's handlers hold without the jail, which not every system has.
	_ = jail.Enter()
	if sleeper.Serve(requests, stdin, os.Stdout) != nil {
		return 1
	}
	return 0
}

func aside(w io.Writer, line string) { _, _ = fmt.Fprintf(w, "(%s)\n", plain.Line(line)) }
