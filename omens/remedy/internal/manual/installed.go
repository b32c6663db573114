package manual

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/charmbracelet/x/ansi"

	"possessed/internal/cmdline"
)

const (
	timeout = 5 * time.Second
	maxText = 2 << 20
)

// A System is the programs that a command could find, seen from where it ran.
type System struct {
	Env []string
	Dir string
}

// Getenv returns a variable of the command's environment.
func (s System) Getenv(name string) string {
	for _, pair := range slices.Backward(s.Env) {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value
		}
	}
	return ""
}

// Folders returns the absolute folders of PATH.
func (s System) Folders() []string {
	return slices.DeleteFunc(filepath.SplitList(s.Getenv("PATH")), func(dir string) bool { return !filepath.IsAbs(dir) })
}

// Which returns the file that the shell would run for a name, or "".
func (s System) Which(name string) string {
	for _, dir := range filepath.SplitList(s.Getenv("PATH")) {
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(s.Dir, dir)
		}
		file := filepath.Join(dir, name)
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			return file
		}
	}
	return ""
}

// Installed returns the file of a program as typed, or "" if it is not on PATH or belongs to the workspace.
func (s System) Installed(program string) string {
	file := program
	if !strings.Contains(program, "/") {
		file = s.Which(program)
	}
	if !filepath.IsAbs(file) || !slices.ContainsFunc(s.Folders(), func(dir string) bool { return filepath.Clean(dir) == filepath.Dir(file) }) {
		return ""
	}
	if root := s.workspace(); within(root, resolved(filepath.Dir(file))) || within(root, resolved(file)) {
		return ""
	}
	return file
}

// workspace returns the outermost checkout around Dir, or else Dir. The home
// folder and the system's folders hold installed programs, and are not workspaces.
func (s System) workspace() string {
	home, root := resolved(s.Getenv("HOME")), ""
	for dir := resolved(s.Dir); filepath.IsAbs(dir) && dir != "/" && !within(dir, home); dir = filepath.Dir(dir) {
		if cmdline.In(dir, "/usr /usr/bin /usr/sbin /bin /sbin /usr/local /usr/local/bin /opt /opt/homebrew") {
			break
		}
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil || root == "" {
			root = dir
		}
	}
	return root
}

func resolved(file string) string {
	if target, err := filepath.EvalSymlinks(file); err == nil {
		return target
	}
	return file
}

func within(root, file string) bool {
	return root != "" && (file == root || strings.HasPrefix(file, root+"/"))
}

// Run returns what an installed program prints in dir, or in an empty folder if
// dir is "". It has no input, no terminal, and little time. Its status is ignored.
func (s System) Run(ctx context.Context, dir, file string, args ...string) (string, error) {
	if dir == "" {
		var err error
		if dir, err = os.MkdirTemp("", "possessed-help-"); err != nil {
			dir = "/"
		} else {
			defer os.RemoveAll(dir) //nolint:errcheck // an empty temporary folder
		}
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	output := &capped{full: cancel}
	cmd := exec.CommandContext(ctx, file, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, s.quietEnv(), output, output
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = 100 * time.Millisecond
	err := cmd.Run()
	if errors.Is(err, exec.ErrWaitDelay) {
		_ = cmd.Cancel() // it left a child holding the pipe
	}
	if ctx.Err() != nil || cmd.ProcessState == nil {
		return "", errors.Join(err, ctx.Err())
	}
	return ansi.Strip(withoutOverstrikes(output.text.Bytes())), nil
}

// quietEnv is what version managers need to find a program, and no more: no
// tokens, no start-up files, and no folder of the workspace on PATH.
func (s System) quietEnv() []string {
	var env []string
	for _, pair := range s.Env {
		name, _, _ := strings.Cut(pair, "=")
		if cmdline.In(name, "HOME USER LOGNAME TMPDIR MANPATH GOROOT RUSTUP_TOOLCHAIN DEVELOPER_DIR") || endsWithAny(name, "_HOME", "_ROOT", "_DATA_DIR", "ENV_VERSION") {
			env = append(env, pair)
		}
	}
	root := s.workspace()
	folders := slices.DeleteFunc(s.Folders(), func(dir string) bool { return within(root, resolved(dir)) })
	return append(env, "PATH="+strings.Join(folders, ":"), "LC_ALL=C", "TERM=dumb", "NO_COLOR=1", "COLUMNS=200", "PAGER=cat",
		"MANPAGER=cat", "MANWIDTH=1000", "MANSECT=1:8:6", "POSSESSED_OFF=1",
		// Asking for help must not fetch anything.
		"GOTOOLCHAIN=local", "RUSTUP_AUTO_INSTALL=0", "COREPACK_ENABLE_NETWORK=0", "PIP_DISABLE_PIP_VERSION_CHECK=1",
		"npm_config_update_notifier=false", "GH_NO_UPDATE_NOTIFIER=1", "CHECKPOINT_DISABLE=1", "HOMEBREW_NO_AUTO_UPDATE=1")
}

// capped keeps output, and gives up on a program that prints without end.
type capped struct {
	text bytes.Buffer
	full func()
}

func (c *capped) Write(p []byte) (int, error) {
	if c.text.Len()+len(p) > maxText {
		c.full()
		return len(p), nil
	}
	return c.text.Write(p)
}

// withoutOverstrikes removes the backspaces with which man makes bold and underlined letters.
func withoutOverstrikes(text []byte) string {
	out := text[:0]
	for _, b := range text {
		if b != '\b' {
			out = append(out, b)
		} else if len(out) > 0 {
			out = out[:len(out)-1]
		}
	}
	return string(out)
}
