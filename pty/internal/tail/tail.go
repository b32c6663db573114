// Package tail keeps the end of a command's output, cheaply while it runs, and
// afterwards gives it back as the lines that were seen.
package tail

import (
	"bytes"
	"strings"

	"possessed/pty/internal/screen"
)

const (
	// keepBytes of raw output are always kept; the buffer grows to twice that.
	keepBytes = 64 << 10
	// keepLines is how many line feeds are worth rendering.
	keepLines = 400
	// A last line longer than this is not examined for where it leaves the cursor.
	maxLastLine = 4 << 10
)

// A Tail holds one command's output.
type Tail struct {
	width   int
	raw     []byte
	earlier *screen.Screen // what came before raw, when that was too few lines to drop
	cut     bool           // raw starts in the middle of a line
	alt     altScreen
}

// New returns an empty tail for a terminal of this width.
func New(width int) *Tail { return &Tail{width: width} }

// Write adds output. What is drawn on the alternate screen is left out.
func (t *Tail) Write(p []byte) { t.alt.filter(p, t.keep) }

// OnAlternate reports whether the output has left the terminal on its alternate screen.
func (t *Tail) OnAlternate() bool { return t.alt.on }

func (t *Tail) keep(p []byte) {
	for len(p) > 0 {
		n := min(len(p), 2*keepBytes-len(t.raw))
		t.raw, p = append(t.raw, p[:n]...), p[n:]
		if len(t.raw) == 2*keepBytes {
			t.shrink()
		}
	}
}

// shrink drops the older half. Under a progress bar that half still shows on
// the screen, so it is rendered first.
func (t *Tail) shrink() {
	old, recent := t.raw[:keepBytes], t.raw[keepBytes:]
	lines := bytes.Count(recent, []byte("\n"))
	redrawn := lines < keepLines && bytes.Count(recent, []byte("\r"))+bytes.Count(recent, []byte("\b"))+
		bytes.Count(recent, []byte("\x1b[2K")) > 2*lines
	// Binary output looks redrawn by chance, and rendering it would slow it several times.
	if redrawn && bytes.IndexByte(recent, 0) < 0 {
		t.render(old)
	} else {
		t.earlier, t.cut = nil, old[len(old)-1] != '\n'
	}
	t.raw = t.raw[:copy(t.raw, recent)]
}

// render applies p, which follows what has been rendered or dropped so far.
func (t *Tail) render(p []byte) {
	if t.earlier == nil {
		t.earlier = screen.New(t.width)
	}
	// The end of a line says nothing safe: the name that marked it secret may be gone.
	if t.cut {
		_, rest, found := bytes.Cut(p, []byte("\n"))
		p, t.cut = rest, !found
	}
	t.earlier.Feed(p)
}

// Lines returns at most the last n lines, and ends the tail's use. eolMark is
// what the shell put after output that had no final newline.
func (t *Tail) Lines(n int, eolMark string) []string {
	raw, from := t.raw, len(t.raw)
	for lines := 0; lines < keepLines && from > 0; lines++ {
		from = bytes.LastIndexByte(raw[:from], '\n')
	}
	if from > 0 {
		raw, t.earlier, t.cut = raw[from+1:], nil, false
	}
	t.render(raw)
	lines := t.earlier.Lines()
	if len(lines) > 0 && t.earlier.Wrapped() {
		lines[len(lines)-1] = strings.TrimSuffix(lines[len(lines)-1], eolMark)
	}
	return lines[max(0, len(lines)-n):]
}

// Sequel returns a tail for what the shell itself prints next, which starts where t left the cursor.
func (t *Tail) Sequel() *Tail {
	last := t.raw[bytes.LastIndexByte(t.raw, '\n')+1:]
	return &Tail{width: t.width, raw: bytes.Clone(last[max(0, len(last)-maxLastLine/2):]), alt: altScreen{on: t.alt.on}}
}

// An Ending says where output left the cursor.
type Ending int

// The ways in which output can end.
const (
	FreshRow Ending = iota // at the start of a blank row
	MidRow                 // after text
	Unknown                // on the alternate screen, or among earlier output
)

// Ending reports where the output so far has left the cursor.
func (t *Tail) Ending() Ending {
	last := t.raw[bytes.LastIndexByte(t.raw, '\n')+1:]
	switch {
	case t.alt.on || len(t.alt.held) > 0:
		return Unknown
	case len(last) == 0:
		return FreshRow
	case len(last) > maxLastLine:
		return MidRow
	}
	// The blank row stands for the output above, which a move upwards would enter.
	s := screen.New(t.width)
	s.Feed([]byte("\n"))
	s.Feed(last)
	switch {
	case s.Adrift() || s.Cursor().Row == 0:
		return Unknown
	case s.OnFreshRow():
		return FreshRow
	}
	return MidRow
}
