package screen

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

func (s *Screen) handler() ansi.Handler {
	return ansi.Handler{
		Print:     s.print,
		Execute:   s.control,
		HandleEsc: s.escape,
		HandleCsi: s.csi,
		// Sixel, kitty and iTerm images move the cursor by an amount that only the terminal knows.
		HandleDcs: func(cmd ansi.Cmd, _ ansi.Params, _ []byte) {
			s.disturbIf(cmd.Final() == 'q' && cmd.Intermediate() == 0)
		},
		HandleApc: func(data []byte) { s.disturbIf(bytes.HasPrefix(data, []byte("G"))) },
		HandleOsc: func(_ int, data []byte) { s.disturbIf(bytes.HasPrefix(data, []byte("1337;File"))) },
	}
}

func (s *Screen) disturbIf(condition bool) { s.disturbed = s.disturbed || condition }

func (s *Screen) control(b byte) {
	switch b {
	case '\r':
		s.moveTo(s.Row, 0)
	case '\n', '\v', '\f':
		s.away = false
		s.moveTo(s.Row+1, s.Col)
	case '\b':
		// From a filled last column, some terminals step back one cell and some none.
		s.moveTo(s.Row, s.Col-1)
	case '\t':
		if !s.pending {
			s.moveTo(s.Row, (s.Col/tabStop+1)*tabStop)
		}
	}
}

func (s *Screen) escape(cmd ansi.Cmd) {
	if cmd.Intermediate() != 0 {
		s.disturbIf(cmd.Intermediate() == '#') // double-size rows
		return
	}
	switch cmd.Final() {
	case '7':
		s.save()
	case '8':
		s.restore()
	case 'D':
		s.moveTo(s.Row+1, s.Col)
	case 'E':
		s.moveTo(s.Row+1, 0)
	case 'M':
		s.moveTo(s.Row-1, s.Col)
	case 'c':
		s.clear()
		s.Col = 0
	}
}

func (s *Screen) csi(cmd ansi.Cmd, params ansi.Params) {
	switch {
	case cmd.Intermediate() != 0:
	case cmd.Final() == 'h' || cmd.Final() == 'l':
		params.ForEach(0, func(_, mode int, _ bool) { s.setMode(cmd.Prefix(), mode, cmd.Final() == 'h') })
	case cmd.Prefix() != 0:
	case cmd.Final() == 'm':
		s.setPen(params)
	default:
		s.move(cmd.Final(), params)
		if !s.away {
			s.edit(cmd.Final(), params)
		}
	}
}

// count returns parameter i as a distance: at least 1, and no more than any display.
func count(params ansi.Params, i int) int {
	n, _, _ := params.Param(i, 1)
	return max(1, min(n, maxWidth))
}

func (s *Screen) move(final byte, params ansi.Params) {
	n := count(params, 0)
	switch final {
	case 'A':
		s.moveTo(s.Row-n, s.Col)
	case 'B', 'e':
		s.down(n, s.Col)
	case 'C', 'a':
		s.moveTo(s.Row, s.Col+n)
	case 'D':
		s.moveTo(s.Row, s.Col-n)
	case 'E':
		s.down(n, 0)
	case 'F':
		s.moveTo(s.Row-n, 0)
	case 'G', '`':
		s.moveTo(s.Row, n-1)
	case 'H', 'f':
		s.goTo(n, count(params, 1)-1)
	case 'd':
		s.goTo(n, s.Col)
	case 'n':
		const position = 6
		if n == position {
			s.asked = new(s.Position)
		}
	case 's':
		s.save()
	case 'u':
		s.restore()
	case 'I', 'Z', 'L', 'M', 'S', 'T', 'r':
		s.disturbed = true
	}
}

// down moves without scrolling, so past the rows seen so far it may hit the display's edge.
func (s *Screen) down(n, col int) {
	if s.located() {
		s.goTo(s.origin+s.Row+n, col)
		return
	}
	s.disturbIf(s.Row+n > s.Bottom())
	s.moveTo(min(s.Row+n, s.Bottom()+1), col)
}

// goTo is a move to a row of the display.
func (s *Screen) goTo(displayRow, col int) {
	if rowNumber := min(displayRow, s.height) - s.origin; s.located() && rowNumber >= s.top && !s.away {
		s.moveTo(rowNumber, col)
	} else {
		s.jump(col)
	}
}

// jump is a move to a row that we do not hold. With the cursor saved it is taken for a
// status bar or a clock, and otherwise for the start of a new line.
func (s *Screen) jump(col int) {
	s.disturbed = true
	if s.saved != nil {
		s.away = true
		return
	}
	s.adrift, s.height, s.asked = true, 0, nil
	if len(s.line().cells) > 0 {
		s.moveTo(s.Bottom()+1, col)
	}
	s.moveTo(s.Row, col)
}

func (s *Screen) save() {
	saved := s.cursor
	s.saved, s.savedOrigin = &saved, s.origin
}

func (s *Screen) restore() {
	s.away = false
	if s.saved == nil {
		s.jump(0)
		return
	}
	// The position is absolute, so it is off by any rows scrolled since.
	s.disturbIf(!s.located() && s.Bottom() > s.saved.Row)
	s.moveTo(s.saved.Row+s.savedOrigin-s.origin, s.saved.Col)
	s.pen, s.pending, s.saved = s.saved.pen, s.saved.pending, nil
}

func (s *Screen) edit(final byte, params ansi.Params) {
	n := count(params, 0)
	extent, _, _ := params.Param(0, 0)
	line := s.line()
	from, to := min(s.Col, len(line.cells)), min(s.Col+n, len(line.cells))
	switch final {
	case 'K':
		s.eraseLine(extent)
	case 'J':
		s.eraseDisplay(extent)
	case 'X':
		clear(line.cells[from:to])
	case 'P':
		line.cells = slices.Delete(line.cells, from, to)
	case '@':
		s.insertCells(n)
	case 'b':
		for range n {
			s.print(s.last)
		}
	}
}

func (s *Screen) insertCells(n int) {
	if line := s.line(); s.Col < len(line.cells) {
		line.cells = slices.Insert(line.cells, s.Col, make([]cell, n)...)
		line.cells = line.cells[:min(len(line.cells), s.width)]
	}
}

func (s *Screen) eraseLine(extent int) {
	line := s.line()
	switch {
	case extent == 1:
		clear(line.cells[:min(s.Col+1, len(line.cells))])
	case extent == 2 || s.Col == 0:
		*line = row{}
	case !s.pending: // grep erases after each match; at the edge that must not cost a character
		line.cells, line.wrapped = line.cells[:min(s.Col, len(line.cells))], false
	}
}

func (s *Screen) eraseDisplay(extent int) {
	switch extent {
	case 0:
		s.eraseLine(0)
		clear(s.rows[s.Row-s.top+1:])
		s.adrift = false
	case 2:
		s.clear()
	default:
		s.disturbed = true
	}
}

// clear starts again on rows with new numbers, so that no old position names one.
func (s *Screen) clear() {
	s.top = s.Bottom() + 1
	s.rows, s.Row = []row{{}}, s.top
	s.saved, s.pending, s.cutOpen = nil, false, false
	s.height, s.asked = 0, nil
	s.disturbed, s.adrift, s.away = true, false, false
}

func (s *Screen) setMode(prefix byte, mode int, on bool) {
	const insert, columns, origin, autoWrap, margins = 4, 3, 6, 7, 69
	switch {
	case prefix == 0 && mode == insert:
		s.insert = on
	case prefix != '?':
	case mode == autoWrap:
		s.noWrap = !on
	case mode == columns || mode == origin || mode == margins || IsAlternate(mode):
		s.disturbed = true
	}
}

// IsAlternate reports whether a DEC private mode switches to the alternate screen.
func IsAlternate(mode int) bool { return mode == 47 || mode == 1047 || mode == 1049 }

// setPen keeps the style as the sequences that made it since the last reset.
func (s *Screen) setPen(params ansi.Params) {
	var pen strings.Builder
	if first, _, _ := params.Param(0, 0); first != 0 {
		pen.WriteString(s.strings[s.pen])
	}
	pen.WriteString("\x1b[")
	params.ForEach(0, func(i, param int, more bool) {
		pen.WriteString(strconv.Itoa(param))
		if more {
			pen.WriteByte(':')
		} else if i < len(params)-1 {
			pen.WriteByte(';')
		}
	})
	s.pen = s.intern(pen.String() + "m")
}
