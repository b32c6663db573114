package posixre

import (
	"strings"
	"unicode/utf8"
)

// ErrBareClass is the one error that sed reports with no position.
const ErrBareClass Error = "character class syntax is [[:space:]], not [:space:]"

var classes = map[string]string{
	"alnum": `0-9A-Za-z`, "alpha": `A-Za-z`, "blank": `\t `, "cntrl": `\x00-\x1f\x7f`,
	"digit": `0-9`, "graph": `!-~`, "lower": `a-z`, "print": ` -~`,
	"punct": `!-/:-@\x5b-\x60{-~`, "space": `\t-\r `, "upper": `A-Z`, "xdigit": `0-9A-Fa-f`,
}

func (t *translator) bracket() (string, error) {
	end := BracketEnd(t.rest)
	if t.rest == "[" || t.rest == "[^" {
		return "", Error("Invalid regular expression")
	} else if end < 0 {
		return "", Error("Unmatched [, [^, [:, [., or [=")
	}
	body, negated := strings.CutPrefix(t.rest[1:end-1], "^")
	t.rest = t.rest[end:]
	if len(body) > 2 && body[0] == ':' && body[len(body)-1] == ':' && strings.Trim(body, ":") != "" && !strings.ContainsAny(body, "-[") {
		return "", ErrBareClass
	}
	var b strings.Builder
	if negated {
		b.WriteString(t.byLine(`^\n`, "^"))
	}
	for body != "" {
		item, rest, err := bracketItem(body)
		if err != nil {
			return "", err
		}
		b.WriteString(item)
		body = rest
	}
	return "[" + b.String() + "]", nil
}

// bracketItem translates the class, range or character with which body starts.
func bracketItem(body string) (item, rest string, err error) {
	const errRange Error = "Invalid range end"
	startsRange := func(s string) bool { return len(s) > 1 && s[0] == '-' }
	if strings.HasPrefix(body, "[:") {
		name, rest, _ := strings.Cut(body[2:], ":]")
		if classes[name] == "" {
			err = Error("Invalid character class name")
		} else if startsRange(rest) {
			err = errRange
		}
		return classes[name], rest, err
	}
	low, rest, err := bracketChar(body)
	if err != nil || !startsRange(rest) {
		return quote(string(low)), rest, err
	}
	toClass := strings.HasPrefix(rest, "-[:")
	high, rest, err := bracketChar(rest[1:])
	if err == nil && (toClass || high < low || startsRange(rest)) {
		err = errRange
	}
	return quote(string(low)) + "-" + quote(string(high)), rest, err
}

func bracketChar(body string) (r rune, rest string, err error) {
	if strings.HasPrefix(body, "[.") || strings.HasPrefix(body, "[=") {
		name, rest, _ := strings.Cut(body[2:], body[1:2]+"]")
		if utf8.RuneCountInString(name) != 1 {
			return 0, "", Error("Invalid collation character")
		}
		return []rune(name)[0], rest, nil
	}
	r, size := utf8.DecodeRuneInString(body)
	return r, body[size:], nil
}
