package posixre

import "strings"

// keepGroup is an empty group that stands for \K, where the reported match starts.
const keepGroup = "posixreKeep"

// translatePerl rewrites the escapes that regexp2 lacks.
func translatePerl(pattern string) string {
	var b strings.Builder
	for inClass := false; pattern != ""; {
		size := 1
		if pattern[0] == '\\' {
			size = min(2, len(pattern))
		} else if end := strings.Index(pattern, ":]"); inClass && strings.HasPrefix(pattern, "[:") && end > 0 {
			size = end + 2
		}
		token := pattern[:size]
		pattern = pattern[size:]
		switch {
		case token == "[" || token == "]":
			inClass = token == "["
		case token == `\K`:
			token = "(?<" + keepGroup + ">)"
		case token == `\h` && inClass:
			token = `\t `
		case token == `\h`:
			token = `[\t ]`
		case token == `\Q`:
			token, pattern, _ = strings.Cut(pattern, `\E`)
			token = quote(token)
		}
		b.WriteString(token)
	}
	return b.String()
}
