package redact

import (
	"regexp"
	"strings"
	"sync"

	"possessed/internal/cmdline"
)

type recordPatterns struct{ element, attributes, pair, declared, set, row, name, value, entry, sealed, insert *regexp.Regexp }

var records = sync.OnceValue(func() recordPatterns {
	return recordPatterns{
		element:    regexp.MustCompile(`<([\w:.-]+)(?: [^<>]*?(?:name|key)="([^"]+)"[^<>]*| [^<>]*)?>(?:<!\[CDATA\[)?([^<]+?)(?:\]\]>)?</`),
		attributes: regexp.MustCompile(`(?i)\b(?:name|key)"?\s*[=:]\s*"([^"]+)",?\s*"?\w*value"?\s*[=:]\s*"([^"]+)"`),
		pair:       regexp.MustCompile(`\(\s*["']([\w.-]+)["']\s*,\s*(?:'([^']+)'|"([^"]+)")\s*[,)]`),
		declared:   regexp.MustCompile(`\b(\w+)(?:: ?| )&?(?:[Ss]tring|str|'static str|bytes|Final|SecretStr)\?? ?= ?(?:'([^']+)'|"([^"]+)")`),
		set:        regexp.MustCompile(`(?:^\s*|#define +|\{ *|\(setq +)([A-Za-z]+[_-][\w-]+|[a-z]+[A-Z]\w+) +(?:'([^']+)'|"([^"]+)")\s*(?:$|[;)}]|//)`),
		insert:     regexp.MustCompile(`(?i)\binsert into \S+ ?\(([^()]+)\) values ?\((.+)\)`),
		sealed:     regexp.MustCompile(`"(Value|d|p|q|dp|dq|qi|k)": ?"([^"]+)"`),
		row:        regexp.MustCompile(`(?:\bENV +([\w.-]+) +|^[|│\s]*([\w.-]+)(?:\s*[|│]\s*|\t+| {2,}))([^\s=:|│]\S*)[|│\s]*$`),
		name:       regexp.MustCompile(`(?i)(?:(?:\b|key)(?:name|key)"?: *"?([\w./-]+)"?,?|<key>([\w.-]+)</key>)\s*$`),
		value:      regexp.MustCompile(`(?i)(?:\b\w*value"?: *(?:"([^"]+)"|'([^']+)'|(\S.*?))|<string>([^<]+)</string>),?\s*$`),
		entry:      regexp.MustCompile(`"?[\w.-]+"?: *(?:"([^"]+)"|'([^']+)'|([^\s|>{].*?))(?:,|\s*$|\})`),
	}
})

// findRecords finds secrets whose name is a separate field: in XML, in tables,
// in declarations, in lists of names and values, and in a Kubernetes Secret.
func findRecords(s *scan) {
	secretKind := strings.Contains(s.text, "kind: Secret") || strings.Contains(s.text, `"Secret"`) || strings.Contains(s.text, `"stringData"`)
	parameter, webKey := strings.Contains(s.text, `"SecureString"`), strings.Contains(s.text, `"kty"`)
	for i := range s.lines {
		line := s.line(i)
		if parameter || webKey {
			sealedFields(s, i, parameter, webKey)
		}
		if secretKind {
			secretData(s, i)
		}
		if !mentionsSecret(line) {
			continue
		}
		r := records()
		inserted(s, i)
		for _, pattern := range []*regexp.Regexp{r.element, r.attributes, r.pair, r.declared, r.set, r.row} {
			for _, match := range pattern.FindAllStringSubmatchIndex(line, -1) {
				value, secrecy := lastGroup(match), ordinary
				for g := 2; match[g] != value.start; g += 2 {
					if match[g] >= 0 {
						secrecy = classify(line[match[g]:match[g+1]])
					}
				}
				// Columns are also how help text and lists of names are set out.
				if pattern == r.row && !strings.EqualFold(line[:min(len(line), 9)], "password ") && match[2] < 0 {
					secrecy = min(secrecy, likely)
				}
				maskIn(s, i, value, secrecy)
			}
		}
		if name := r.name.FindStringSubmatch(line); name != nil {
			for next := i + 1; next <= i+2 && !r.name.MatchString(s.line(next)); next++ {
				maskIn(s, next, lastGroup(r.value.FindStringSubmatchIndex(s.line(next))), classify(name[1]+name[2]))
			}
		}
	}
}

// inserted masks the values that an INSERT gives to secret columns.
func inserted(s *scan, i int) {
	line := s.line(i)
	match := records().insert.FindStringSubmatchIndex(line)
	if match == nil {
		return
	}
	at := match[4]
	for column := range strings.SplitSeq(line[match[2]:match[3]], ",") {
		if at = skip(line, at, func(b byte) bool { return b != ',' && b != '\'' }); at < len(line) && line[at] == '\'' {
			end := cmdline.ClosingQuote(line, at)
			maskIn(s, i, span{at + 1, end}, classify(column))
			at = skip(line, max(at, end), func(b byte) bool { return b != ',' })
		}
		at++
	}
}

// sealedFields masks the value of one of AWS's secure parameters, and the private parts of a JSON web key.
func sealedFields(s *scan, i int, parameter, webKey bool) {
	line := s.line(i)
	for _, match := range records().sealed.FindAllStringSubmatchIndex(line, -1) {
		if name := line[match[2]:match[3]]; name == "Value" && parameter && strings.Contains(s.line(i-1)+line+s.line(i+1), `"SecureString"`) {
			maskIn(s, i, lastGroup(match), certain)
		} else if name != "Value" && webKey && match[5]-match[4] >= 20 {
			maskIn(s, i, lastGroup(match), likely)
		}
	}
}

func maskIn(s *scan, i int, value span, secrecy secrecy) {
	if value.start < value.end && secrecy.holds(s.line(i)[value.start:value.end]) {
		s.add(s.lines[i].start+value.start, s.lines[i].start+value.end)
	}
}

// secretData masks every value of the data that starts on line i, if it belongs to a Secret.
func secretData(s *scan, i int) {
	line := s.line(i)
	for _, opening := range []string{`"data":{`, `"stringData":{`} {
		if _, rest, found := strings.Cut(line, opening); found && (opening != `"data":{` || strings.Contains(line, `"kind":"Secret"`)) {
			data, _, _ := strings.Cut(rest, "}")
			for _, match := range records().entry.FindAllStringSubmatchIndex(data, -1) {
				value, offset := lastGroup(match), len(line)-len(rest)
				maskIn(s, i, span{offset + value.start, offset + value.end}, certain)
			}
		}
	}
	if key := strings.Trim(line, " \t\":{"); key != "data" && key != "stringData" || !ofSecret(s, i) {
		return
	}
	for j := i + 1; j < len(s.lines) && indent(s.line(j)) > indent(line); j++ {
		if strings.HasSuffix(s.line(j), "|") || strings.HasSuffix(s.line(j), "|-") {
			indentedBlock(s, j)
		} else {
			maskIn(s, j, lastGroup(records().entry.FindStringSubmatchIndex(s.line(j))), certain)
		}
	}
}

// ofSecret reports whether the object that line i is a key of has the kind Secret.
func ofSecret(s *scan, i int) bool {
	const maxObject = 500
	depth := indent(s.line(i))
	for _, step := range []int{1, -1} {
		for j := i + step; j >= 0 && j < len(s.lines) && (j-i)*step < maxObject; j += step {
			line := s.line(j)
			if line == "---" || indent(line) < depth && line != "" {
				break
			}
			if key, kind, _ := strings.Cut(line, ":"); indent(line) == depth && strings.Trim(key, " \t\"") == "kind" {
				return strings.Trim(kind, " \",") == "Secret"
			}
		}
	}
	return false
}
