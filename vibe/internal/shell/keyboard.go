package shell

import (
	"context"
	"io"
	"os"
	"strings"

	"possessed/vibe/internal/console"
	"possessed/vibe/internal/tool"
)

// newKeyboard returns what stands for the keyboard as a shell's standard input.
// The interpreter takes only a file there, so it is an empty pipe that commands know by sight.
func newKeyboard() (*os.File, error) {
	keyboard, writer, err := os.Pipe()
	if err == nil {
		err = writer.Close()
	}
	return keyboard, err
}

func (w *world) typed(stdin io.Reader) bool {
	return w.terminal.Console != nil && stdin == w.terminal.Stdin
}

func (w *world) columns() int {
	if w.terminal.Console == nil {
		return w.terminal.Columns
	}
	columns, _ := w.terminal.Console.Size()
	return columns
}

// typing reads the keyboard line by line, up to Ctrl+D.
type typing struct {
	ctx     context.Context
	console *console.Console
	rest    string
}

func (t *typing) Read(p []byte) (int, error) {
	if t.rest == "" {
		line, err := t.console.ReadLine(t.ctx, "", false)
		if err != nil {
			return 0, err
		}
		t.rest = line + "\n"
	}
	n := copy(p, t.rest)
	t.rest = t.rest[n:]
	return n, nil
}

func (s *instance) read(p *tool.Process) error {
	f, ok := p.Parse("+ r s e a p= d= n= N= t=")
	if !ok {
		return original(p, "read", p.Args...)
	}
	var args []string
	for _, flag := range f.Given {
		switch flag.Name {
		case "r", "a":
			args = append(args, "-"+flag.Name)
		case "d", "n", "N":
			args = append(args, "-"+flag.Name, flag.Value)
		}
	}
	if args = append(args, f.Operands...); !s.typed(p.Stdin) {
		return original(p, "read", args...)
	}
	line, err := s.terminal.Console.ReadLine(p.Ctx, f.Value("p", ""), f.Has("s"))
	if err != nil {
		return status(1)
	}
	for i, arg := range args {
		args[i] = quote(arg)
	}
	return original(p, "eval", "builtin read "+strings.Join(args, " ")+" <<<"+quote(line))
}
