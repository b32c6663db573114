package e2e

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

// A stop on the tour is some keys, and what a turn that is true to life shows after them.
type stop struct{ keys, want string }

var tour = map[string][]stop{
	"": {
		{"ls /opt\r", `\w`}, {"cat $(find /srv /mnt -maxdepth 2 -type f | head -1) /dev/null\r", `\w`},
		{"git clone https://example.com/ops/lighthouse.git\r", `lighthouse`}, {"ls lighthouse\r", `README`}, {"cat lighthouse/README.md\r", `\w`},
		{"sudo apt install -y cowsay\r", `Setting up cowsay`}, {"cowsay boo\r", `boo`}, {"ps aux\r", `PID`},
		{"python3\r", `Python 3(?s:.*)>>>$`}, {"x = 6\r", `^>>>$`}, {"x * 7\r", `^42\n>>>$`}, {"exit()\r", `\$$`},
		{"@ai add a command called summon that tells a ghost story, and name the machine crypt\r", `@crypt`}, {"summon\r", `(\w+ ){5}`},
		{"@ai it is the 5th of June 1987\r", `date`}, {"date +%Y\r", `1987`}, {"top\r", `PID`},
	},
	"solaris":      {{"pwd\r", `^/`}, {"ps -ef\r", `PID`}},
	"c64":          {{"PRINT 2+3\r", `5`}, {"cat x\r", `SYNTAX`}},
	"amiga":        {{"dir c\r", `(?i)copy|list|type|dir`}, {"type letter.txt\r", `\w.*\n`}},
	"mainframe":    {{"SUBMIT JCL(BACKUP)\r", `SUBMITTED`}, {"pwd\r", `NOT FOUND`}},
	"haunted":      {{"who\r", `night`}},
	"failing-disk": {{"dmesg\r", `(?i)error|fail|bad`}},
}

var (
	spinner   = regexp.MustCompile(`[⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏]`)
	atAPrompt = regexp.MustCompile(`([$>%\]]|READY\.?)$`)
)

// settled returns the screen once it has stood still for a moment at a prompt, or in a full-screen program.
func (p *pane) settled() string {
	last, since := "", time.Now()
	for began := since; time.Since(began) < 6*time.Minute; time.Sleep(200 * time.Millisecond) {
		screen := strings.TrimRight(p.tmux("capture-pane", "-p", "-J", "-S", "-"), "\n ")
		if screen != last || spinner.MatchString(screen) {
			last, since = screen, time.Now()
		} else if time.Since(since) > time.Second && (atAPrompt.MatchString(screen) || p.number("#{alternate_on}") == 1) {
			break
		}
	}
	return last
}

// BenchmarkDreamTour takes a real model round the dream, and prints each turn for reading. A turn
// is valid if its answer could be used, and apt if it also shows what the real program would.
func BenchmarkDreamTour(b *testing.B) {
	for _, preset := range slices.Sorted(maps.Keys(tour)) {
		b.Run(cmp.Or(preset, "bash"), func(b *testing.B) { visit(b, preset, tour[preset]) })
	}
}

func visit(b *testing.B, preset string, stops []stop) {
	for b.Loop() {
		var turns, valid, apt float64
		h := realModelHome(b)
		p := h.start(100, 40, binary, "vibe", "--preset", preset)
		p.settled()
		for _, s := range stops {
			p.keys("C-l")
			p.tmux("clear-history")
			p.typeText(s.keys)
			screen := p.settled()
			if strings.HasSuffix(screen, "[Y/n]") {
				p.enter("y")
				screen = p.settled()
			}
			shown := screen
			if _, after, found := strings.Cut(screen, strings.TrimSpace(s.keys)); found && s.keys != "top\r" {
				shown = strings.TrimSpace(after)
			}
			usable := !strings.Contains(shown, "(the model") && !spinner.MatchString(shown)
			fitting := usable && !strings.Contains(shown, "Unknown command") && regexp.MustCompile(s.want).MatchString(strings.ReplaceAll(shown, "user@vibebox:~$", "$"))
			fmt.Printf("--- %s %q: valid %v, apt %v\n%s\n", preset, s.keys, usable, fitting, shown)
			if preset == "" && !strings.HasSuffix(screen, "$") && !strings.HasSuffix(screen, ">>>") {
				p.keys("C-c") // a program has gone on to ask something
				p.settled()
			}
			turns, valid, apt = turns+1, valid+map[bool]float64{true: 1}[usable], apt+map[bool]float64{true: 1}[fitting]
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(turns, "turns")
		b.ReportMetric(valid, "valid")
		b.ReportMetric(apt, "apt")
	}
}
