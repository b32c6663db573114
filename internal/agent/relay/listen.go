package relay

import (
	"errors"

	"golang.org/x/sys/unix"
)

// A Listener is a terminal for some other process's children to write their
// errors to. What they write comes out on our standard error.
type Listener struct {
	tap  *tap
	open chan bool
}

// Listen starts passing output on. Our standard error must be a terminal, on which shell runs.
func Listen(shell int) (*Listener, error) {
	t := openTap(unix.Stderr)
	if t.terminal == nil || t.from == 0 {
		return nil, errors.New("no terminal to listen on")
	}
	t.terminal.neighbour = shell
	l := &Listener{tap: t, open: make(chan bool, 1)}
	go func() { l.open <- t.copy() }()
	return l, nil
}

// Path is the terminal's device.
func (l *Listener) Path() string { return l.tap.terminal.name }

// Heard passes on all that has been written so far, and returns its last lines. It is called once.
func (l *Listener) Heard() string {
	_ = unix.Close(l.tap.wake[1])
	<-l.open
	l.tap.terminal.restore()
	return l.tap.tail.String()
}

// Linger goes on passing output on, after Heard, until no job has the terminal open.
func (l *Listener) Linger() {
	_ = unix.Close(l.tap.to)
	l.tap.wake[0] = -1
	// The modes of a job that was suspended are not for the shell's prompt.
	if modes, err := unix.IoctlGetTermios(l.tap.from, getTermios); err == nil {
		l.tap.terminal.modes = *modes
	}
	l.tap.copy()
	l.tap.terminal.restore()
}
