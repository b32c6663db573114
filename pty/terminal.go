package pty

import (
	"os"
	"sync"

	ptmx "github.com/creack/pty"
	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// A terminal is the user's terminal and the shell's, which is kept like it.
type terminal struct {
	in, out, master int
	masterFile      *os.File
	slave           *os.File // kept open, so that the master never reads as ended
	saved           *unix.Termios
	closing         sync.Once
}

// openTerminal makes the shell's terminal, and puts the user's in raw mode.
func openTerminal(in, out *os.File) (_ *terminal, err error) {
	t := &terminal{in: int(in.Fd()), out: int(out.Fd())}
	if t.saved, err = unix.IoctlGetTermios(t.in, getTermios); err != nil {
		return nil, err
	}
	if t.masterFile, t.slave, err = ptmx.Open(); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			t.close()
		}
	}()
	t.master = int(t.masterFile.Fd())
	if err := unix.SetNonblock(t.master, true); err != nil {
		return nil, err
	}
	if err := unix.IoctlSetTermios(int(t.slave.Fd()), setTermios, t.saved); err != nil {
		return nil, err
	}
	return t, t.makeRaw()
}

func (t *terminal) makeRaw() error {
	_, err := term.MakeRaw(t.in)
	return err
}

func (t *terminal) restore() { _ = unix.IoctlSetTermios(t.in, setTermios, t.saved) }

func (t *terminal) close() {
	t.closing.Do(func() {
		t.restore()
		_ = t.slave.Close()
		_ = t.masterFile.Close()
	})
}

// outerSize returns the size of the user's terminal: all zero if it has none.
func (t *terminal) outerSize() unix.Winsize {
	size, err := unix.IoctlGetWinsize(t.out, unix.TIOCGWINSZ)
	if err != nil {
		return unix.Winsize{}
	}
	return *size
}

func (t *terminal) setInnerSize(size unix.Winsize) {
	_ = unix.IoctlSetWinsize(t.master, unix.TIOCSWINSZ, &size)
}

// show writes to the user's terminal.
func (t *terminal) show(p []byte) error { return writeAll(t.out, p, none) }
