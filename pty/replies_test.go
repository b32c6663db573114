package pty

import (
	"strings"
	"testing"

	"possessed/pty/internal/marker"
)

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
