package redact

import (
	"strings"

	"possessed/internal/cmdline"
)

func indent(line string) int { return skip(line, 0, isBlank) }

// indentedBlock masks the lines below line i that are indented further than it.
func indentedBlock(s *scan, i int) {
	for j := i + 1; j < len(s.lines) && indent(s.line(j)) > indent(s.line(i)); j++ {
		if text := strings.TrimSpace(s.line(j)); !harmless(text) && !strings.HasPrefix(text, "-----") {
			s.add(s.lines[j].start+indent(s.line(j)), s.lines[j].end)
		}
	}
}

// ofSeveral returns how secret each of several values under the name is. Under "secrets" they are mostly names, and under "keys" ids.
func (a assignment) ofSeveral() secrecy {
	switch words := nameWords(a.nameText()); {
	case a.secrecy == faint && len(words) == 1 && words[0] != "tokens":
		return ordinary
	case a.secrecy == certain || words[len(words)-1] == "passwords":
		return likely
	}
	return faint
}

// valuesBelow masks what is indented under a name that has no value on line i: one word, a list or a map.
func (a assignment) valuesBelow(s *scan, i int) {
	const maxLines = 50
	under := func(j int) bool { return indent(s.line(j)) > indent(s.line(i)) }
	for j := i + 1; j <= i+maxLines && under(j); j++ {
		line := strings.TrimRight(s.line(j), " \t,\"'")
		start := skipBack(line, len(line), func(b byte) bool { return isInk(b) && !isQuote(b) })
		label, value := strings.Trim(line[:start], " \t\"'"), span{start, len(line)}
		switch name, mapped := strings.CutSuffix(label, ":"); {
		case strings.HasSuffix(line, ":"):
			return
		case label == "" && j == i+1 && !under(j+1) && a.secrecy == certain:
			maskIn(s, j, value, certain)
		case label == "" || label == "-":
			maskIn(s, j, value, a.ofSeveral())
		case mapped && strings.HasSuffix(a.nameText(), "s") && !aboutSecret(name):
			maskIn(s, j, value, min(a.ofSeveral(), faint))
		}
	}
}

// aboutSecret reports whether a name is that of something beside a secret, such as its id.
func aboutSecret(name string) bool {
	words := nameWords(name)
	return len(words) == 0 || cmdline.In(words[len(words)-1], aboutWords+" uid hash sha key")
}

// items returns the secrets among the quoted items of a list that opens at start.
func (a assignment) items(start int) (found []span) {
	for at := skip(a.line, start+1, isBlank); at < len(a.line) && isQuote(a.line[at]); {
		end := cmdline.ClosingQuote(a.line, at)
		if end < 0 {
			break
		}
		if a.ofSeveral().holds(a.line[at+1 : end]) {
			found = append(found, span{at + 1, end})
		}
		at = skip(a.line, end+1, func(b byte) bool { return b == ',' || isBlank(b) })
	}
	return found
}
