package omens

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"possessed/internal/cmdline"
)

// named reports whether a call has one of these lower-case names. PowerShell ignores case.
func named(call *cmdline.Call, names string) bool {
	return cmdline.In(strings.ToLower(call.Name), names)
}

// switched reports whether a parameter is given, which may be shortened to as few letters as least.
func switched(call *cmdline.Call, parameter string, least int) bool {
	return slices.ContainsFunc(call.Args, func(arg string) bool {
		name, value, _ := strings.Cut(strings.ToLower(arg), ":")
		return len(name) > least && strings.HasPrefix(parameter, name) && value != "$false"
	})
}

// subject returns what a cmdlet acts on: its first operand, or what the pipeline's head was given.
func subject(call *cmdline.Call) string {
	const valued = "-filter -include -exclude -erroraction -ea -stream -credential -depth -outfile -method -headers"
	for _, c := range append([]*cmdline.Call{call}, call.From[:min(1, len(call.From))]...) {
		for i, arg := range c.Args {
			// cmd's del has switches such as /q.
			flag := strings.HasPrefix(arg, "-") || len(arg) == 2 && arg[0] == '/'
			if !flag && (i == 0 || !cmdline.In(strings.ToLower(c.Args[i-1]), valued)) {
				item, _, _ := strings.Cut(arg, ",")
				return strings.ReplaceAll(item, `\`, "/")
			}
		}
	}
	return ""
}

func removedItem(c Command, call *cmdline.Call) (string, bool) {
	item := subject(call)
	// Env:, Alias: and their kin hold no files.
	drive, _, onDrive := strings.Cut(strings.ToLower(item), ":")
	if onDrive && cmdline.In(drive, "env alias function variable") || mistyped(c, []*cmdline.Call{call}) != "" {
		return "", false
	}
	return cmp.Or(fileName(item), "every match"), item != "" || len(call.From) > 0
}

type framePatterns struct{ heading, classic, source, label *regexp.Regexp }

var frameText = sync.OnceValue(func() framePatterns {
	const cmdlet = `[A-Z][a-z]+(?:To|From|Each)?-[A-Z]\w+`
	return framePatterns{
		heading: regexp.MustCompile(`^(?:` + cmdlet + `|(?:Runtime|Method|MethodInvocation|SetValueInvocation|ParentContainsErrorRecord|Property\w+)?Exception|` +
			`ParserError|Invalid(?:Operation|Argument)|OperationStopped|WriteError|MetadataError|ResourceUnavailable) ?: +(\S.*)`),
		classic: regexp.MustCompile(`^At (?:line|.+\.ps1):\d+ char:\d+`),
		source:  regexp.MustCompile(`^ *(?:\d+ \|.*|\| *~*)$`),
		label:   regexp.MustCompile(`╰─+ (\S.*)`),
	}
})

// powerShellError returns the message of the first error that PowerShell has framed, or "".
func powerShellError(output []string) string {
	text := frameText()
	for i, line := range output {
		switch match := text.heading.FindStringSubmatch(line); {
		case strings.TrimSpace(line) == "Line |":
			var message []string
			for _, row := range output[i+1:] {
				words, barred := strings.CutPrefix(strings.TrimSpace(row), "| ")
				if text.source.MatchString(row) {
					continue
				}
				if !barred {
					break
				}
				message = append(message, words)
			}
			return strings.Join(message, " ")
		case i+1 < len(output) && strings.TrimSpace(output[i+1]) == "Line |":
		case match != nil:
			return match[1]
		case i > 0 && text.classic.MatchString(line):
			return output[i-1]
		}
	}
	return ""
}

// nushellError returns the message of the first error that nushell has framed, or "".
func nushellError(output []string) string {
	at := slices.IndexFunc(output, func(line string) bool { return strings.HasPrefix(line, "Error: nu::") })
	if at < 0 {
		return ""
	}
	message, label := after(output[at:], "× "), ""
	for _, line := range output[at:] {
		if match := frameText().label.FindStringSubmatch(line); match != nil && label == "" {
			label = match[1]
		}
	}
	switch {
	case strings.Contains(output[at], "::io::"):
		return cmp.Or(after(output[at:], "help: "), message)
	case strings.HasSuffix(output[at], "::external_command"):
		return cmp.Or(label, message)
	}
	return message
}
