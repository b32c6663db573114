package tail

import (
	"bytes"
	"strconv"

	"possessed/pty/internal/escape"
	"possessed/pty/internal/screen"
)

const (
	privateMode = "\x1b[?"
	maxModeList = 64
)

// altScreen follows switches to and from the alternate screen, without parsing anything else.
type altScreen struct {
	on   bool
	held []byte // an unfinished sequence that may be a switch
}

// filter calls keep with the parts of p that belong to the main screen.
func (a *altScreen) filter(p []byte, keep func([]byte)) {
	if len(a.held) > 0 {
		p, a.held = append(a.held, p...), nil
	}
	pass := func(n int) {
		if !a.on {
			keep(p[:n])
		}
		p = p[n:]
	}
	for {
		at := escape.Index(p, []byte(privateMode))
		if at < 0 {
			pass(len(p) - unfinished(p))
			a.held = append(a.held, p...)
			return
		}
		pass(at)
		end := len(privateMode)
		for end < len(p) && end < maxModeList && (p[end] == ';' || p[end] >= '0' && p[end] <= '9') {
			end++
		}
		switch {
		case end == len(p):
			a.held = append(a.held, p...)
			return
		case (p[end] == 'h' || p[end] == 'l') && namesAlternate(p[len(privateMode):end]):
			a.on, p = p[end] == 'h', p[end+1:]
		default:
			pass(end)
		}
	}
}

// unfinished returns how many bytes at the end of p could be the start of privateMode.
func unfinished(p []byte) int {
	for n := len(privateMode) - 1; n > 0; n-- {
		if bytes.HasSuffix(p, []byte(privateMode[:n])) {
			return n
		}
	}
	return 0
}

func namesAlternate(modes []byte) bool {
	for field := range bytes.SplitSeq(modes, []byte(";")) {
		if mode, err := strconv.Atoi(string(field)); err == nil && screen.IsAlternate(mode) {
			return true
		}
	}
	return false
}
