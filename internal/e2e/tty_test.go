package e2e

import (
	"bytes"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
)

// A tty is a program on a bare terminal, for when the bytes matter and not the screen.
type tty struct {
	t             testing.TB
	cmd           *exec.Cmd
	master, slave *os.File
	unread        []byte
	buffer        []byte
}

func newTTY(t testing.TB) *tty {
	master, slave, err := pty.Open()
	check(t, err)
	check(t, pty.Setsize(master, &pty.Winsize{Rows: 40, Cols: 100, X: 900, Y: 800}))
	// A second descriptor, non-blocking from the start, so that reads take a deadline.
	syscall.ForkLock.RLock()
	fd, err := syscall.Dup(int(master.Fd()))
	syscall.CloseOnExec(fd)
	syscall.ForkLock.RUnlock()
	check(t, err)
	check(t, syscall.SetNonblock(fd, true))
	check(t, master.Close())
	term := &tty{t: t, master: os.NewFile(uintptr(fd), "master"), slave: slave, buffer: make([]byte, 64<<10)}
	t.Cleanup(term.close)
	return term
}

func (term *tty) start(cmd *exec.Cmd) *tty {
	cmd.Stdin, cmd.Stdout, cmd.Stderr = term.slave, term.slave, term.slave
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	term.cmd = cmd
	check(term.t, cmd.Start())
	return term
}

func (h *home) tty() *tty {
	term := newTTY(h.t).start(h.command(binary))
	term.expect("ask> ")
	return term
}

func (term *tty) close() {
	_, _ = term.master.Close(), term.slave.Close()
	if term.cmd != nil && term.cmd.ProcessState == nil {
		term.status()
	}
}

func (term *tty) send(text string) {
	term.t.Helper()
	_, err := term.master.WriteString(text)
	check(term.t, err)
}

// expect reads up to the text, and returns what came before it.
func (term *tty) expect(text string) string {
	term.t.Helper()
	var before bytes.Buffer
	term.skipTo(text, func(p []byte) { before.Write(p) })
	return before.String()
}

func (term *tty) skipTo(text string, skipped func([]byte)) {
	term.t.Helper()
	for {
		if at := bytes.Index(term.unread, []byte(text)); at >= 0 {
			skipped(term.unread[:at])
			term.unread = term.unread[at+len(text):]
			return
		}
		old := max(0, len(term.unread)-200)
		skipped(term.unread[:old])
		_ = term.master.SetReadDeadline(time.Now().Add(patience))
		n, err := term.master.Read(term.buffer)
		if err != nil {
			term.t.Fatalf("waiting for %q after %q: %v", text, term.unread, err)
		}
		term.unread = append(term.unread[:copy(term.unread, term.unread[old:])], term.buffer[:n]...)
	}
}

// status waits for the program to end.
func (term *tty) status() int {
	late := time.AfterFunc(patience, func() { _ = term.cmd.Process.Kill() })
	if _ = term.cmd.Wait(); !late.Stop() {
		term.t.Errorf("%v did not end", term.cmd.Args)
	}
	return term.cmd.ProcessState.ExitCode()
}
