//go:build darwin || dragonfly || freebsd || netbsd || openbsd

package relay

import (
	"errors"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

const (
	getTermios = unix.TIOCGETA
	setTermios = unix.TIOCSETA
)

func childAttributes() *syscall.SysProcAttr { return nil }

// reopen works only for the terminal: here /dev/fd duplicates, flags and all.
func reopen(fd, flags int) (*os.File, error) {
	if !term.IsTerminal(fd) {
		return nil, errors.ErrUnsupported
	}
	return os.OpenFile("/dev/tty", flags, 0)
}

func foregroundGroup(int) int { return 0 }
