package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"runtime/metrics"
	"sync"
	"time"

	"possessed/vibe/internal/tool"
)

const (
	// maxTasks bounds the jobs and the members of pipelines that run at once.
	maxTasks = 500
	// maxDepth bounds programs that start programs.
	maxDepth = 64
	maxHeap  = 512 << 20
	// calmLimit is how long jobs that were stopped get to end.
	calmLimit = 3 * time.Second
)

// A limitError is what bash would say on meeting a limit.
type limitError string

func (e limitError) Error() string { return string(e) }

const (
	errFork   limitError = "bash: fork: Resource temporarily unavailable"
	errMemory limitError = "bash: xmalloc: cannot allocate memory"
)

// limits end the running command and every job when one of them runs away.
type limits struct {
	say io.Writer

	mu     sync.Mutex
	ctx    context.Context
	cancel context.CancelCauseFunc
}

// context returns what commands are to run under: after a limit was met, a new one.
func (l *limits) context(parent context.Context) context.Context {
	for start := time.Now(); l.met() != nil && runtime.NumGoroutine() > maxTasks/2 && time.Since(start) < calmLimit; {
		time.Sleep(time.Millisecond)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.ctx == nil || l.ctx.Err() != nil {
		l.ctx, l.cancel = context.WithCancelCause(parent)
	}
	return l.ctx
}

// met returns the limit that has been met, or nil.
func (l *limits) met() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.ctx != nil {
		if limit, ok := errors.AsType[limitError](context.Cause(l.ctx)); ok {
			return limit
		}
	}
	return nil
}

// stop ends everything, and says why unless the reason is nil.
func (l *limits) stop(reason error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.ctx != nil && l.ctx.Err() == nil {
		if l.cancel(reason); reason != nil {
			_, _ = fmt.Fprintln(l.say, reason)
		}
	}
}

// check is called before each simple command.
func (l *limits) check(ctx context.Context, args []string) ([]string, error) {
	switch {
	case ctx.Err() != nil:
	case runtime.NumGoroutine() > maxTasks:
		l.stop(errFork)
	case heap() > maxHeap:
		if runtime.GC(); heap() > maxHeap*3/4 {
			l.stop(errMemory)
		}
	}
	return args, ctx.Err()
}

func heap() uint64 {
	objects := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(objects)
	return objects[0].Value.Uint64()
}

type depthKey struct{}

// enter counts p as one program deeper, and reports whether it may run.
func (l *limits) enter(p *tool.Process) bool {
	depth, _ := p.Ctx.Value(depthKey{}).(int)
	if depth >= maxDepth {
		l.stop(errFork)
	}
	p.Ctx = context.WithValue(p.Ctx, depthKey{}, depth+1)
	return p.Ctx.Err() == nil
}
