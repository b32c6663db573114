// Package shell is the dream's bash: mvdan's interpreter, with every way to the
// real machine closed and led to the ledger instead.
package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"

	"possessed/vibe/internal/ledger"
	"possessed/vibe/internal/machine"
	"possessed/vibe/internal/muse"
	"possessed/vibe/internal/tool"
	"possessed/vibe/internal/tools/awk"
	"possessed/vibe/internal/tools/files"
	"possessed/vibe/internal/tools/grep"
	"possessed/vibe/internal/tools/sed"
	"possessed/vibe/internal/tools/system"
	"possessed/vibe/internal/tools/text"
)

// Exit statuses.
const (
	misused     = 2
	cannotRun   = 126
	notFound    = 127
	interrupted = 130
)

// A Terminal is where a script's input and output go.
type Terminal struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Columns is the width if Stdout is a real terminal, and otherwise 0.
	Columns int
	// Aside says one line out of character.
	Aside func(line string)
	// Muse imagines files and plays programs. It may be nil.
	Muse *muse.Muse
}

// A world is what all the shells of one dream share.
type world struct {
	*machine.Machine
	terminal Terminal
	tools    map[string]tool.Func
	streams  streams
	limits   limits
}

func newWorld(m *machine.Machine, t Terminal) *world {
	w := &world{Machine: m, terminal: t, tools: map[string]tool.Func{}}
	for _, set := range []map[string]tool.Func{text.Tools(), files.Tools(), grep.Tools(), sed.Tools(), awk.Tools(), system.Tools(m)} {
		maps.Copy(w.tools, set)
	}
	w.tools["bash"], w.tools["sh"], w.tools["which"] = w.bash, w.bash, which
	for _, name := range []string{"echo", "test", "[", "true", "false", "pwd"} {
		w.tools[name] = w.builtinAsProgram
	}
	return w
}

// Programs returns the names of the commands that run without a model.
func Programs() []string { return slices.Sorted(maps.Keys(newWorld(nil, Terminal{}).tools)) }

// Run runs a script in a login shell of the machine's user, and returns its status.
// Jobs that it leaves in the background end with it.
func Run(ctx context.Context, m *machine.Machine, t Terminal, script string) int {
	w := newWorld(m, t)
	ctx, w.limits.stop = context.WithCancelCause(ctx)
	defer w.limits.stop(nil)
	account, _ := m.Account(m.Facts.User)
	login := tool.Process{
		Ctx: ctx, Name: "bash", Now: machine.Now, Streams: w.streams.reader, Sinks: w.streams.writer, Run: w.run,
		FS:    ledger.FS{Ledger: m.Ledger, Ctx: ctx, User: account.User, Dir: account.Home, Umask: 0o022},
		Stdin: t.Stdin, Stdout: t.Stdout, Stderr: t.Stderr,
		Env: map[string]string{
			"HOME": account.Home, "USER": account.Name, "LOGNAME": account.Name, "SHELL": "/bin/bash",
			"PATH": defaultPath, "LANG": "C.UTF-8", "TERM": "xterm-256color",
		},
	}
	if t.Muse != nil {
		login.FS.Imaginer = t.Muse
	}
	status := w.interpret(&login, script, nil)
	if limit, ok := errors.AsType[limitError](context.Cause(ctx)); ok {
		_, _ = fmt.Fprintln(t.Stderr, limit)
		return 1
	}
	if ctx.Err() != nil {
		return interrupted
	}
	return status
}

// bash is the program, for bash -c and for scripts.
func (w *world) bash(p *tool.Process) int {
	f, ok := p.Parse("+ c e u x l s o=")
	if !ok {
		return tool.Unsupported
	}
	var options []string
	for _, flag := range f.Given {
		if strings.Contains("euxo", flag.Name) {
			options = append(options, strings.Fields("-"+flag.Name+" "+flag.Value)...)
		}
	}
	child, args := *p, f.Operands
	var script []byte
	var err error
	switch {
	case f.Has("c") && len(args) == 0:
		p.Fail("-c: option requires an argument")
		return misused
	case f.Has("c"):
		script, args = []byte(args[0]), args[1:]
	case f.Has("s") || len(args) == 0:
		script, err = p.ReadAll("-")
		args = append([]string{p.Name}, args...)
	default:
		script, err = p.ReadAll(args[0])
	}
	if err != nil {
		p.Fail("%s: %v", args[0], err)
		return notFound
	}
	if len(args) > 0 {
		child.Name, args = args[0], args[1:]
	}
	return w.interpret(&child, string(script), slices.Concat(options, []string{"--"}, args))
}

// builtinAsProgram is /usr/bin/echo and its kin, for xargs, find and sudo.
func (w *world) builtinAsProgram(p *tool.Process) int {
	return w.interpret(p, `builtin "$@"`, append([]string{"--", p.Name}, p.Args...))
}

// interpret runs a script in a new shell. params are as for the set builtin.
func (w *world) interpret(p *tool.Process, script string, params []string) int {
	file, err := parse(script, p.Name)
	if err != nil {
		_, _ = fmt.Fprintf(p.Stderr, "%s: syntax error: %v\n", p.Name, err)
		return misused
	}
	ctx, cancel := context.WithCancel(p.Ctx)
	defer cancel()
	runner, err := (&instance{w, *p}).start(ctx, params)
	if err == nil {
		err = runner.Run(ctx, file)
	}
	if status, ok := errors.AsType[interp.ExitStatus](err); ok {
		return int(status)
	}
	if err != nil {
		return p.Fail("%v", err)
	}
	return 0
}

func parse(script, name string) (*syntax.File, error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err == nil {
		file.Name = name
	}
	return file, err
}
