package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// compare times bare bash, script, tmux and possessed in shuffled rounds, and reports
// ratios of the medians. prepare returns the work of one round, which times itself.
func compare(b *testing.B, prepare func(start func() *tty) func() time.Duration) {
	if runtime.GOOS != "linux" {
		b.Skip("the flags are those of util-linux's script")
	}
	bash := need(b, "bash")
	peers := [][]string{{bash}, {need(b, "script"), "-q", "/dev/null"}, {binary}, {need(b, "tmux")}}
	var rounds []func() time.Duration
	for _, argv := range peers {
		h := newHome(b)
		h.set("SHELL", bash)
		h.write(configFile, "")
		h.write("bulk", strings.Repeat("\x1b[32mok\x1b[m  a line of a build log, of the usual length, with a little colour\n", 200_000))
		h.write("tmux.conf", "set -g status off\nset -g destroy-unattached on\n")
		rounds = append(rounds, prepare(func() *tty {
			if len(argv) == 1 && argv[0] != bash && argv[0] != binary { // a server of its own each time, and no login shell
				return newTTY(b).start(h.command(argv[0], "-f", "tmux.conf", "-S", fmt.Sprint(h.tmp, "/", rand.Uint64()), "new", bash, "-i"))
			}
			return newTTY(b).start(h.command(argv[0], argv[1:]...))
		}))
	}
	times := make([][]time.Duration, len(peers))
	for b.Loop() {
		for _, i := range rand.Perm(len(peers)) {
			times[i] = append(times[i], rounds[i]())
		}
	}
	bare, script, ours := median(times[0]), median(times[1]), median(times[2])
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(bare/1e3, "bare-µs")
	b.ReportMetric(script/bare, "script/bare")
	b.ReportMetric(median(times[3])/bare, "tmux/bare")
	b.ReportMetric(ours/bare, "possessed/bare")
	b.ReportMetric(ours/script, "possessed/script")
}

func median(times []time.Duration) float64 {
	slices.Sort(times)
	return float64(times[len(times)/2])
}

// timed waits first, as a person does, so that every process has gone to sleep.
func timed(pause time.Duration, work func()) time.Duration {
	time.Sleep(pause)
	began := time.Now()
	work()
	return time.Since(began)
}

func atPrompt(start func() *tty) *tty {
	term := start()
	term.expect("ask>")
	return term
}

func BenchmarkFirstPrompt(b *testing.B) {
	compare(b, func(start func() *tty) func() time.Duration {
		return func() time.Duration {
			var term *tty
			took := timed(10*time.Millisecond, func() { term = atPrompt(start) })
			term.send("exit\r")
			term.status()
			term.close()
			return took
		}
	})
}

// BenchmarkPassThrough times -c :, as ssh and scp start a login shell.
func BenchmarkPassThrough(b *testing.B) {
	h, bash := newHome(b), need(b, "bash")
	h.set("SHELL", bash)
	var times [2][]time.Duration
	for b.Loop() {
		for _, i := range rand.Perm(2) {
			times[i] = append(times[i], timed(0, func() { check(b, h.command([]string{bash, binary}[i], "-c", ":").Run()) }))
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(times[0])/1e3, "bare-µs")
	b.ReportMetric(median(times[1])/median(times[0]), "possessed/bare")
}

func BenchmarkKeyEcho(b *testing.B) {
	compare(b, func(start func() *tty) func() time.Duration {
		term := atPrompt(start)
		return func() time.Duration {
			took := timed(2*time.Millisecond, func() { term.send("~"); term.expect("~") })
			term.send("\x7f")
			term.expect("\x1b[K")
			return took
		}
	})
}

func BenchmarkNextPrompt(b *testing.B) {
	compare(b, func(start func() *tty) func() time.Duration {
		term := atPrompt(start)
		return func() time.Duration {
			term.send("true")
			term.expect("true")
			took := timed(5*time.Millisecond, func() { term.send("\r"); term.expect("ask>") })
			time.Sleep(5 * time.Millisecond) // the ghost's work is not to slow a peer down
			return took
		}
	})
}

func BenchmarkBulkOutput(b *testing.B) {
	compare(b, func(start func() *tty) func() time.Duration {
		term := atPrompt(start)
		return func() time.Duration {
			return timed(20*time.Millisecond, func() { term.send("cat bulk; echo end$?\r"); term.skipTo("end0", func([]byte) {}) })
		}
	})
}

// BenchmarkMemory reports the highest PSS of proxy and ghost together, sampled
// through floods of several kinds with a whisper from a model after each, beside script's.
func BenchmarkMemory(b *testing.B) {
	if runtime.GOOS != "linux" {
		b.Skip("needs /proc")
	}
	peak := func(argv ...string) float64 {
		h := newHome(b)
		h.set("SHELL", need(b, "bash"))
		h.withModel()
		term := newTTY(b).start(h.command(argv[0], argv[1:]...))
		term.expect("ask> ")
		pids := []int{term.cmd.Process.Pid}
		if argv[0] == binary {
			pids = append(pids, ghostOf(b, pids[0]))
		}
		stop, highest := make(chan struct{}), make(chan float64)
		go func() {
			for most := 0.0; ; most = max(most, pss(pids)) {
				select {
				case <-stop:
					highest <- most
					return
				case <-time.After(10 * time.Millisecond):
				}
			}
		}()
		for _, flood := range []string{
			"yes 'a line of ordinary output, as a build prints them' | head -c 200M", "head -c 100M /dev/zero | tr '\\0' x",
			"head -c 100M /dev/urandom | tr -d '\\33'", "yes 'progress 42%' | tr '\\n' '\\r' | head -c 50M", "seq 3000000",
		} {
			term.send(flood + "; echo; false\r")
			term.skipTo("ask> ", func([]byte) {})
			time.Sleep(300 * time.Millisecond)
		}
		close(stop)
		return <-highest
	}
	for b.Loop() {
		ours, theirs := peak(binary), peak(need(b, "script"), "-q", "/dev/null")
		b.ReportMetric(ours, "possessed-MB")
		b.ReportMetric(ours/theirs, "possessed/script")
	}
	b.ReportMetric(0, "ns/op")
}

var pssLine = regexp.MustCompile(`(?m)^Pss: +(\d+)`)

func pss(pids []int) (megabytes float64) {
	for _, pid := range pids {
		rollup, _ := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", pid))
		if match := pssLine.FindSubmatch(rollup); match != nil {
			kilobytes, _ := strconv.Atoi(string(match[1]))
			megabytes += float64(kilobytes) / 1024
		}
	}
	return megabytes
}
