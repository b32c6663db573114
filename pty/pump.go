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
		p.watcher.listen(buffer[:n])
		editor.writing.Lock()
		pressed := editor.pressed(buffer[:n])
		keys, notice := p.route(pressed)
		p.watcher.typeahead.note(pressed)
		if notice != "" {
			_ = p.watcher.locked(func() { p.watcher.say(notice) })
		}
		err = editor.send(keys)
		if editor.writing.Unlock(); err != nil {
			return
		}
	}
}

// route returns the keys that are the shell's: all of them, if deciding that panics.
func (p *proxy) route(keys []byte) (forShell []byte, notice string) {
	defer func() {
		if recover() != nil {
			forShell = keys
		}
	}()
	replies := p.watcher.shellsReplies(keys)
	if replies == len(keys) {
		return keys, ""
	}
	forShell, notice = p.watcher.door.Keys(keys[replies:], p.watcher.typeahead.line)
	return append(keys[:replies:replies], forShell...), notice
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
		if errors.Is(err, os.ErrDeadlineExceeded) {
			if n, err = master.readReady(buffer), nil; n == 0 {
				p.watcher.flush()
			}
		}
		p.watcher.typeahead.editor.heard(buffer[:max(n, 0)])
		if err != nil || p.watcher.forward(buffer[:n]) != nil {
			p.lost <- struct{}{}
			return
		}
	}
	for drained, n := 0, 1; drained < drainLimit && n > 0; drained += n {
		if n = master.readReady(buffer); p.watcher.forward(buffer[:n]) != nil {
			return
		}
	}
}

// stopOutput makes pumpOutput pass on what the shell has written, and return.
func (p *proxy) stopOutput() {
	p.stopping.Store(true)
	_ = p.terminal.master.file.SetReadDeadline(time.Now())
}
