package text

import (
	"context"
	"io"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"possessed/vibe/internal/tool"
	"possessed/vibe/internal/tooltest"
)

func TestProgramsThatDebianMayLack(t *testing.T) {
	m := tooltest.New(t, Tools(), nil)
	for _, test := range []struct{ command, stdin, want string }{
		{"rev", "café\nab", "éfac\nba"},
		{"column -t", "é bb c\n\nlong x y\n", "é     bb  c\nlong  x   y\n"},
		{"column -t -s, -o|", "a,,c\ndd,e,f\n", "a | |c\ndd|e|f\n"},
		{"xxd", "boo\n\x00", "00000000: 626f 6f0a 00                             boo..\n"},
		{"xxd -u -g1 -c2 -s1 -l3", "boo\n\x00", "00000001: 6F 6F  oo\n00000003: 0A     .\n"},
		{"xxd -ps", "boo", "626f6f\n"},
		{"xxd -r -p", "62 6f\n6f", "boo"},
		{"xxd -r", "00000000: 6265 64  bed\n", "bed"},
	} {
		if got := m.Run(t.Context(), test.stdin, strings.Fields(test.command)...); got != (tooltest.Result{Stdout: test.want}) {
			t.Errorf("%s: got %#v, want %q", test.command, got, test.want)
		}
	}
}

func TestShufPermutes(t *testing.T) {
	got := strings.Fields(tooltest.New(t, Tools(), nil).Run(t.Context(), "", "shuf", "-i", "1-9").Stdout)
	if slices.Sort(got); strings.Join(got, "") != "123456789" {
		t.Errorf("got %q", got)
	}
}

func TestUnsupportedTouchesNothing(t *testing.T) {
	commands := []string{"tail -f x", "sort -k0 x", "column x", "od -tf x", "seq 1e3", "printf x%a 1"}
	for name := range Tools() {
		commands = append(commands, name+" --help", name+" --version")
	}
	for _, command := range commands {
		// With no streams and no ledger, any use of them panics.
		argv := strings.Fields(command)
		if status := Tools()[argv[0]](&tool.Process{Ctx: t.Context(), Name: argv[0], Args: argv[1:]}); status != tool.Unsupported {
			t.Errorf("%s: status %d", command, status)
		}
	}
}

type endless struct{}

func (endless) Read(data []byte) (int, error) {
	return copy(data, strings.Repeat("YWJj\nYWJk\n", 100)), nil
}

type brokenPipe struct{}

func (brokenPipe) Write([]byte) (int, error) { return 0, syscall.EPIPE }

// runEndless runs a command on an input that never ends, and returns its status and its messages.
func runEndless(ctx context.Context, command string, stdout io.Writer) (int, string) {
	var stderr strings.Builder
	argv := strings.Fields(command)
	status := Tools()[argv[0]](&tool.Process{Ctx: ctx, Name: argv[0], Args: argv[1:], Stdin: endless{}, Stdout: stdout, Stderr: &stderr})
	return status, stderr.String()
}

func TestEndlessInput(t *testing.T) {
	for _, command := range []string{
		"yes", "seq 99999999999", "shuf -re a", "cat", "cat -n", "nl", "rev", "tee", "tr a b", "cut -c1", "uniq", "fold",
		"paste - -", "paste -s", "base64", "base64 -d", "od -v", "xxd", "tail -n +2", "head -n -1", "head -c 1T",
	} {
		if status, stderr := runEndless(t.Context(), command, brokenPipe{}); status == 0 || stderr != "" {
			t.Errorf("%s into a broken pipe: status %d, %q", command, status, stderr)
		}
	}
	for _, command := range []string{"wc", "tail", "md5sum", "md5sum -c", "uniq -d", "yes"} {
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
		if status, stderr := runEndless(ctx, command, io.Discard); status == 0 || stderr != "" {
			t.Errorf("%s interrupted: status %d, %q", command, status, stderr)
		}
		cancel()
	}
	for _, command := range []string{"sort", "tac", "shuf", "column -t", "cut -z -c1", "tail -c 1T"} {
		if status, stderr := runEndless(t.Context(), command, io.Discard); status == 0 || stderr == "" {
			t.Errorf("%s past the limit: status %d, %q", command, status, stderr)
		}
	}
	if status, _ := runEndless(t.Context(), "head -2", io.Discard); status != 0 {
		t.Errorf("head: status %d", status)
	}
}
