package shell

import (
	"bytes"
	"context"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"

	"possessed/vibe/internal/machine"
)

type screen struct {
	mu   sync.Mutex
	text bytes.Buffer
	seen func(string)
}

func (s *screen) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.seen != nil {
		s.seen(string(p))
	}
	return s.text.Write(p)
}

func dream(ctx context.Context, t *testing.T, out *screen, script string) (string, int) {
	t.Helper()
	m, err := machine.Boot(Programs(), false)
	if err != nil {
		t.Fatal(err)
	}
	aside := func(line string) { _, _ = io.WriteString(out, "("+line+")\n") }
	login, err := NewLogin(m, Terminal{Stdout: out, Stderr: out, Aside: aside}, Kept{})
	if err != nil {
		t.Fatal(err)
	}
	status := login.Script(ctx, script)
	out.mu.Lock()
	defer out.mu.Unlock()
	return out.text.String(), status
}

var linePrefix = regexp.MustCompile(`(?m)^bash: line \d+: `)

func TestScriptsRunAsInBash(t *testing.T) {
	if version, _ := exec.Command("bash", "-c", "echo $BASH_VERSION; ls --version").Output(); !bytes.HasPrefix(version, []byte("5")) || !bytes.Contains(version, []byte("GNU")) {
		if os.Getenv("CI") != "" {
			t.Fatal("bash 5 and GNU coreutils are not installed")
		}
		t.Skip("bash 5 and GNU coreutils are not installed")
	}
	for _, script := range []string{
		`touch f; cd nope; cd f; cd a b; cat <nope; echo x >nope/f; nonesuch; ./f; . nope; echo $?`,
		`mkdir -p a/b; ln -s a/b l; cd l; basename "$(pwd)" ; basename "$(pwd -P)"; cd ..; ls; cd -P l; cd ..; ls`,
		`f() { :; }; type -t f cd if ls nope; command -v f cd nope; type cd nope; set -e; command -v ls >/dev/null; echo $?`,
		`cd() { echo mine; builtin cd "$@"; }; mkdir d; cd d; command cd ..; ls`,
		`echo 'v=$1; return 3; echo no' >lib; . ./lib arg; echo $? $v; source <(echo echo hi)`,
		`printf -v s '%5.1f|%s' 2.25 "it's"; echo "$s"; printf -v 'a[1]' x; echo ${a[1]}; printf '%s\n' {1..3}`,
		`touch a b; ln a c; [ a -ef c ]; echo $?; test a -ef b; echo $?; [ -O a -a ! -O nope ]; echo $?; [ -O ]; echo $?`,
		`umask 027; (umask 077; touch a); touch b; echo >c; mkdir d; stat -c %a a b c d; umask`,
		`diff <(seq 3) <(seq 2 4); while read -r n; do echo "n$n"; done < <(seq 2); cat /dev/stdin <<<here`,
		`printf '#!/usr/bin/env bash\necho "$1 $X${Y-}"; exit 4\n' >s; chmod +x s; Y=no; X=yes ./s one; echo $?; bash -c 'echo $0 $1' a b; echo echo piped | sh`,
		`seq 3 | xargs -I{} sh -c 'echo {}{}'; seq 2 | xargs echo; find . -maxdepth 0 -exec test -d {} \; -print`,
		`yes | head -2; while :; do echo y; done | head -1; while printf 'z\n'; do :; done | head -1`,
		`echo out >/dev/stdout | cat; env -i A=1 env; printenv NOPE; echo $?; timeout 0.05 sleep 9; echo $?`,
		`date -u -d '2020-02-28 12:00:00' '+%F %j %a %H:%M'; date -u -d @86400; date -u -d '2020-01-31 2 days ago' -I`,
		`echo -n a; echo -e 'b\tc\0101\cx'; echo -nE 'd\n'; echo -- -n; echo; echo a | tee >(cat >f) >/dev/null; sleep 0.2; cat f`,
		`set -e; trap 'echo one' INT 0 SIGTERM 1; trap '' hup; trap - ERR; trap x NOPE || echo $?; echo a >|f; cat f`,
		`trap 'echo no' EXIT; trap EXIT; read -t 0.05 x < <(sleep 0.5); echo $?; read -t 5 x <<<soon; echo $? $x`,
		`echo 'set -u; echo ${BASH_SOURCE[0]} ${BASH_VERSINFO[0]} $((SECONDS < 9)) $((EPOCHSECONDS > 9))' >s; bash ./s`,
		`echo a >f & wait; cat f; trap 'echo bye' EXIT; exit 7`,
	} {
		dir := t.TempDir()
		bash := exec.Command("bash", "-c", script)
		bash.Dir, bash.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "LC_ALL=C"}
		theirs, _ := bash.CombinedOutput()
		want := linePrefix.ReplaceAllString(string(theirs), "bash: ")
		if got, status := dream(t.Context(), t, &screen{}, "cd /tmp; "+script); got != want || status != bash.ProcessState.ExitCode() {
			t.Errorf("%s\n got %q, %d\nwant %q, %d", script, got, status, want, bash.ProcessState.ExitCode())
		}
	}
}

func TestTheMachine(t *testing.T) {
	for script, want := range map[string]string{
		`whoami; hostname; uname -sm; nproc; pwd; echo ~night ~nobody2 $UID`: "user\nvibebox\nLinux x86_64\n4\n/home/user\n/home/night ~nobody2 1000\n",
		`id; sudo id -un; sudo -u night sh -c 'echo $HOME $UID'`:             "uid=1000(user) gid=1000(user) groups=1000(user),27(sudo)\nroot\n/home/night 999\n",
		`cat /etc/shadow; sudo head -c 5 /etc/shadow; echo x >/etc/hosts`:    "cat: /etc/shadow: Permission denied\nroot:bash: /etc/hosts: Permission denied\n",
		`sudo -u nobody sudo true; echo x | sudo tee /x; stat -c %U /x`:      "nobody is not in the sudoers file.\nx\nroot\n",
		`free -m | grep -c 7936; which ls; sudo rm /usr/bin/ls; ls`:          "1\n/usr/bin/ls\nbash: ls: command not found\n",
		`sudo rm -rf --no-preserve-root /; echo /*; cat x`:                   "rm: cannot remove '/': Device or resource busy\n/*\nbash: cat: command not found\n",
		`which install truncate expand`:                                      "/usr/bin/install\n/usr/bin/truncate\n/usr/bin/expand\n",
		`git status; ls --no-such-flag; echo $?`: "(git needs a model to imagine it, and this dream has none)\n" +
			"(this use of ls needs a model to imagine it, and this dream has none)\n126\n",
	} {
		if got, _ := dream(t.Context(), t, &screen{}, script); got != want {
			t.Errorf("%s\n got %q\nwant %q", script, got, want)
		}
	}
}

func TestWhatRunsAwayMeetsALimit(t *testing.T) {
	for script, want := range map[string]string{
		`:(){ :|:& };:; wait; while :; do sleep 1; done`:                       "fork: Resource temporarily unavailable",
		`echo ./s >s; chmod +x s; ./s`:                                         "fork: Resource temporarily unavailable",
		`x=1; for i in {1..23}; do x=$x$x; done; while :; do a+=("$x."); done`: "cannot allocate memory",
		`f() { f; }; f`: "nesting",
		`yes >f`:        "No space left on device",
		`for i in {1..9}; do cat /dev/zero >f$i; done`: "No space left on device",
	} {
		if got, status := dream(t.Context(), t, &screen{}, script); !strings.Contains(got, want) || status == 0 {
			t.Errorf("%s: got %.200q, %d", script, got, status)
		}
	}
}

func TestWhatNeverEndsCanBeInterrupted(t *testing.T) {
	for _, script := range []string{`while :; do :; done`, `sleep 1h`, `sleep 1h | cat`, `cat /dev/zero >/dev/null`, `sudo bash -c 'yes | wc'`, `read x < <(sleep 1h)`} {
		ctx, interrupt := context.WithCancel(t.Context())
		out := &screen{seen: func(string) { interrupt() }}
		if got, status := dream(ctx, t, out, "{ sleep 0.05; echo now; } & "+script+"; echo after"); got != "now\n" || status != interrupted {
			t.Errorf("%s: got %q, %d", script, got, status)
		}
		interrupt()
	}
}
