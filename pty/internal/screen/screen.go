// Package screen follows what a stream of terminal output does to the rows
// from its starting point down. It is not a whole terminal: unless it is told
// where on the display it began, it says so when that starts to matter.
package screen

import (
	"slices"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/ansi/parser"
	"github.com/mattn/go-runewidth"
)

const (
	maxWidth   = 2000
	maxCells   = 1 << 16
	minRows    = 256
	maxStrings = 1024
	tabStop    = 8

	// spacer fills the second cell of a wide character.
	spacer = -1
)

// Terminals draw East Asian "ambiguous" characters narrow unless told otherwise.
var widths = &runewidth.Condition{StrictEmojiNeutral: true}

// A cell's pen and marks are indexes into Screen.strings.
type cell struct {
	char       rune
	pen, marks uint16
}

type row struct {
	cells   []cell
	wrapped bool // the text runs on into the next row
	doubt   int  // how many cells wider or narrower a terminal may draw this row
}

// A Position is a row, counted from the one where the stream began, and a column.
type Position struct{ Row, Col int }

type cursor struct {
	Position
	pen     uint16
	pending bool // the last column is filled; the next character wraps
}

// A Screen holds a bounded number of rows; the oldest are dropped.
type Screen struct {
	cursor
	parser  *ansi.Parser
	width   int
	rows    []row
	top     int  // the number of rows[0]
	cutOpen bool // rows[0] continues a row that was dropped
	highest int  // the highest row the cursor has visited since Guard
	strings []string
	saved   *cursor
	last    rune

	asked       *Position // where the cursor was at a query that has no answer yet
	height      int       // of the display; 0 until origin is known
	origin      int       // the display's row that row 0 is on
	savedOrigin int

	noWrap, insert bool
	away           bool // drawing somewhere else, until the cursor is restored
	adrift         bool // moved to an unknown row that may hold text
	disturbed      bool
}

// New returns an empty screen with the cursor in its first cell.
func New(width int) *Screen {
	if width <= 0 {
		width = 80
	}
	s := &Screen{width: min(width, maxWidth), rows: []row{{}}, strings: []string{""}, disturbed: width > maxWidth}
	s.parser = new(ansi.Parser)
	s.parser.SetParamsSize(parser.MaxParamsSize)
	s.parser.SetDataSize(16)
	s.parser.SetHandler(s.handler())
	return s
}

// Feed applies output.
func (s *Screen) Feed(p []byte) { s.parser.Parse(p) }

// Cursor returns where the next character goes.
func (s *Screen) Cursor() Position { return s.Position }

// Bottom returns the lowest row that has been reached.
func (s *Screen) Bottom() int { return s.top + len(s.rows) - 1 }

// Guard starts a new watch: from now on Highest covers only later moves.
func (s *Screen) Guard() { s.highest = s.Row }

// Highest returns the highest row that the cursor has been in since Guard.
func (s *Screen) Highest() int { return s.highest }

// Disturbed reports whether something has happened (a clear, a scroll, an
// absolute move, an image) after which row numbers no longer match the display.
func (s *Screen) Disturbed() bool { return s.disturbed }

// Adrift reports whether the cursor may be in the midst of earlier output.
func (s *Screen) Adrift() bool { return s.adrift || s.InSequence() }

// InSequence reports whether the stream stopped inside an escape sequence or a character.
func (s *Screen) InSequence() bool { return s.parser.State() != parser.GroundState }

// Steady reports whether the cursor can be saved, moved and restored right now
// without the program that owns the terminal noticing.
func (s *Screen) Steady() bool { return !s.InSequence() && !s.pending && s.saved == nil }

// SurvivesResize reports whether every row stays one row at another width.
func (s *Screen) SurvivesResize(width int) bool {
	return s.Col < width && !slices.ContainsFunc(s.rows, func(r row) bool {
		return r.wrapped || len(r.cells)+r.doubt >= width
	})
}

func (s *Screen) line() *row { return &s.rows[s.Row-s.top] }

func (s *Screen) moveTo(rowNumber, col int) {
	if rowNumber < s.top {
		rowNumber, s.disturbed = s.top, true
	}
	for s.Bottom() < rowNumber {
		s.rows = append(s.rows, row{})
		if len(s.rows) > max(minRows, maxCells/s.width) {
			s.cutOpen = s.rows[0].wrapped
			s.rows[0] = row{}
			s.rows = s.rows[1:]
			s.top++
		}
	}
	s.Row, s.Col, s.pending = rowNumber, max(0, min(col, s.width-1)), false
	s.highest = min(s.highest, s.Row)
	s.scroll(s.Row)
}

func (s *Screen) print(char rune) {
	if s.away || unicode.IsControl(char) {
		return
	}
	width := 1
	if char > unicode.MaxASCII {
		width = min(widths.RuneWidth(char), s.width)
		if doubtful(char) {
			s.line().doubt += 2
		}
	}
	if width == 0 {
		s.combine(char)
		return
	}
	if s.pending || s.Col+width > s.width {
		if s.noWrap {
			s.Col = s.width - width
		} else {
			s.line().wrapped = true
			s.moveTo(s.Row+1, 0)
		}
	}
	if s.insert {
		s.insertCells(width)
	}
	line := s.line()
	line.grow(s.Col + width)
	line.cells[s.Col] = cell{char: char, pen: s.pen}
	if width == 2 {
		line.cells[s.Col+1] = cell{char: spacer}
	}
	s.last = char
	s.Col += width
	if line.doubt > 0 && s.Col+line.doubt >= s.width && !s.noWrap {
		s.disturbed = true
	}
	if s.Col == s.width {
		s.Col, s.pending = s.width-1, true
	}
}

// doubtful reports whether terminals disagree on the width of text that holds char.
func doubtful(char rune) bool {
	const joiner, emojiStyle = 0x200d, 0xfe0f
	skinTone := char >= 0x1f3fb && char <= 0x1f3ff
	return char == joiner || char == emojiStyle || char == unicode.ReplacementChar || skinTone ||
		unicode.In(char, unicode.Regional_Indicator, unicode.Mc)
}

func (s *Screen) combine(mark rune) {
	cells, at := s.line().cells, s.Col-1
	if s.pending {
		at++
	}
	if at > 0 && at < len(cells) && cells[at].char == spacer {
		at--
	}
	if at >= 0 && at < len(cells) {
		cells[at].marks = s.intern(s.strings[cells[at].marks] + string(mark))
	}
}

// intern returns text's index in s.strings; past the limits, that of "".
func (s *Screen) intern(text string) uint16 {
	at := slices.Index(s.strings, text)
	if at < 0 && len(s.strings) < maxStrings && len(text) <= 256 {
		at = len(s.strings)
		s.strings = append(s.strings, text)
	}
	return uint16(max(at, 0))
}

func (r *row) grow(n int) {
	if n > len(r.cells) {
		r.cells = append(r.cells, make([]cell, n-len(r.cells))...)
	}
}
