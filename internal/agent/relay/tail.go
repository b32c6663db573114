package relay

import "bytes"

// keepBytes of output are kept at least, and twice that at most.
const keepBytes = 64 << 10

// A tail is the end of some output.
type tail struct {
	text []byte
	cut  bool // text starts in the middle of a line
}

func (t *tail) add(p []byte) {
	t.text = append(t.text, p...)
	if extra := len(t.text) - keepBytes; extra > keepBytes {
		t.cut = t.text[extra-1] != '\n'
		t.text = t.text[:copy(t.text, t.text[extra:])]
	}
}

// String leaves out a line whose start is gone: the name that marked it secret may be gone too.
func (t *tail) String() string {
	if t.cut {
		_, rest, _ := bytes.Cut(t.text, []byte("\n"))
		return string(rest)
	}
	return string(t.text)
}

func (t *tail) midLine() bool { return len(t.text) > 0 && t.text[len(t.text)-1] != '\n' }
