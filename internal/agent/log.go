package agent

import (
	"strings"
	"time"

	"possessed/memory"
	"possessed/omens/remedy"
	"possessed/redact"
)

// log adds a failure to the stream.
func (w workspace) log(redactor *redact.Redactor, o outcome, aliases map[string]string, found remedy.Remedy, roast string) error {
	hide := revealed(redactor, o.line, found.Line)
	command, stderr := redactor.Command(hide.Replace(o.line), aliases, hide.Replace(seen(o.stderr)))
	corrected := redactor.Text(revealed(redactor, found.Line, o.line).Replace(found.Line))
	return w.stream.Append(memory.Failure{
		At: time.Now(), Actor: w.actor, Source: o.source, PID: o.pid, Status: o.status,
		Dir: redactor.Text(o.dir), Workspace: redactor.Text(w.root), Command: command, Stderr: stderr,
		Remedy: corrected, Nearest: redactor.Text(strings.Join(found.Nearest, ", ")), Roast: redactor.Text(roast),
	})
}

// revealed masks what is known to be secret in the other spelling of a line, but not
// in the line itself. The value of --pasword is one only once the flag is mended.
func revealed(redactor *redact.Redactor, line, other string) *strings.Replacer {
	var pairs []string
	safe := redactor.Text(line).String()
	for _, secret := range secretsOf(other, redactor.Text(other).String()) {
		if secret != "" && strings.Count(safe, secret) == strings.Count(line, secret) {
			pairs = append(pairs, secret, redact.Mask)
		}
	}
	return strings.NewReplacer(pairs...)
}

// secretsOf returns what the masks of a redacted text stand for.
func secretsOf(text, redacted string) (secrets []string) {
	kept := strings.Split(redacted, redact.Mask)
	last := len(kept) - 1
	if last == 0 {
		return nil
	}
	text = strings.TrimSuffix(strings.TrimPrefix(text, kept[0]), kept[last])
	for _, between := range kept[1:last] {
		secret, rest, _ := strings.Cut(text, between)
		secrets, text = append(secrets, secret), rest
	}
	return append(secrets, text)
}
