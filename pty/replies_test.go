package pty

import (
	"strings"
	"testing"

	"possessed/pty/internal/marker"
)

func TestOnlyAnswersThatLeadTheKeysAtAPromptAreTheShells(t *testing.T) {
	onBench(t, func(b *bench) {
		b.lend()
		for keys, want := range map[string]int{"\x1b[3;1R": 6, "\x1b[3;1R:vibe\r": 6, "a\x1b[3;1R": 0, "\x1b[A": 0, "\x1b]x\rls\r\a": 0} {
			if got := b.shellsReplies([]byte(keys)); got != want {
				t.Errorf("%q: got %d, want %d", keys, got, want)
			}
		}
		b.hook(marker.Start, "line=:vibe")
		if b.shellsReplies([]byte("\x1b[3;1R")) != 0 {
			t.Error("a command's answer was taken")
		}
	})
}

func TestAPromptThatIsAddressedAbsolutelyMovesOnlyWhenACommandStarts(t *testing.T) {
	onBench(t, func(b *bench) {
		b.hook(marker.Prompt, "editor=absolute")
		b.print("$ \x1b[6n")
		b.listen([]byte("\x1b[5;3R"))
		b.print("\x1b[5;3Hls")
		b.since()
		rows := b.prompts[0].Rows
		rows.Spare()
		rows.Play(nil)
		if got := b.since(); got != "" {
			t.Errorf("wrote %q", got)
		}
		b.print("\r\n")
		b.hook(marker.Start, "line=ls")
		if got := b.since(); !strings.Contains(got, "\x1b[2A\x1b[1M") {
			t.Errorf("the row was not deleted by %q", got)
		}
	})
}
