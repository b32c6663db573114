package pty

import (
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// noDescriptor is a gap in the list that [syscall.ForkExec] is given.
const noDescriptor = ^uintptr(0)

// descriptors returns the shell's descriptors by number: its terminal three times,
// then those that we inherited. One left off the list could be overwritten by ForkExec's own.
func descriptors(terminal uintptr) []uintptr {
	files := []uintptr{terminal, terminal, terminal}
	open, _ := os.ReadDir("/dev/fd")
	for _, entry := range open {
		fd, err := strconv.Atoi(entry.Name())
		if err != nil || fd <= unix.Stderr {
			continue
		}
		// All of our own are closed on exec.
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); err != nil || flags&unix.FD_CLOEXEC != 0 {
			continue
		}
		for len(files) <= fd {
			files = append(files, noDescriptor)
		}
		files[fd] = uintptr(fd)
	}
	return files
}

// handOver closes our copies of the inherited descriptors, so that a pipe ends
// and a lock is released when the shell closes its own.
func handOver(files []uintptr) {
	for _, fd := range files[unix.Stderr+1:] {
		if fd != noDescriptor {
			_ = unix.Close(int(fd))
		}
	}
}
