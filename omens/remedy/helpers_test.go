package remedy_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"possessed/omens/remedy"
)

// shared holds the fixture and the cache of manuals, which are slow to make.
var shared string

func TestMain(m *testing.M) {
	var err error
	if shared, err = os.MkdirTemp("", "remedy"); err != nil {
		panic(err)
	}
	goleak.VerifyTestMain(m, goleak.Cleanup(func(status int) {
		_ = os.RemoveAll(shared)
		os.Exit(status)
	}))
}

// need skips a test for want of Debian's programs, or in CI fails it.
func need(t testing.TB, programs string) {
	t.Helper()
	_, err := os.Stat("/etc/debian_version")
	for program := range strings.FieldsSeq(programs) {
		if err == nil {
			_, err = exec.LookPath(program)
		}
	}
	if err != nil && os.Getenv("CI") != "" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
}

// A desk is a scratch folder, with a home of its own.
type desk struct {
	testing.TB
	root, dir string
	env       []string
}

func emptyDesk(t testing.TB) *desk {
	root := t.TempDir()
	d := &desk{TB: t, root: root, dir: filepath.Join(root, "work")}
	d.env = append(environment(root), "XDG_CACHE_HOME="+filepath.Join(shared, "cache"))
	d.write("../home/.config/go/telemetry/mode", "off", 0o600)
	if err := os.Mkdir(d.dir, 0o700); err != nil {
		t.Fatal(err)
	}
	return d
}

func environment(root string) []string {
	home, _ := os.UserHomeDir()
	return []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + root + "/home", "TMPDIR=" + root, "LANG=C.UTF-8", "TERM=dumb", "PYENV_ROOT=" + home + "/.pyenv",
		"GIT_CEILING_DIRECTORIES=" + root, "GIT_CONFIG_NOSYSTEM=1", "GIT_ALLOW_PROTOCOL=file", "GOTOOLCHAIN=local", "GOPROXY=off",
		"PIP_NO_INDEX=1", "PIP_DISABLE_PIP_VERSION_CHECK=1", "npm_config_offline=true", "npm_config_update_notifier=false", "GH_NO_UPDATE_NOTIFIER=1",
	}
}

var fixture = sync.OnceValues(func() ([]byte, error) {
	script, _ := filepath.Abs("testdata/fixture.sh")
	cmd := exec.Command("bash", "-c", `mkdir fixture && cd fixture && bash "$0"`, script)
	cmd.Dir, cmd.Env = shared, environment(shared)
	return cmd.CombinedOutput()
})

// newDesk returns a desk filled by testdata/fixture.sh.
func newDesk(t testing.TB) *desk {
	need(t, "bash git")
	if output, err := fixture(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	d := emptyDesk(t)
	if output, err := exec.Command("cp", "-a", shared+"/fixture/.", d.dir).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return d
}

func (d *desk) write(name, text string, mode os.FileMode) {
	d.Helper()
	file := filepath.Join(d.dir, name)
	_ = os.MkdirAll(filepath.Dir(file), 0o700)
	if err := os.WriteFile(file, []byte(text), mode); err != nil {
		d.Fatal(err)
	}
}

func (d *desk) run(shell, line string) remedy.Failure {
	d.Helper()
	cmd := exec.Command(shell, "-c", line)
	cmd.Dir, cmd.Env = d.dir, d.env
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		d.Fatal(err)
	}
	return d.failure(line, cmd.ProcessState.ExitCode(), string(output))
}

func (d *desk) failure(line string, status int, output string) remedy.Failure {
	return remedy.Failure{Line: line, Dir: d.dir, Status: status, Output: output, Env: d.env}
}

func (d *desk) expect(f remedy.Failure, want string) {
	d.Helper()
	if got := remedy.Find(d.Context(), f).Line; got != want {
		d.Errorf("%s\n%s\ngot  %q\nwant %q", f.Line, f.Output, got, want)
	}
}
