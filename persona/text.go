package persona

import (
	"embed"
	"fmt"
	"strings"
	"sync"
)

//go:embed text
var files embed.FS

// sections maps each "[name]" heading of the files in text/ to the lines below it.
var sections = sync.OnceValue(func() map[string][]string {
	found := map[string][]string{}
	entries, _ := files.ReadDir("text")
	for _, entry := range entries {
		text, _ := files.ReadFile("text/" + entry.Name())
		name := ""
		for line := range strings.Lines(string(text)) {
			switch line = strings.TrimSpace(line); {
			case line == "" || line[0] == '#':
			case line[0] == '[':
				name = strings.Trim(line, "[]")
			default:
				found[name] = append(found[name], line)
			}
		}
	}
	return found
})

func section(name string) []string { return sections()[name] }

func leveled(name string, level Level) []string { return section(fmt.Sprintf("%s %d", name, level)) }

// lookUp returns the value of a "key: value" line of a section, or "".
func lookUp(name, key string) string {
	for _, line := range section(name) {
		if value, found := strings.CutPrefix(line, key+": "); found {
			return value
		}
	}
	return ""
}
