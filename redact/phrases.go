package redact

import (
	"regexp"
	"strings"
	"sync"
)

// A phrase is a pattern for one line whose last matching group is the secret.
type phrase struct {
	keywords []string // one is in the line, in lower case, or the pattern is not tried
	secrecy  secrecy
	pattern  func() *regexp.Regexp
}

func newPhrase(keywords string, s secrecy, pattern string) phrase {
	return phrase{strings.Split(keywords, "|"), s, sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })}
}

const (
	// inQuotes is a quoted string, perhaps inside another; its groups are the inside.
	inQuotes  = `(?:\\"([^"\\]+)\\"|'\\?''([^']+)'|'((?:[^']|'')+)'|"([^"]+)")`
	anyValue  = `(?:` + inQuotes + `|([^\s"']+))`
	lineStart = `^(?:\S*?\d+[:-]|\S+\.\w+:|[+>-])?\s*`
)

var phrases = sync.OnceValue(func() []phrase {
	return []phrase{
		// SQL
		newPhrase("identified", certain, `(?i)\bidentified\s+(?:with\s+\S+\s+)?(?:by|as)\s+(?:password\s+)?`+inQuotes),
		newPhrase("identified", certain, `\bIDENTIFIED BY ([^\s"'\\;]+)(?:;|$| [A-Z])`),
		newPhrase("password", certain, `(?:(?i:\b(?:user|role|login|with|encrypted|set)\b.*\bpassword)|\bPASSWORD)(?:\s+|\s*\(\s*)(?:\\?''?)??`+inQuotes),
		newPhrase("password for", certain, `(?i)\bset password for \S+\s*=\s*`+inQuotes),
		newPhrase("password|pragma", certain, `(?i)(?:\bpassword ?= ?(?:md5|sha[12]|crypt|password)\(|\bpragma (?:re)?key ?= ?)`+inQuotes),
		// .netrc and .pgpass
		newPhrase("password", certain, `\b(?:machine|login|login +\S+ +account) +\S+ +password +`+anyValue),
		newPhrase(":", certain, lineStart+`[\w.*/-]*[a-z*.][\w.*/-]*:(?:\d{4,5}|\*):[a-zA-Z_*][\w*-]*:[a-zA-Z_*][\w*.@-]*:([^\s:]\S*)$`),
		// Postfix's sasl_passwd.
		newPhrase("]:", certain, lineStart+`\[[\w.-]+\]:\d+\s+[^\s:]+:(\S+)$`),
		// Password hashes.
		newPhrase(":::", certain, `:\d+:([0-9a-fA-F]{32}:[0-9a-fA-F]{32}):::`),
		newPhrase("*", certain, `(?:^|[\s|'"])(\*[0-9A-F]{40})(?:$|[\s|'"])`),
		newPhrase("$", certain, `(\$(?:[1567]|2[abxy]?|g?y|apr1|argon2(?:id|i|d)|scrypt|pbkdf2[\w-]*|sha1|[PH])\$[\w./+=,$-]{16,})`),
		newPhrase("sha", certain, `((?:\{S?SHA\d*\}|\bpbkdf2_sha\d+\$|\bSCRAM-SHA-256\$)[\w./+=$:]{20,})`),
		// Config files that put only a space between name and value.
		newPhrase("pass|masterauth|bindpw|rootpw", certain,
			lineStart+`(?:password|requirepass|masterauth|bindpw|rootpw|auth_pass|[a-z]+[_-]password|passphrase)[ \t]+`+anyValue+`;?\s*$`),
		newPhrase("secret |password |community ", likely, `\b(?:enable|username \S+(?: privilege \d+)?|snmp-server) (?:secret|password|community)(?: \d)? (\S+)`),
		newPhrase("psk ", certain, `: PSK `+inQuotes),
		// FTP, POP, IMAP and SMTP.
		newPhrase("pass |login |auth ", certain, `^(?:\S*[>:] ?)?(?:PASS|\w+ LOGIN \S+|AUTH (?:PLAIN|LOGIN|XOAUTH2)) ([^\s./]+)$`),
		// Redis, and expect.
		newPhrase("auth ", certain, `:\d+(?:\[\d+\])?> (?i:auth) (?:\S+ )?`+anyValue+`$`),
		newPhrase("setuser", certain, `(?i)\bacl setuser .*?[ '"]>([^\s'"]+)`),
		newPhrase("assword", certain, `assword.{0,12}\bsend +(?:-- +)?\\?"([^"\\]+)\\+[rn]`),
		// A change in a plan.
		newPhrase(`" -> "`, certain, `(?i)(?:password|secret|token)"? += "[^"]*" -> "([^"]+)"`),
		// Headers, wherever they are quoted.
		newPhrase("bearer ", likely, `\b[Bb]earer +([\w.~+/=-]{12,})`),
		// Messages and prompts.
		newPhrase("password|passphrase|passcode", likely,
			`(?i)\bpass(?:word|phrase|code)\b(?: \S+){0,6}?(?: is| was| to) +`+anyValue),
		newPhrase("password|passphrase|passcode", likely, `(?i)\bpass(?:word|phrase|code)\b(?: \S+){1,6}?: +`+anyValue+`\s*$`),
		newPhrase("password", likely, `(?i)\b(?:with|using|and|temporary|generated|initial) password +`+anyValue),
		newPhrase("token|key|secret", faint, `(?i)\b(?:token|secret|(?:api|access|secret|license|unseal|recovery) key)\b(?: \d+| is| provided| was)?:? +["'(]?([\w+/=.-]{15,}[\w+/=-])`),
		// Function calls and MySQL's and Go's addresses.
		newPhrase("login(|auth", certain, `(?:\.login|\.auth|\bauth ?= ?|BasicAuth)\(\s*(?:'[^']*'|"[^"]*"),\s*`+inQuotes),
		newPhrase("getconnection(", certain, `getConnection\(.+, *(?:\w+|"[^"]*"), *"([^"]+)"\)`),
		// An address without its scheme. With neither a port nor a path it may be a label and an e-mail address.
		newPhrase("@", certain, `(?:^|[\s="'])[a-zA-Z][\w.-]*:([^\s:/"']+)@(?:[a-zA-Z][\w.-]*:\d{2,5}\b|[a-zA-Z][\w-]*\.[\w.-]+/|\d+\.\d+\.\d+\.\d+)`),
		// A cookie jar.
		newPhrase("\ttrue\t|\tfalse\t", likely, `\t(?:TRUE|FALSE)\t\d+\t\S+\t(\S{12,})$`),
		newPhrase("@tcp(|@unix(", certain, `\w:(\S+)@(?:tcp|unix)\(`),
		newPhrase("jdbc:oracle", certain, `jdbc:oracle:\w+:\w+/(\S+)@`),
	}
})

// findPhrases finds the secrets that only a fixed form of words gives away.
func findPhrases(s *scan) {
	for i, bounds := range s.lines {
		line := s.line(i)
		lower := strings.ToLower(line)
		for _, p := range phrases() {
			if !containsAny(lower, p.keywords) || p.keywords[0] == ":" && strings.Count(line, ":") < 4 {
				continue
			}
			for _, match := range p.pattern().FindAllStringSubmatchIndex(line, -1) {
				if value := lastGroup(match); p.secrecy.holds(line[value.start:value.end]) {
					s.add(bounds.start+value.start, bounds.start+value.end)
				}
			}
		}
	}
}

func containsAny(text string, keywords []string) bool {
	for _, keyword := range keywords {
		if strings.Contains(text, keyword) {
			return true
		}
	}
	return false
}

func lastGroup(match []int) span {
	for i := len(match) - 2; i > 0; i -= 2 {
		if match[i] >= 0 {
			return span{match[i], match[i+1]}
		}
	}
	return span{}
}
