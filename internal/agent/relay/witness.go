package relay

import (
	"bufio"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// witnessScript prints each signal that it gets, and an empty line when asked.
const witnessScript = `for s; do trap "hit=1; echo $s" $s; done
while hit=; do if read -r x; then echo; elif [ -z "$hit" ]; then exit; fi; done`

// A witness tells a signal sent to our whole process group, as Ctrl-C is, from
// one sent to us alone. The command has had the first kind already, and many
// programs take a second interrupt as an order not to clean up. The kernel does
// not say which kind a signal was, so an idle sh in the group is asked.
type witness struct {
	pid      int
	ask, out *os.File
	answers  *bufio.Scanner
	seen     map[string]bool
}

func newWitness() *witness {
	w := &witness{seen: map[string]bool{}}
	questions, ask, err := os.Pipe()
	if err != nil {
		return w
	}
	defer func() { _ = questions.Close() }()
	out, answers, err := os.Pipe()
	if err != nil {
		return w
	}
	defer func() { _ = answers.Close() }()
	args := []string{"sh", "-c", witnessScript, "possessed"}
	for _, s := range passed {
		args = append(args, strconv.Itoa(int(s)))
	}
	w.ask, w.out, w.answers = ask, out, bufio.NewScanner(out)
	w.pid, _ = syscall.ForkExec("/bin/sh", args, &syscall.ProcAttr{Dir: "/", Files: []uintptr{questions.Fd(), answers.Fd(), answers.Fd()}})
	return w
}

// saw reports whether the group has had this signal since the last such question.
func (w *witness) saw(s syscall.Signal) bool {
	if w.pid <= 0 {
		return false
	}
	_, _ = w.ask.WriteString("\n")
	_ = w.out.SetReadDeadline(time.Now().Add(time.Second))
	for w.answers.Scan() {
		if line := strings.TrimSpace(w.answers.Text()); line != "" {
			w.seen[line] = true
			continue
		}
		name := strconv.Itoa(int(s))
		defer delete(w.seen, name)
		return w.seen[name]
	}
	// A signal came before its traps were set, and has ended or stopped it.
	status := w.dismiss()
	*w = *newWitness()
	return status.Signal() == s || s == syscall.SIGTSTP
}

func (w *witness) dismiss() (status syscall.WaitStatus) {
	if w.pid > 0 {
		_ = syscall.Kill(w.pid, syscall.SIGKILL)
		_, _ = syscall.Wait4(w.pid, &status, 0, nil)
		_, _ = w.ask.Close(), w.out.Close()
	}
	return status
}
