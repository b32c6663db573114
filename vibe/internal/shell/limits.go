package shell

import (
	"context"
	"runtime"
	"runtime/metrics"
	"sync/atomic"

	"possessed/vibe/internal/tool"
)

const (
	// maxTasks bounds the jobs and the members of pipelines that run at once.
	maxTasks = 500
	// maxDepth bounds programs that start programs.
	maxDepth = 64
	maxHeap  = 512 << 20
	// The heap is measured once in this many commands.
	heapEvery = 16
)

// A limitError is what bash would say on meeting a limit.
type limitError string

func (e limitError) Error() string { return string(e) }

const (
	errFork   limitError = "bash: fork: Resource temporarily unavailable"
	errMemory limitError = "bash: xmalloc: cannot allocate memory"
)

// limits end a whole script, with all of its jobs, when it runs away.
type limits struct {
	stop  context.CancelCauseFunc
	calls atomic.Int64
}

// check is called before each simple command.
func (l *limits) check(ctx context.Context, args []string) ([]string, error) {
	if runtime.NumGoroutine() > maxTasks {
		l.stop(errFork)
	}
	if l.calls.Add(1)%heapEvery == 0 {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		if metrics.Read(live); live[0].Value.Uint64() > maxHeap {
			l.stop(errMemory)
		}
	}
	return args, ctx.Err()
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
