package shell

import (
	"context"
	"fmt"
	"io"
	"os"
	"sync"

	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"
)

// streams are the open <(…) and >(…), as anonymous pipes. The interpreter's own would be files on the real disk.
type streams struct {
	mu    sync.Mutex
	count int
	open  map[string]*os.File
}

func (s *streams) substitute(ctx context.Context, op syntax.ProcOperator) (*interp.ProcSubstFile, error) {
	ours, theirs, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	name := fmt.Sprintf("/dev/fd/%d", 63+s.count)
	s.count++
	if op == syntax.CmdOut {
		ours, theirs = theirs, ours
	}
	if s.open == nil {
		s.open = map[string]*os.File{}
	}
	s.open[name] = ours
	return &interp.ProcSubstFile{
		Path: name,
		OpenSubshell: func(statement context.Context) (io.ReadWriteCloser, error) {
			// Our end may still hold unread bytes when the subshell is done, so it lasts as long as the statement.
			context.AfterFunc(statement, func() { s.close(name, ours) })
			return theirs, ctx.Err()
		},
		OpenConsumer: func(context.Context, int) (io.ReadWriteCloser, error) { return ours, nil },
	}, nil
}

func (s *streams) close(name string, pipe *os.File) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.open, name)
	_ = pipe.Close()
}

func (s *streams) pipe(name string) io.ReadWriter {
	s.mu.Lock()
	defer s.mu.Unlock()
	if pipe, ok := s.open[name]; ok {
		return pipe
	}
	return nil
}

func (s *streams) reader(name string) io.Reader { return s.pipe(name) }
func (s *streams) writer(name string) io.Writer { return s.pipe(name) }
