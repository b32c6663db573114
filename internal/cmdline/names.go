package cmdline

import (
	"strings"
	"unicode"
)

// In reports whether word is one of the words of list, which are separated by spaces or line breaks.
func In(word, list string) bool {
	for from := 0; word != ""; {
		at := strings.Index(list[from:], word)
		if at < 0 {
			break
		}
		start, end := from+at, from+at+len(word)
		if (start == 0 || list[start-1] <= ' ') && (end == len(list) || list[end] <= ' ') {
			return !strings.ContainsAny(word, " \t\n")
		}
		from = start + 1
	}
	return false
}

// Words cuts a name or a sentence into lower-case words.
func Words(text string) []string {
	var spaced strings.Builder
	last := ' '
	for _, r := range text {
		if unicode.IsUpper(r) && unicode.IsLower(last) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		last = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '\'' })
}

// Negative reports whether a word turns the sense of a name around.
func Negative(word string) bool {
	return In(word, "no not non don't dont never without disable ignore skip omit suppress exclude hide off inhibit")
}
