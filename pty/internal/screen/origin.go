package screen

import (
	"bytes"
	"strconv"
)

// A Reply is the terminal's answer to a query for the cursor's position. It counts from 1.
type Reply struct{ Row, Col int }

// LastReply returns the last such answer among the bytes that a terminal has sent.
func LastReply(input []byte) (reply Reply, found bool) {
	const longest = len("99999;99999R")
	for {
		var more bool
		if _, input, more = bytes.Cut(input, []byte("\x1b[")); !more {
			return reply, found
		}
		numbers, _, ended := bytes.Cut(input[:min(len(input), longest)], []byte("R"))
		first, second, _ := bytes.Cut(numbers, []byte(";"))
		row, rowErr := strconv.Atoi(string(first))
		col, colErr := strconv.Atoi(string(second))
		if ended && rowErr == nil && colErr == nil && row > 0 && col > 0 {
			reply, found = Reply{row, col}, true
		}
	}
}

// Locate takes the answer to the stream's latest query, on a display of this height.
// From then on, moves to an absolute row can be followed. An answer that names
// another column than the query was made in is a key, or shows that we are wrong.
func (s *Screen) Locate(reply Reply, height int) {
	if s.asked == nil || s.saved != nil {
		return
	}
	// Terminals differ on whether a filled last column puts the cursor past it.
	if min(reply.Col, s.width)-1 != s.asked.Col || reply.Row > height {
		return
	}
	s.height, s.origin, s.asked = height, reply.Row-s.asked.Row, nil
	s.scroll(s.Bottom())
}

func (s *Screen) located() bool { return s.height > 0 }

// scroll moves the origin up as far as it takes for a row to be on the display.
func (s *Screen) scroll(rowNumber int) {
	if s.located() {
		s.origin = min(s.origin, s.height-rowNumber)
	}
}
