// Package vibe is the dream: a machine that does not exist and never forgets.
//
// Its shell runs in a child process, against a ledger in memory. It runs no real
// program, and sees no real file or variable.
package vibe

import (
	"context"
	"io"
	"os"
	"syscall"

	"possessed/vibe/internal/jail"
	"possessed/vibe/internal/sleeper"
)

// ChildName is the name under which [Run] starts this same program. Its main must then call [Child].
const ChildName = "possessed-dream"

// Options say what to dream.
type Options struct {
	// Script is run by the dream's bash, unless there is a Terminal.
	Script string
	// Terminal, if set, makes the dream interactive. Stdout must then be a terminal.
	Terminal Terminal
	// Preset is solaris, c64, amiga, mainframe, haunted, failing-disk, or a directive.
	Preset string
	// Pure has the model play the whole machine, with no ledger.
	Pure bool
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

// A Terminal is someone at a keyboard, and whatever watches over them.
type Terminal interface {
	// Reader gives the keys as they are pressed. Its end ends the dream.
	io.Reader
	// Start is told each command line, and Prompt its end, in step with the output.
	Start(line string)
	Prompt(status int, dir string)
	// Colon runs one of the ghost's commands, such as :haunt. It returns the name
	// of the model that the command has chosen, if any.
	Colon(args []string) (model string)
}

// Run runs the dream and returns its shell's status. When ctx is done it is
// interrupted. An error says what to do about it.
func Run(ctx context.Context, o Options) (status int, err error) {
	request := sleeper.Request{Interactive: o.Terminal != nil, Script: o.Script, Preset: o.Preset, Pure: o.Pure, Keep: o.Save != ""}
	if o.Load != "" {
		if request.State, request.Past, err = load(o.Load); err != nil {
			return 0, err
		}
	}
	if o.Save != "" && (o.Save != o.Load || request.Past != nil) {
		if err := mayOverwrite(o.Save); err != nil {
			return 0, err
		}
	}
	w := newWaker(o)
	if w.oracle, err = findOracle(ctx, o, w.window.aside); err != nil {
		return 0, err
	}
	request.Model, request.Size = w.oracle != nil, w.window.size()
	return w.dream(ctx, request)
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
