package pty

import (
	"errors"
	"os"
	"time"
)

const (
	bufferSize = 32 << 10
	// holdLimit is how long bytes that look like the start of a marker are held.
	// A real marker is one write, so its end is never far behind.
	holdLimit = 50 * time.Millisecond
	// drainLimit is more than a terminal can hold, so it only cuts off a job that outlives the shell.
	drainLimit = 256 << 10
)

// pumpInput copies keys to the shell. It runs apart from pumpOutput, so a
// paste that the shell is slow to take never stops output from being drained.
func (p *proxy) pumpInput() {
	buffer, editor := make([]byte, bufferSize), &p.watcher.typeahead.editor
	editor.writing.Lock()
	editor.send = p.terminal.master.write
	editor.writing.Unlock()
	for {
		n, err := p.terminal.in.read(buffer)
		if err != nil {
			p.lost <- struct{}{}
			return
		}
		shielded(func() { p.watcher.listen(buffer[:n]) })
		editor.writing.Lock()
		keys := p.route(buffer[:n])
		err = editor.send(keys)
		if editor.writing.Unlock(); err != nil {
			return
		}
	}
}

// route returns the keys that are the shell's. A step that panics leaves them as they are.
func (p *proxy) route(keys []byte) []byte {
	w, notice := p.watcher, ""
	shielded(func() { keys = w.typeahead.editor.pressed(keys) })
	pressed := keys
	shielded(func() { keys, notice = w.door.Keys(pressed, w.typeahead.line) })
	shielded(func() { w.typeahead.note(pressed) })
	if notice != "" {
		shielded(func() { _ = w.locked(func() { w.say(notice) }) })
	}
	return keys
}

// pass hands output to the watcher. A panic that its own guard does not cover costs these bytes at most.
func (p *proxy) pass(output []byte) (err error) {
	shielded(func() { p.watcher.typeahead.editor.heard(output) })
	shielded(func() { err = p.watcher.forward(output) })
	return err
}

// shielded runs work that may fail, but must not take the shell with it.
func shielded(work func()) {
	defer func() { _ = recover() }()
	work()
}

// pumpOutput copies the shell's output to the terminal, through the watcher.
func (p *proxy) pumpOutput() {
	defer p.watcher.end()
	master, buffer := p.terminal.master, make([]byte, bufferSize)
	var limit time.Time
	for {
		// Before the check below, so as not to undo the deadline that stopOutput sets.
		if holding := p.watcher.scanner.Holding(); holding || !limit.IsZero() {
			if limit = (time.Time{}); holding {
				limit = time.Now().Add(holdLimit)
			}
			_ = master.file.SetReadDeadline(limit)
		}
		if p.stopping.Load() {
			break
		}
		n, err := master.read(buffer)
		if err != nil && errors.Is(err, os.ErrDeadlineExceeded) {
			if n, err = master.readReady(buffer), nil; n == 0 {
				p.watcher.flush()
			}
		}
		if err != nil || p.pass(buffer[:n]) != nil {
			p.lost <- struct{}{}
			return
		}
	}
	for drained, n := 0, 1; drained < drainLimit && n > 0; drained += n {
		if n = master.readReady(buffer); p.pass(buffer[:n]) != nil {
			return
		}
	}
}

// stopOutput makes pumpOutput pass on what the shell has written, and return.
func (p *proxy) stopOutput() {
	p.stopping.Store(true)
	_ = p.terminal.master.file.SetReadDeadline(time.Now())
}

// discardOutput keeps the shell from blocking on a write, until done is closed or the limit has passed.
func (p *proxy) discardOutput(limit time.Duration, done <-chan struct{}) {
	buffer := make([]byte, bufferSize)
	for end := time.Now().Add(limit); time.Now().Before(end); {
		var pause time.Duration
		if p.terminal.master.readReady(buffer) == 0 {
			pause = 5 * time.Millisecond
		}
		select {
		case <-done:
			return
		case <-time.After(pause):
		}
	}
}
