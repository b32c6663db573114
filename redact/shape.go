package redact

import (
	"strings"

	"possessed/internal/cmdline"
)

func isDigit(b byte) bool  { return b >= '0' && b <= '9' }
func isUpper(b byte) bool  { return b >= 'A' && b <= 'Z' }
func isLower(b byte) bool  { return b >= 'a' && b <= 'z' }
func isLetter(b byte) bool { return isUpper(b) || isLower(b) }
func isAlnum(b byte) bool  { return isLetter(b) || isDigit(b) }
func isHex(b byte) bool    { return isDigit(b) || b|0x20 >= 'a' && b|0x20 <= 'f' }
func isBlank(b byte) bool  { return b == ' ' || b == '\t' }
func isQuote(b byte) bool  { return b == '"' || b == '\'' }
func isWord(b byte) bool   { return isAlnum(b) || b == '_' || b == '-' }
func isName(b byte) bool   { return isWord(b) || b == '.' }
func isBase64(b byte) bool { return isAlnum(b) || b == '+' || b == '/' || b == '=' }
func isInk(b byte) bool    { return b > ' ' }

// skip returns the index of the first byte from i on that is not in the class.
func skip(s string, i int, class func(byte) bool) int {
	for i < len(s) && class(s[i]) {
		i++
	}
	return i
}

// skipBack returns where the run of the class that ends just before i starts.
func skipBack(s string, i int, class func(byte) bool) int {
	for i > 0 && class(s[i-1]) {
		i--
	}
	return i
}

func all(s string, class func(byte) bool) bool { return s != "" && skip(s, 0, class) == len(s) }

func some(s string, class func(byte) bool) bool {
	return skip(s, 0, func(b byte) bool { return !class(b) }) < len(s)
}

// random reports whether s reads like drawn characters rather than like words.
func random(s string) bool {
	var changes, letters, vowels, length int
	for i := range len(s) {
		b := s[i]
		if !isAlnum(b) {
			continue
		}
		length++
		if isLetter(b) {
			letters++
			vowels += strings.Count("aeiou", string(b|0x20))
		}
		// A capital followed by lower case is how words start, so it does not count.
		if i > 0 && isAlnum(s[i-1]) && (isDigit(b) != isDigit(s[i-1]) || isUpper(b) && isLower(s[i-1])) {
			changes++
		}
	}
	return length >= 8 && (changes*100 >= length*28 || changes*10 >= length && vowels*100 < letters*27) ||
		length >= 16 && all(strings.ReplaceAll(s, "-", ""), isHex) && letters > 0 && letters < length
}

// generated reports whether s is long, random, and not a word joined to a hash.
func generated(s string) bool {
	const minLength = 16
	for part := range strings.FieldsFuncSeq(s, func(r rune) bool { return r == '-' || r == '/' || r == ':' }) {
		if len(part) >= 5 && all(part, isLower) && !all(part, isHex) {
			return false
		}
	}
	return len(s) >= minLength && random(s) && !strings.ContainsAny(s, " \t")
}

// passwordLike reports whether s is more than a word, a number or a file name.
func passwordLike(s string) bool {
	decorated := some(s, isDigit) || strings.ContainsAny(s, "!#%&*@^")
	return len(s) >= 6 && some(s, isLetter) && decorated && !strings.ContainsAny(s, " \t") || random(s)
}

// Words that stand where a secret could, and say something about it instead.
const statusWords = `true false yes no on off none null nil undefined empty unset set default auto optional required enabled
	disabled always never prompt ask hidden masked redacted omitted filtered sensitive string str int integer bool boolean bytes
	text any number varchar value expired invalid valid missing incorrect wrong correct unknown denied failed failure error ok
	success successfully changed unchanged updated reset accepted rejected provided supplied found needed mismatch revoked
	basic bearer digest oauth oauth2 jwt env stdin file files compat systemd md5 sha256 scram-sha-256 trust inherit include omit
	same-origin write read n/a todo tbd eof authentication authorization password token secret key type new await function lambda`

// Words that make a few words a sentence rather than a passphrase.
const proseWords = `the a an is are was were be been has have had not no must should cannot can't could will to for of with
	your you this that it or and in from if too please unable does do`

// harmless reports whether a value that stands in a secret's place is no secret:
// a reference, a placeholder, a setting or a path.
func harmless(value string) bool {
	value = strings.TrimSpace(value)
	lower := strings.ToLower(strings.TrimRight(value, ".,;:!?)"))
	switch {
	case len(value) < 3 || !some(value, isAlnum) && !some(value, func(b byte) bool { return b >= 0x80 }):
		return true
	case strings.HasPrefix(value, Mask[:len(Mask)-1]) && !some(value[len(Mask)-1:], isAlnum):
		return true
	case len(value) >= 10 && value[4] == '-' && value[7] == '-' && all(value[:4]+value[5:7]+value[8:10], isDigit): // a date
		return true
	case version(value) || strings.Trim(lower, "x*•.-_") == "" || all(value, isDigit) && len(value) < 4:
		return true
	}
	// "secret" and "password" are status words, and also the commonest passwords.
	status := cmdline.In(lower, statusWords) && lower != "secret" && lower != "password"
	return status || reference(value) || placeholder(value) || isPath(value)
}

// version recognises what follows a package with a name such as jsonwebtoken.
func version(value string) bool {
	parts := strings.SplitN(strings.TrimLeft(value, "^~<>=v"), ".", 3)
	return len(parts) == 3 && len(value) <= 20 && all(parts[0], isDigit) && all(parts[1], isDigit) && len(parts[0]+parts[1]) <= 6 && all(parts[2], isName) && isDigit(parts[2][0])
}

func reference(value string) bool {
	if value[0] == '$' {
		name := value[1:]
		rest := name[skip(name, 0, func(b byte) bool { return isAlnum(b) || b == '_' }):]
		variable := !isDigit(name[0]) && (rest == "" || strings.IndexByte(":/$.", rest[0]) >= 0)
		mixed := some(name, isUpper) && some(name, isLower) && some(name, isDigit)
		return name[0] == '{' || name[0] == '(' || variable && !mixed
	}
	for _, opening := range []string{"`", "{{", "#{", "%(", "%s", "<%", "op://", "ref+", "vault:", "arn:", "env:", "file:", "ENC[", "!vault", "!Ref", "!Sub", "!secret", "@/"} {
		if strings.HasPrefix(value, opening) {
			return true
		}
	}
	return false
}

func placeholder(value string) bool {
	for _, pair := range []string{"<>", "[]", "{}", "()", "%%"} {
		if value[0] == pair[0] && (value[len(value)-1] == pair[1] || pair != "%%" && !strings.Contains(value, pair[1:])) {
			return !passwordLike(value[1 : len(value)-1])
		}
	}
	if stem, cut := strings.CutSuffix(value, "..."); cut && len(stem) <= 8 && !isAlnum((" " + stem)[len(stem)]) { // sk-...
		return true
	}
	words := nameWords(value)
	if len(words) == 0 || some(value, isDigit) {
		return false
	}
	shouted := all(value, func(b byte) bool { return isUpper(b) || b == '_' }) && classify(value) != ordinary
	return shouted || strings.Contains(value, "****") || strings.Contains(strings.ToLower(value), "xxxxxx") ||
		len(words) > 1 && (words[0] == "your" || words[len(words)-1] == "here")
}

func isPath(value string) bool {
	for _, start := range []string{"./", "../", "~/", `C:\`} {
		if strings.HasPrefix(value, start) {
			return true
		}
	}
	// Base64 starts with a slash one time in 64.
	top, _, _ := strings.Cut(value[1:], "/")
	if value[0] == '/' && (all(top, isLower) && len(top) > 2 || !random(value) && !strings.ContainsAny(value, "+=!")) {
		return true
	}
	dot := strings.LastIndexByte(value, '.')
	return dot > 0 && cmdline.In(value[dot+1:], "txt json yaml yml pem key crt p12 pfx jks env conf cfg ini toml gpg asc pub sh py go js ts")
}

// sentence reports whether several words are prose.
func sentence(value string) bool {
	words := strings.Fields(strings.ToLower(value))
	for _, word := range words {
		if word = strings.Trim(word, ".,;:!?()'\""); cmdline.In(word, proseWords) || cmdline.In(word, statusWords) && word != "correct" {
			return len(words) > 1
		}
	}
	return false
}
