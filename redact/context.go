package redact

import (
	"path"
	"slices"
	"strings"

	"possessed/internal/cmdline"
)

// findIntroduced finds secrets that only an earlier line gives away: an
// announcement, a table's heading, or the cat that printed them.
func findIntroduced(s *scan) {
	for i := range s.lines {
		line := s.line(i)
		if len(line) > 500 || !mentionsSecret(line) {
			continue
		}
		announced(s, i)
		column(s, i)
		if _, file, found := strings.Cut(line, " cat "); found && strings.ContainsAny(line[:len(line)-len(file)], "$#%") && secretFile(file) {
			lastFields(s, i+1)
		}
	}
}

func mentionsSecret(line string) bool {
	return containsAny(strings.ToLower(line), []string{"pass", "secret", "token", "key", "pwd", "auth", "credential", "userlist"})
}

// announced handles "Your new password:", with the value alone on a following line.
func announced(s *scan, i int) {
	words := nameWords(s.line(i))
	named := slices.ContainsFunc(words, secretWord) || strings.Contains(strings.ToLower(s.line(i)), "api key")
	if !named || len(words) < 2 || slices.Contains(words, "commit") {
		return
	}
	next := i + 1
	if strings.TrimSpace(s.line(next)) == "" {
		next++
	}
	line := strings.TrimRight(s.line(next), " ")
	start := skipBack(line, len(line), isInk)
	label, value := strings.ToLower(strings.TrimSpace(line[:start])), line[start:]
	introduces := strings.HasSuffix(strings.TrimSpace(s.line(i)), ":") && label == "" || strings.HasSuffix(label, "value:")
	if introduces && !strings.ContainsAny(strings.TrimRight(value, "="), ":=(\"") && (generated(value) || passwordLike(value) && !strings.ContainsAny(value, "./")) {
		maskIn(s, next, span{start, len(line)}, likely)
	}
}

// column masks the secret column of a table whose heading is line i: CSV, or as SQL clients draw it.
func column(s *scan, i int) {
	for _, separator := range []string{",", "|", "\t", ";"} {
		headings := strings.Split(s.line(i), separator)
		plain := !slices.ContainsFunc(headings, func(h string) bool {
			h = strings.Trim(h, ` "`)
			return strings.Count(h, " ") > 1 || some(h, func(b byte) bool { return !isWord(b) && b != ' ' })
		})
		at := slices.IndexFunc(headings, func(h string) bool { return classify(h) == certain })
		if len(headings) < 2 || at < 0 || !plain || separator == "," && strings.Contains(s.line(i), ", ") || strings.HasSuffix(s.line(i), ",") {
			continue
		}
		for row := i + 1; row < len(s.lines); row++ {
			line := s.line(row)
			if line != "" && strings.Trim(line, "+-=|: ") == "" {
				continue
			}
			cells := strings.Split(line, separator)
			if len(cells) != len(headings) || classify(cells[at]) == certain && !passwordLike(cells[at]) { // or the next table's heading
				break
			}
			cell := strings.Trim(cells[at], ` "`)
			start := len(strings.Join(cells[:at+1], separator)) - len(strings.TrimLeft(cells[at], ` "`))
			// With two columns the "heading" may be one row of a list of names and values.
			secrecy := certain
			if len(headings) == 2 && at == 0 {
				secrecy = ordinary
			}
			maskIn(s, row, span{start, start + len(cell)}, secrecy)
		}
	}
}

// lastFields masks the end of each line of a credential file, where its password is.
func lastFields(s *scan, from int) {
	for i := from; i < len(s.lines) && s.line(i) != "" && !strings.Contains(s.line(i), "$ ") && !strings.HasPrefix(s.line(i), "-----"); i++ {
		line := strings.TrimRight(s.line(i), ` *"`)
		if fields := strings.Fields(line); len(fields) == 0 || len(fields) > 4 || fields[0][0] == '#' || strings.Contains(line, ": ") ||
			strings.Contains(strings.TrimRight(line, "="), "=") || strings.Contains(line, "://") || sentence(line) {
			continue
		}
		start := skipBack(line, len(line), func(b byte) bool { return isInk(b) && b != ':' && b != '"' })
		if start > 0 || passwordLike(line) || i == from && len(s.lines) == from+1 {
			maskIn(s, i, span{start, len(line)}, certain)
		}
	}
}

// secretFile reports whether a file's name says that it is there to hold secrets.
func secretFile(file string) bool {
	name, extension := path.Base(file), strings.TrimPrefix(path.Ext(file), ".")
	if name == "passwd" || strings.Contains(file, " ") || cmdline.In(extension, "go py js ts tsx rb rs c h java php sh md html log pub") {
		return false
	}
	return extension == "key" || classify(name) == certain && extension == strings.TrimPrefix(name, ".") || name == "userlist.txt" || strings.Contains(file, "/secrets/") ||
		slices.ContainsFunc(nameWords(name), func(word string) bool { return secretWord(word) || cmdline.In(word, "secrets passwords") })
}
