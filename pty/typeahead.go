package pty

import (
	"slices"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"
)

const (
	maxHiddenLines = 8
	maxHiddenBytes = 4 << 10
	// Shorter than this, a line matches too much that is not its echo.
	minHiddenBytes = 4
)

// typeahead remembers the last lines that were typed with a leading space. One
// that is typed while a command still runs is echoed into that command's output.
// No other keys are kept.
type typeahead struct {
	mu      sync.Mutex
	midLine bool
	current []byte // non-nil while a hidden line is being typed
	lines   []string
}

func (t *typeahead) note(keys []byte) {
	const interrupt = 0x03
	t.mu.Lock()
	defer t.mu.Unlock()
	// Answers to the shell's queries, and the bracket that opens a paste, do not begin a line.
	for !t.midLine && len(keys) > 0 && keys[0] == ansi.ESC {
		_, _, n, _ := ansi.DecodeSequence(keys, ansi.NormalState, nil)
		keys = keys[max(n, 1):]
	}
	for _, key := range keys {
		switch {
		case key == '\r' || key == '\n' || key == interrupt:
			if len(t.current) > 0 {
				t.lines = append(t.lines[max(0, len(t.lines)-maxHiddenLines+1):], string(t.current))
			}
			t.midLine, t.current = false, nil
		case !t.midLine && key == ' ' || t.current != nil && len(t.current) < maxHiddenBytes:
			t.midLine, t.current = true, append(t.current, key)
		default:
			t.midLine = true
		}
	}
}

// typing reports whether a line has been begun and not entered.
func (t *typeahead) typing() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.midLine
}

// hidden returns the hidden lines typed since the last call, finished or not.
func (t *typeahead) hidden() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	lines := t.lines
	t.lines = nil
	if len(t.current) > 0 {
		lines = append(lines, string(t.current))
	}
	return lines
}

// without drops the lines of output that hold the start of a hidden line.
func without(hidden, output []string) []string {
	for _, typed := range hidden {
		// Editing keys are not echoed as typed, so only what precedes them is looked for.
		if end := strings.IndexFunc(typed, func(r rune) bool { return r < ' ' || r == 0x7f }); end >= 0 {
			typed = typed[:max(0, end-minHiddenBytes)]
		}
		if typed = strings.TrimRight(typed, " "); len(typed) >= minHiddenBytes {
			output = slices.DeleteFunc(output, func(line string) bool { return strings.Contains(line, typed) })
		}
	}
	return output
}
