package cmdline

import "strings"

// A Word is one shell word, and where it stands in the text.
type Word struct {
	Text       string // without its quotes
	Start, End int
}

// A Phrase is the words of one simple command.
type Phrase struct {
	Words []Word
	Piped bool // it reads the output of the phrase before it
}

// Split cuts any text into phrases the way a shell roughly would. It never
// fails, so it serves for fish, for half a line, and for commands quoted in a
// log. A quote that is not closed on its line is an ordinary character.
func Split(text string) []Phrase {
	var phrases []Phrase
	var current Phrase
	end := func(piped bool) {
		if len(current.Words) > 0 {
			phrases = append(phrases, current)
			current = Phrase{Piped: piped}
		}
	}
	for i := 0; i < len(text); {
		rest := text[i:]
		switch {
		case strings.HasPrefix(rest, "\\\n"):
			i += 2
		case strings.HasPrefix(rest, "\\\r\n"):
			i += 3
		case rest[0] == ' ' || rest[0] == '\t' || rest[0] == '\r' || listPunctuation(text, i):
			i++
		case strings.HasPrefix(rest, "||"):
			end(false)
			i += 2
		case separates(text, i):
			end(rest[0] == '|')
			i++
		case strings.HasPrefix(rest, "<<<"):
			current.Words = append(current.Words, Word{"<<<", i, i + 3})
			i += 3
		default:
			word := readWord(text, i)
			current.Words = append(current.Words, word)
			i = word.End
		}
	}
	end(false)
	return phrases
}

// separates reports whether text[i] ends a command. An ampersand inside a word
// does not: in a log it is far more often part of a password or a URL.
func separates(text string, i int) bool {
	switch text[i] {
	case '\n', ';', '|', '(', ')', '`':
		return true
	case '&':
		return i+1 == len(text) || strings.IndexByte("& \t\r\n", text[i+1]) >= 0
	}
	return false
}

// listPunctuation reports whether text[i] is a bracket or comma of a list such as ["ls", "-l"].
func listPunctuation(text string, i int) bool {
	switch text[i] {
	case '[':
		return i+1 < len(text) && isQuote(text[i+1]) && (i == 0 || strings.IndexByte(" \t\n(=:", text[i-1]) >= 0)
	case ',', ']':
		return i > 0 && isQuote(text[i-1]) && (i+1 == len(text) || strings.IndexByte(" \r\n\"',)}", text[i+1]) >= 0)
	}
	return false
}

func isQuote(b byte) bool { return b == '"' || b == '\'' }

func readWord(text string, start int) Word {
	var word []byte
	i, plain := start, start
	for i < len(text) {
		b := text[i]
		if i > start && (b == ' ' || b == '\t' || b == '\r' || separates(text, i) || listPunctuation(text, i)) {
			break
		}
		next := i + 1
		switch {
		case b == '\\' && next < len(text) && text[next] != '\n' && text[next] != '\r':
			word = append(word, text[plain:i]...)
			plain, next = i+1, i+2
		case b == '$' && strings.HasPrefix(text[next:], "("):
			next = max(next, closingParen(text, next)+1)
		case isQuote(b):
			if end := ClosingQuote(text, i); end > 0 {
				word = append(append(word, text[plain:i]...), text[next:end]...)
				plain, next = end+1, end+1
			}
		}
		i = next
	}
	if word == nil && plain == start {
		return Word{text[start:i], start, i}
	}
	return Word{string(append(word, text[plain:i]...)), start, i}
}

// maxSpan bounds the search for a closing quote or bracket, which keeps Split linear.
const maxSpan = 16 << 10

// ClosingQuote returns the index of the quote that closes text[open] on the same line, or -1.
func ClosingQuote(text string, open int) int {
	for i := open + 1; i < min(len(text), open+maxSpan) && text[i] != '\n'; i++ {
		if text[i] == text[open] {
			return i
		}
		if text[i] == '\\' && text[open] == '"' {
			i++
		}
	}
	return -1
}

func closingParen(text string, open int) int {
	const maxDepth = 8
	depth := 0
	for i := open; i < min(len(text), open+maxSpan) && text[i] != '\n' && depth < maxDepth; i++ {
		switch text[i] {
		case '(':
			depth++
		case ')':
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}
