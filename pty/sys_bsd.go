//go:build darwin || dragonfly || freebsd || netbsd || openbsd

package pty

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

const (
	getTermios = unix.TIOCGETA
	setTermios = unix.TIOCSETA
)

// Here /dev/fd only duplicates, and kqueue refuses /dev/tty.
func reopen(int, int) (*os.File, error) { return nil, errors.ErrUnsupported }

func readNow(fd int, p []byte) (int, error)  { return unix.Read(fd, p) }
func writeNow(fd int, p []byte) (int, error) { return unix.Write(fd, p) }
