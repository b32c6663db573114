package persona

import (
	"slices"
	"strings"
	"unicode"

	"possessed/internal/plain"
)

// maxAnswer is how much of a model's answer is read.
const maxAnswer = 4 << 10

// Enough reports whether the start of a model's answer already holds its whole first line.
func Enough(answer string) bool {
	return len(answer) >= maxAnswer || strings.Contains(spoken(answer), "\n")
}

// spoken returns an answer without the thoughts that some models put first.
func spoken(answer string) string {
	answer = strings.TrimLeftFunc(answer, unicode.IsSpace)
	if strings.HasPrefix(answer, "<think>") {
		_, answer, _ = strings.Cut(answer, "</think>")
	}
	return strings.TrimLeftFunc(answer, unicode.IsSpace)
}

// Accept turns a model's answer into a whisper. It reports false if the answer
// is empty, out of character, copied from the prompt, or has no sentence that fits.
func Accept(s Scene, answer string) (string, bool) {
	line, _, _ := strings.Cut(spoken(answer[:min(len(answer), maxAnswer)]), "\n")
	line = strings.Join(strings.Fields(strings.ToLower(plain.Line(line))), " ")
	line = strings.NewReplacer("’", "'", "`", "", "!", ".").Replace(line)
	for _, label := range []string{"ghost:", "whisper:", "assistant:"} {
		line = strings.TrimSpace(strings.TrimPrefix(line, label))
	}
	for _, pair := range [][2]string{{`"`, `"`}, {"“", "”"}, {"*", "*"}, {"_", "_"}} {
		if inside := strings.TrimSuffix(strings.TrimPrefix(line, pair[0]), pair[1]); len(inside) == len(line)-len(pair[0]+pair[1]) && !strings.Contains(inside, pair[0]) {
			line = inside
		}
	}
	given := lower(s.Command) + " " + lower(s.Focus)
	if offCharacter(line, given) {
		return "", false
	}
	for !s.fits(line) {
		end := max(strings.LastIndex(line, ". "), strings.LastIndex(line, "? "))
		if end < 0 {
			return "", false
		}
		line = line[:end+1]
	}
	return line, len(words(line)) >= 3 && !copied(s, line, given)
}

func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '\'' })
}

// offCharacter reports whether a line is an assistant's, markup, or a stutter.
// What the model was given may be repeated, whatever it says.
func offCharacter(line, given string) bool {
	said := " " + strings.Join(words(line), " ") + " "
	for _, phrase := range section("off character") {
		if strings.Contains(said, " "+phrase+" ") && !strings.Contains(given, phrase) {
			return true
		}
	}
	for _, markup := range []string{"**", "<", "{", "$ ", "# ", "://", "|", "\\", "("} {
		if strings.Contains(line, markup) && !strings.Contains(given, markup) {
			return true
		}
	}
	foreign := func(r rune) bool {
		return (unicode.Is(unicode.So, r) || unicode.IsLetter(r) && !unicode.Is(unicode.Latin, r)) && !strings.ContainsRune(given, r)
	}
	runs := runsOf(words(line), 3)
	slices.Sort(runs)
	return strings.ContainsFunc(line, foreign) || strings.HasSuffix(line, ":") || len(slices.Compact(slices.Clone(runs))) < len(runs)-1
}

// copied reports whether a line is mostly taken from the prompt: from an example
// with its focus swapped, or from the command with nothing added.
func copied(s Scene, line, given string) bool {
	own := slices.DeleteFunc(words(line), func(word string) bool { return slices.Contains(words(given), word) })
	if len(own) < 2 {
		return true
	}
	const copiedRun = 5
	runs := runsOf(words(line), min(copiedRun, len(words(line))))
	for _, message := range Preamble(s.Level) {
		source := " " + strings.Join(words(strings.ToLower(message.Content)), " ") + " "
		if slices.ContainsFunc(runs, func(run string) bool { return strings.Contains(source, " "+run+" ") && !strings.Contains(given, run) }) {
			return true
		}
	}
	return false
}

// runsOf returns each n words in a row.
func runsOf(words []string, n int) []string {
	var runs []string
	for i := 0; i+n <= len(words); i++ {
		runs = append(runs, strings.Join(words[i:i+n], " "))
	}
	return runs
}
