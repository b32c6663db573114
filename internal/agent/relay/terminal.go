package relay

import (
	"os"
	"sync"
	"time"

	ptmx "github.com/creack/pty"
	"golang.org/x/sys/unix"
)

const (
	// How often, in milliseconds, the terminals are compared when nothing is printed.
	cookedTick, rawTick = 100, 10
	// A key that has waited this long is not being read from the real terminal.
	unclaimedAfter = 40 * time.Millisecond
	// A program gets this long to redraw after a resize: less misses a signal that comes meanwhile.
	redrawTime = 100 * time.Millisecond
)

// A terminal stands in for the real one as the command's output. Some programs
// use their output for more: curses sets its modes there, and pagers read keys
// from it. So modes are copied outwards, and keys that nobody takes inwards.
//
// The methods do nothing on a nil terminal.
type terminal struct {
	outer, master int
	name          string
	neighbour     int          // a process that is controlled by the real terminal, if we are not
	first         unix.Termios // the modes that the stand-in started with

	mu      sync.Mutex
	size    unix.Winsize
	modes   unix.Termios  // those last seen on the stand-in
	saved   *unix.Termios // the real terminal's, while it has the stand-in's
	waiting time.Time     // since when a key has been waiting
	fed     bool          // a key has been passed in since the modes changed
}

// openTerminal also returns the stand-in's two ends, ours first.
func openTerminal(outer int) (_ *terminal, ends [2]int, err error) {
	modes, err := unix.IoctlGetTermios(outer, getTermios)
	if err != nil {
		return nil, ends, err
	}
	master, slave, err := ptmx.Open()
	if err != nil {
		return nil, ends, err
	}
	defer func() { _, _ = master.Close(), slave.Close() }()
	for i, file := range []*os.File{master, slave} {
		if ends[i], err = unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, 3); err != nil {
			return nil, ends, err
		}
	}
	// The real terminal turns line feeds into line breaks; that must not happen twice.
	modes.Oflag &^= unix.OPOST
	if err := unix.IoctlSetTermios(ends[1], setTermios, modes); err != nil {
		return nil, ends, err
	}
	if modes, err = unix.IoctlGetTermios(ends[1], getTermios); err != nil {
		return nil, ends, err
	}
	t := &terminal{outer: outer, master: ends[0], name: slave.Name(), first: *modes, modes: *modes}
	t.resize()
	return t, ends, unix.SetNonblock(t.master, false)
}

func (t *terminal) patience() int {
	if t == nil {
		return -1
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.saved != nil {
		return rawTick
	}
	return cookedTick
}

// follow brings each terminal up to date with the other.
func (t *terminal) follow() {
	if t == nil {
		return
	}
	if t.resize() {
		time.AfterFunc(redrawTime, t.tellResize)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if modes, err := unix.IoctlGetTermios(t.master, getTermios); err == nil && *modes != t.modes {
		t.modes, t.fed = *modes, false
		t.copyModes()
	}
	if t.saved != nil && t.modes.Lflag&unix.ICANON == 0 {
		t.passKey()
	}
}

// tellResize signals again, since the program was told of the new size before the stand-in had it.
func (t *terminal) tellResize() {
	group, err := unix.IoctlGetInt(t.outer, unix.TIOCGPGRP)
	if err != nil {
		group = foregroundGroup(t.neighbour)
	}
	if group > 1 {
		_ = unix.Kill(-group, unix.SIGWINCH)
	}
}

func (t *terminal) resize() (changed bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	size, err := unix.IoctlGetWinsize(t.outer, unix.TIOCGWINSZ)
	if err != nil || *size == t.size {
		return false
	}
	t.size = *size
	return unix.IoctlSetWinsize(t.master, unix.TIOCSWINSZ, size) == nil
}

func (t *terminal) copyModes() {
	if t.modes == t.first {
		t.putBack()
		return
	}
	if t.saved == nil {
		t.saved, _ = unix.IoctlGetTermios(t.outer, getTermios)
	}
	if t.saved != nil {
		modes := t.modes
		modes.Oflag = t.saved.Oflag
		// Curses moves the cursor with a bare line feed once it has turned this off.
		if t.modes.Oflag&unix.ONLCR == 0 {
			modes.Oflag &^= unix.ONLCR
		}
		_ = unix.IoctlSetTermios(t.outer, setTermios, &modes)
	}
}

// passKey passes keys in one at a time, each only once the last has been read,
// so a busy program that reads the real terminal loses one at most.
func (t *terminal) passKey() {
	if !ready(t.outer) {
		t.waiting = time.Time{}
		return
	}
	if t.waiting.IsZero() {
		t.waiting = time.Now()
	}
	if !t.fed && time.Since(t.waiting) < unclaimedAfter || t.unread() {
		return
	}
	keyboard, err := reopen(t.outer, os.O_RDONLY|unix.O_NONBLOCK|unix.O_NOCTTY)
	if err != nil {
		return
	}
	defer func() { _ = keyboard.Close() }()
	_ = keyboard.SetReadDeadline(time.Now().Add(time.Millisecond))
	key := make([]byte, 1)
	if n, _ := keyboard.Read(key); n == 1 {
		t.fed = writeAll(t.master, key) == nil
	}
}

func (t *terminal) unread() bool {
	slave, err := unix.Open(t.name, unix.O_RDONLY|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return true
	}
	defer func() { _ = unix.Close(slave) }()
	return ready(slave)
}

// restore gives the real terminal its own modes back, until the next follow.
func (t *terminal) restore() {
	if t != nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.putBack()
		t.modes = t.first
	}
}

func (t *terminal) putBack() {
	if t.saved != nil {
		_ = unix.IoctlSetTermios(t.outer, setTermios, t.saved)
		t.saved = nil
	}
}
