package pty

import (
	"strconv"
	"strings"

	"possessed/pty/internal/screen"
)

// bashLine works out what was typed at one bash prompt; bash has no hook that
// says. The newest history entry is exact, but after a repeat, a leading space
// or with history off it is some earlier command. So it is used only when the
// history numbers prove it new, and the line is otherwise read off the screen.
type bashLine struct {
	active bool
	input  *screen.Position // where the edit line starts
	prompt string           // what stood before it on that row
	aside  string           // what stood after it: a right-hand prompt
	next   int              // the number that the next stored command gets
	stored int              // the number that the running command got; 0 if it got none
	echo   []string
	starts int // a paste of several lines is several commands at one prompt
}

// newBashLine starts a prompt. entry is what history 1 printed; a theme that rebuilds PS1 leaves us nothing else.
func newBashLine(active bool, entry string) bashLine {
	number, _, _ := parseHistory(entry)
	return bashLine{active: active, next: number + 1}
}

func (b *bashLine) prompted(number int, s *screen.Screen) {
	if b.starts > 0 {
		return
	}
	// The prompt is also redrawn while an older entry is recalled, with that entry's number.
	b.next = max(b.next, number)
	if s != nil {
		b.input = new(s.Next())
		b.prompt, b.aside = s.Before(*b.input), ""
		if rest, _ := s.LinesFrom(*b.input); len(rest) > 0 && strings.HasPrefix(rest[0], "  ") {
			b.aside = " " + strings.TrimSpace(rest[0])
		}
	}
}

// shown returns the rows of the edit line.
func (b *bashLine) shown(s *screen.Screen) []string {
	lines, _ := s.LinesFrom(*b.input)
	if len(lines) > 0 {
		lines[0] = strings.TrimRight(strings.TrimSuffix(lines[0], b.aside), " ")
	}
	return lines
}

func (b *bashLine) started(number int, s *screen.Screen) {
	// Where readline scrolls a long line sideways, it writes over the prompt, and the line's start is gone.
	if b.starts++; b.starts == 1 && s != nil && b.input != nil && s.Before(*b.input) == b.prompt {
		b.echo = b.shown(s)
	}
	b.stored = 0
	if number == b.next {
		b.stored = number
	}
	b.next = number + 1
}

// line returns the command line, or "" when it cannot be known. entry is what history 1 printed.
func (b *bashLine) line(entry string) string {
	if len(b.echo) > 0 && strings.HasPrefix(b.echo[0], " ") {
		return ""
	}
	if number, text, ok := parseHistory(entry); ok && number == b.stored {
		return text
	}
	if b.starts == 1 && len(b.echo) == 1 && !strings.HasPrefix(b.echo[0], "<") && !strings.HasSuffix(b.echo[0], ">") {
		return b.echo[0]
	}
	return ""
}

// parseHistory splits "  501* text\n"; the star, or a blank, says whether the entry was edited.
func parseHistory(entry string) (number int, text string, ok bool) {
	entry = strings.TrimLeft(entry, " ")
	end := strings.IndexAny(entry, " *")
	if end < 0 || len(entry) < end+2 {
		return 0, "", false
	}
	number, err := strconv.Atoi(entry[:end])
	return number, strings.TrimSuffix(entry[end+2:], "\n"), err == nil && number > 0
}
