package pty

import (
	"errors"
	"io"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A port is a descriptor that bytes are pumped through.
type port struct {
	file *os.File
	conn syscall.RawConn // nil if the descriptor may block
}

// openPort returns a port for one direction of the user's terminal.
func openPort(terminal int, access int) (port, error) {
	if file, err := reopen(terminal, access); err == nil {
		return newPort(file), nil
	}
	return duplicate(terminal)
}

// duplicate returns a port on a copy of fd, which the runtime polls if it is non-blocking.
func duplicate(fd int) (port, error) {
	copied, err := unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return port{}, err
	}
	return newPort(os.NewFile(uintptr(copied), "terminal")), nil
}

func newPort(file *os.File) port {
	p := port{file: file}
	if file.SetDeadline(time.Time{}) == nil {
		p.conn, _ = file.SyscallConn()
	}
	return p
}

func (p port) close() {
	if p.file != nil {
		_ = p.file.Close()
	}
}

// read waits for bytes. It returns io.EOF rather than none.
func (p port) read(buffer []byte) (n int, err error) {
	if p.conn == nil {
		return p.file.Read(buffer)
	}
	if waitErr := p.conn.Read(func(fd uintptr) bool {
		n, err = readBurst(int(fd), buffer)
		return !errors.Is(err, unix.EAGAIN)
	}); waitErr != nil {
		return 0, waitErr
	}
	if n == 0 && err == nil {
		err = io.EOF
	}
	return n, err
}

// readReady returns the bytes that are there now, whatever the deadline.
func (p port) readReady(buffer []byte) (n int) {
	_ = p.conn.Control(func(fd uintptr) { n, _ = readBurst(int(fd), buffer) })
	return n
}

// readBurst reads on while output is pouring in, since a terminal gives up at
// most 4 KB at a time and each write to the other one wakes its reader.
func readBurst(fd int, buffer []byte) (total int, err error) {
	const pouring = 512
	for total < len(buffer) {
		n, err := readNow(fd, buffer[total:])
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if err != nil && total == 0 {
			return 0, err
		}
		if total += max(n, 0); n < pouring {
			break
		}
	}
	return total, nil
}

// write waits until all of data is written.
func (p port) write(data []byte) (err error) {
	if len(data) == 0 {
		return nil
	}
	if p.conn == nil {
		_, err = p.file.Write(data)
		return err
	}
	waitErr := p.conn.Write(func(fd uintptr) bool {
		for err = nil; len(data) > 0 && (err == nil || errors.Is(err, unix.EINTR)); {
			var n int
			n, err = writeNow(int(fd), data)
			data = data[max(n, 0):]
		}
		return !errors.Is(err, unix.EAGAIN)
	})
	if waitErr != nil {
		return waitErr
	}
	return err
}
