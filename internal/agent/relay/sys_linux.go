package relay

import (
	"bytes"
	"os"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	getTermios = unix.TCGETS
	setTermios = unix.TCSETS
)

// SIGKILL cannot be passed on, so the kernel is asked to.
func childAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }

// reopen opens what a descriptor names again, with other flags.
func reopen(fd, flags int) (*os.File, error) {
	return os.OpenFile("/proc/self/fd/"+strconv.Itoa(fd), flags, 0)
}

// foregroundGroup returns the group in the foreground of a process's terminal, or at most 0.
func foregroundGroup(pid int) (group int) {
	const tpgid = 5 // counted from the field after the name
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) > tpgid {
		group, _ = strconv.Atoi(string(fields[tpgid]))
	}
	return group
}
