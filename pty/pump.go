package pty

import (
	"errors"
	"time"

	"golang.org/x/sys/unix"
)

const (
	bufferSize = 32 << 10
	// holdLimit is how long bytes that look like the start of a marker are held.
	// A real marker is one write, so its end is never far behind.
	holdLimit = 50 * time.Millisecond
	// reportPause keeps a report that is written line by line from waking us for each.
	reportPause = time.Millisecond
	// drainLimit is more than a terminal can hold, so it only cuts off a job that outlives the shell.
	drainLimit = 256 << 10

	none    = -1 // no descriptor
	forever = time.Duration(-1)
)

var errStopped = errors.New("stopped")

// pumpInput copies keys to the shell. It runs apart from pumpOutput, so a
// paste that the shell is slow to take never stops output from being drained.
func (p *proxy) pumpInput() {
	buffer := make([]byte, bufferSize)
	for {
		if ready := await(forever, none, p.terminal.in, p.stop[0]); ready.IsSet(p.stop[0]) {
			return
		}
		n, err := unix.Read(p.terminal.in, buffer)
		if again(err) {
			continue
		}
		if n <= 0 {
			p.lost <- struct{}{}
			return
		}
		p.watcher.typeahead.note(buffer[:n])
		if writeAll(p.terminal.master, buffer[:n], p.stop[0]) != nil {
			return
		}
	}
}

// pumpOutput copies the shell's output to the terminal, through the watcher.
func (p *proxy) pumpOutput() {
	defer p.watcher.end()
	buffer := make([]byte, bufferSize)
	pipe, stopping, drained := p.pipe, false, 0
	for drained < drainLimit {
		if !stopping {
			timeout := forever
			if pipe == none {
				timeout = reportPause
			} else if p.watcher.scanner.Holding() {
				timeout = holdLimit
			}
			ready := await(timeout, none, p.terminal.master, p.stop[0], pipe)
			stopping = ready.IsSet(p.stop[0])
			switch {
			case pipe == none:
				pipe = p.pipe
			case ready.IsSet(pipe):
				p.readReports()
				pipe = none
			case !stopping && !ready.IsSet(p.terminal.master):
				p.watcher.flush()
			}
		}
		n, err := readBurst(p.terminal.master, buffer)
		switch {
		case n > 0 && p.watcher.forward(buffer[:n]) == nil:
			if stopping {
				drained += n
			}
		case n <= 0 && stopping:
			return
		case n > 0 || !again(err):
			p.lost <- struct{}{}
			return
		}
	}
}

// readBurst reads on while output is pouring in, since a terminal gives up at
// most 4 KB at a time and each write to the other one wakes its reader.
func readBurst(fd int, buffer []byte) (int, error) {
	const pouring = 512
	total, err := unix.Read(fd, buffer)
	for n := total; n >= pouring && total < len(buffer); total += max(n, 0) {
		n, _ = unix.Read(fd, buffer[total:])
	}
	return total, err
}

// readReports takes what the hooks have written so far.
func (p *proxy) readReports() {
	var buffer [8 << 10]byte
	for {
		n, _ := unix.Read(p.pipe, buffer[:])
		if n <= 0 {
			return
		}
		p.watcher.reports.Feed(buffer[:n])
	}
}

// writeAll writes p to a descriptor that may be non-blocking, unless stop becomes readable first.
func writeAll(fd int, p []byte, stop int) error {
	for len(p) > 0 {
		n, err := unix.Write(fd, p)
		switch {
		case err == nil:
			p = p[n:]
		case !again(err):
			return err
		default:
			if ready := await(forever, fd, stop); stop != none && ready.IsSet(stop) {
				return errStopped
			}
		}
	}
	return nil
}

func again(err error) bool { return errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EINTR) }

// await waits until one descriptor can be written or one of the others read, and
// returns those that can be read. It uses select: poll fails on macOS terminals.
func await(timeout time.Duration, write int, read ...int) unix.FdSet {
	for {
		var readable, writable unix.FdSet
		highest := write
		if write != none {
			writable.Set(write)
		}
		for _, fd := range read {
			if fd != none {
				readable.Set(fd)
				highest = max(highest, fd)
			}
		}
		var limit *unix.Timeval
		if timeout != forever {
			limit = new(unix.NsecToTimeval(int64(timeout)))
		}
		if _, err := unix.Select(highest+1, &readable, &writable, nil, limit); !errors.Is(err, unix.EINTR) {
			return readable
		}
	}
}
