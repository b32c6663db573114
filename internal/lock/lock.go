// Package lock takes advisory locks that end with the process that holds them.
package lock

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// ErrBusy means that another process holds the lock.
var ErrBusy = errors.New("in use by another process")

// A Mode says whether others may hold the lock too.
type Mode int

// The modes.
const (
	Shared    Mode = unix.LOCK_SH
	Exclusive Mode = unix.LOCK_EX
)

// Try locks a folder or a file, which it creates if need be, without waiting.
// On a file system that has no locks it succeeds.
func Try(path string, mode Mode) (release func(), err error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		var readErr error
		if file, readErr = os.Open(path); readErr != nil {
			return nil, err
		}
	}
	if err := unix.Flock(int(file.Fd()), int(mode)|unix.LOCK_NB); errors.Is(err, unix.EWOULDBLOCK) {
		_ = file.Close()
		return nil, fmt.Errorf("%s is %w", path, ErrBusy)
	}
	return func() { _ = file.Close() }, nil
}

// Wait is like [Try], but keeps trying until ctx is done.
func Wait(ctx context.Context, path string, mode Mode) (release func(), err error) {
	for {
		if release, err = Try(path, mode); !errors.Is(err, ErrBusy) {
			return release, err
		}
		select {
		case <-ctx.Done():
			return nil, err
		case <-time.After(time.Millisecond + rand.N(8*time.Millisecond)):
		}
	}
}
