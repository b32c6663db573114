package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"
)

const dreamAsks = "user@vibebox:~$ "

func dreamHome(b *testing.B) *home {
	h := newHome(b)
	h.set("SHELL", need(b, "bash"))
	h.set("NO_COLOR", "1")
	return h
}

// BenchmarkDreamCommand times Enter to the next prompt among 100,000 files, beside bare bash with real ones.
func BenchmarkDreamCommand(b *testing.B) {
	h := dreamHome(b)
	const fill = `for d in {1..1000}; do mkdir d$d; (cd d$d; touch f{1..100}; seq 50 >f1); done`
	h.run("vibe", "--backend", "none", "--save", "s.json", "-c", fill)
	check(b, h.command("bash", "-c", fill).Run())
	dream, bare := h.tty(), newTTY(b).start(h.command("bash"))
	dream.send(":vibe --backend none --load s.json\r")
	dream.expect(dreamAsks)
	bare.expect("ask> ")
	var ours, theirs []time.Duration
	for i := 0; b.Loop(); i++ {
		line := fmt.Sprintf([]string{"ls d%d", "cat d%d/f1", "grep -c 7 d%d/f1 | sort", "cp d%d/f1 copy"}[i%4], 1+rand.IntN(1000))
		round := func(term *tty, prompt string) time.Duration {
			term.send(line)
			term.expect(line)
			return timed(5*time.Millisecond, func() { term.send("\r"); term.expect(prompt) })
		}
		ours, theirs = append(ours, round(dream, dreamAsks)), append(theirs, round(bare, "ask> "))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(ours)/1e3, "dream-µs")
	b.ReportMetric(median(ours)/median(theirs), "dream/bare")
}

// BenchmarkDreamBoot times :vibe to its first prompt beside a new bash, and gives the PSS of the dream's two processes.
func BenchmarkDreamBoot(b *testing.B) {
	h := dreamHome(b)
	term := h.tty()
	var ours, theirs []time.Duration
	var megabytes float64
	for b.Loop() {
		theirs = append(theirs, timed(20*time.Millisecond, func() { term.send("bash\r"); term.expect("ask> ") }))
		term.send("exit\r")
		term.expect("ask> ")
		ours = append(ours, timed(20*time.Millisecond, func() { term.send(":vibe --backend none\r"); term.expect(dreamAsks) }))
		term.send("find / 2>&1 | xargs ls -ld | sort | wc\r")
		term.expect(dreamAsks)
		front := children(b, children(b, term.cmd.Process.Pid, "bash")[0], ":vibe")
		megabytes = max(megabytes, pss(append(front, children(b, front[0], "dream")...)))
		term.send("exit\r")
		term.expect("AWAKE")
		time.Sleep(still)
		term.send("\r")
		term.expect("ask> ")
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(ours)/1e6, "dream-ms")
	b.ReportMetric(median(ours)/median(theirs), "dream/bash")
	b.ReportMetric(megabytes, "dream-MB")
}

func realModelHome(b *testing.B) *home {
	if os.Getenv("POSSESSED_TEST_OLLAMA") == "" {
		b.Skip("POSSESSED_TEST_OLLAMA is not set")
	}
	h := dreamHome(b)
	h.set("OLLAMA_HOST", os.Getenv("POSSESSED_TEST_OLLAMA"))
	h.set("VIBESH_MODEL", os.Getenv("POSSESSED_TEST_MODEL"))
	h.set("POSSESSED_HAUNT", "0")
	return h
}

// A step is a command, and the fact that it observes, if any.
type step struct{ line, fact string }

// A witness runs steps, and holds each observation against the first of the same fact.
type witness struct {
	h                                       *home
	flags                                   []string
	seen                                    map[string]string
	reread, contradicted, questions, failed int
}

var (
	tokenCount = regexp.MustCompile(`(?m)^\(debug: .* s\)$`)
	asideLine  = regexp.MustCompile(`(?m)^\((debug: )?.*\)\n`)
)

func newWitness(h *home, file string, flags ...string) *witness {
	h.run(append([]string{"vibe", "--save", file, "-c", ""}, flags...)...)
	return &witness{h: h, flags: []string{"vibe", "--debug", "--load", file, "--save", file, "-c"}, seen: map[string]string{}}
}

func (w *witness) take(s step) string {
	out, _ := w.h.command(binary, append(w.flags, s.line)...).CombinedOutput()
	w.questions += len(tokenCount.FindAll(out, -1))
	if strings.Contains(string(out), "(the model") {
		w.failed++
		return ""
	}
	text := asideLine.ReplaceAllStringFunc(string(out), func(line string) string { return map[bool]string{false: line}[strings.HasPrefix(line, "(debug: ")] })
	words := strings.Join(strings.Fields(text), " ")
	switch first, again := w.seen[s.fact]; {
	case s.fact == "":
	case !again:
		w.seen[s.fact] = words
	case words != first:
		w.contradicted++
		fallthrough
	default:
		w.reread++
	}
	return text
}

func (w *witness) report(b *testing.B, name string) {
	for unit, count := range map[string]int{"rereads": w.reread, "contradictions": w.contradicted, "questions": w.questions, "failed": w.failed} {
		b.ReportMetric(float64(count), name+"-"+unit)
	}
}

// BenchmarkDreamWalk wanders for 1,000 commands with a real model, and replays the first 100 under --pure.
// Each command is a process of its own, so the snapshot is on trial too.
func BenchmarkDreamWalk(b *testing.B) {
	for b.Loop() {
		h, random := realModelHome(b), rand.New(rand.NewPCG(1, 1))
		ledger, pure := newWitness(h, "ledger.json"), newWitness(h, "pure.json", "--pure")
		known, unvisited := []string{"/opt/"}, []string{"/srv/", "/var/log/", "/home/user/projects/", "/mnt/", "/etc/"}
		original, listed := map[string]string{}, map[string]bool{}
		var walked []step
		for i := range 1000 {
			if i%12 == 3 && len(unvisited) > 0 {
				at := random.IntN(len(unvisited))
				known, unvisited[at] = append(known, unvisited[at]), unvisited[len(unvisited)-1]
				unvisited = unvisited[:len(unvisited)-1]
			}
			name := known[random.IntN(len(known))]
			if original[name] == "" {
				original[name] = name
			}
			file, copied := quote(name), fmt.Sprintf("/tmp/copy%d", i)
			steps := []step{
				{"cat " + file, "text " + original[name]}, {"cat " + file, "text " + original[name]}, {"head -n 1 " + file, "head " + original[name]},
				{"stat -c %s " + file, "size " + original[name]}, {"cat " + file + " | wc -c", "size " + original[name]}, {"cp " + file + " " + copied, ""},
			}
			if strings.HasSuffix(name, "/") {
				steps = []step{{"ls -p " + file, "entries " + name}, {"ls -p " + file, "entries " + name}, {"ls " + quote(name+"README"), "readme " + name}}
			} else if name == "/etc/shadow" {
				steps = steps[:1]
			}
			s := steps[random.IntN(len(steps))]
			switch text := ledger.take(s); {
			case s.fact == "":
				known, original[copied] = append(known, copied), original[name]
			case strings.HasPrefix(s.fact, "entries") && !listed[name] && text != "":
				listed[name] = true
				for entry := range strings.Lines(text) {
					unvisited = append(unvisited, name+strings.TrimSuffix(entry, "\n"))
				}
			}
			walked = append(walked, s)
		}
		for _, s := range walked[:100] {
			pure.take(s)
		}
		b.ReportMetric(0, "ns/op")
		ledger.report(b, "ledger")
		pure.report(b, "pure")
	}
}
