package posixre

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	wordChars = `0-9A-Za-z_`
	maxCount  = 32767
)

// A translator rewrites a pattern in the syntax that both engines share.
type translator struct {
	Options
	rest       string
	groups     int
	open       []int // the groups not yet closed
	backtracks bool
	looksBack  bool
}

func (t *translator) translate() (string, error) {
	switch t.Syntax {
	case Fixed:
		return quote(t.rest), nil
	case Perl:
		t.backtracks = true
		return translatePerl(t.rest), nil
	}
	return t.alternatives()
}

func quote(text string) string {
	var b strings.Builder
	for _, r := range text {
		if r >= utf8.RuneSelf || unicode.IsLetter(r) || unicode.IsDigit(r) {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, `\x%02x`, r)
		}
	}
	return b.String()
}

// spell returns an operator that needs a backslash in the basic syntax.
func (t *translator) spell(operator string) string {
	if t.Syntax == Basic {
		return `\` + operator
	}
	return operator
}

func (t *translator) take(prefix string) (found bool) {
	t.rest, found = strings.CutPrefix(t.rest, prefix)
	return found
}

func (t *translator) atBranchEnd() bool {
	return t.rest == "" || strings.HasPrefix(t.rest, t.spell("|")) || len(t.open) > 0 && strings.HasPrefix(t.rest, t.spell(")"))
}

func (t *translator) alternatives() (string, error) {
	var b strings.Builder
	for {
		for first := true; !t.atBranchEnd(); first = false {
			atom, repeatable, err := t.atom(first)
			if err == nil && (repeatable || t.Lenient && t.Syntax == Extended) {
				atom, err = t.repetitions(atom)
			}
			if err != nil {
				return "", err
			}
			b.WriteString(atom)
		}
		if !t.take(t.spell("|")) {
			return b.String(), nil
		}
		b.WriteByte('|')
	}
}

func (t *translator) atom(first bool) (expr string, repeatable bool, err error) {
	extended := t.Syntax == Extended
	switch {
	case t.take(t.spell("(")):
		expr, err = t.group()
		return expr, true, err
	case (!extended || !t.Lenient) && t.take(t.spell(")")):
		return "", false, Error(`Unmatched ) or \)`)
	case !t.Lenient && (strings.HasPrefix(t.rest, t.spell("{")) || extended && strings.IndexByte("*+?", t.rest[0]) >= 0):
		return "", false, Error("Invalid preceding regular expression")
	case extended && strings.IndexByte("*+?", t.rest[0]) >= 0:
		return "", true, nil
	case (extended || first) && t.take("^"):
		t.looksBack = true
		return t.byLine(`(?m:^)`, `\A`), false, nil
	case t.take("$"):
		if extended || t.atBranchEnd() {
			return t.byLine(`(?m:$)`, `\z`), false, nil
		}
		return `\$`, true, nil
	case t.take("."):
		return t.byLine(`.`, `(?s:.)`), true, nil
	case t.rest[0] == '[':
		expr, err = t.bracket()
		return expr, true, err
	case t.take(`\`):
		return t.escape()
	}
	return t.literal(), true, nil
}

func (t *translator) byLine(multiline, otherwise string) string {
	if t.Multiline {
		return multiline
	}
	return otherwise
}

func (t *translator) literal() string {
	r, size := utf8.DecodeRuneInString(t.rest)
	t.rest = t.rest[size:]
	return quote(string(r))
}

func (t *translator) group() (string, error) {
	t.groups++
	if t.open = append(t.open, t.groups); len(t.open) > maxDepth {
		return "", errTooBig
	}
	inner, err := t.alternatives()
	if err == nil && !t.take(t.spell(")")) {
		err = Error(`Unmatched ( or \(`)
	}
	t.open = t.open[:len(t.open)-1]
	return "(" + inner + ")", err
}

var (
	classEscapes  = map[byte]string{'w': `[` + wordChars + `]`, 'W': `[^` + wordChars + `]`, 's': `[\t-\r ]`, 'S': `[^\t-\r ]`}
	anchorEscapes = map[byte]string{'b': `\b`, 'B': `\B`, '`': `\A`, '\'': `\z`, '<': `\b(?=\w)`, '>': `\b(?<=\w)`}
)

func (t *translator) escape() (expr string, repeatable bool, err error) {
	if t.rest == "" {
		return "", false, Error("Trailing backslash")
	}
	c := t.rest[0]
	switch {
	case classEscapes[c] != "":
		expr, repeatable = classEscapes[c], true
	case anchorEscapes[c] != "":
		expr, t.looksBack = anchorEscapes[c], true
	case '1' <= c && c <= '9':
		if n := int(c - '0'); n > t.groups || slices.Contains(t.open, n) {
			return "", false, Error("Invalid back reference")
		}
		expr, repeatable, t.backtracks = `(?:\`+string(c)+`)`, true, true
	default:
		return t.literal(), true, nil
	}
	t.rest = t.rest[1:]
	return expr, repeatable, nil
}

func (t *translator) repetitions(atom string) (string, error) {
	for range maxDepth {
		var operator string
		var err error
		switch {
		case t.take("*"):
			operator = "*"
		case t.take(t.spell("+")):
			operator = "+"
		case t.take(t.spell("?")):
			operator = "?"
		case strings.HasPrefix(t.rest, t.spell("{")):
			operator, err = t.interval()
		}
		if operator == "" {
			return atom, err
		}
		atom = "(?:" + atom + ")" + operator
	}
	return "", errTooBig
}

// interval reads a count in braces, or returns "" if the brace stands for itself.
func (t *translator) interval() (string, error) {
	const errContent Error = `Invalid content of \{\}`
	body, rest, closed := strings.Cut(t.rest[len(t.spell("{")):], t.spell("}"))
	from, to, ranged := strings.Cut(body, ",")
	numeric := strings.Trim(from+to, "0123456789") == ""
	switch {
	case (!closed || !numeric) && t.Lenient && t.Syntax == Extended:
		return "", nil
	case !closed:
		return "", Error(`Unmatched \{`)
	case !numeric || body == "":
		return "", errContent
	case !ranged:
		to = from
	}
	t.rest = rest
	least, _ := strconv.Atoi(cmp.Or(from, "0"))
	most, _ := strconv.Atoi(to)
	switch {
	case max(least, most) > maxCount:
		return "", errTooBig
	case to == "":
		return fmt.Sprintf("{%d,}", least), nil
	case least > most:
		return "", errContent
	}
	return fmt.Sprintf("{%d,%d}", least, most), nil
}
