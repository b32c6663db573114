package redact

import (
	"slices"
	"strings"

	"possessed/internal/cmdline"
)

// A secrecy is how strongly a name says that its value is secret.
type secrecy int

const (
	ordinary secrecy = iota
	faint            // only a long random value is: KEY, session
	likely           // anything that looks like a password is: auth, TOKEN_PROD
	certain          // any value is: DB_PASSWORD, api_key
)

// holds reports whether value is a secret under a name of this secrecy.
func (s secrecy) holds(value string) bool {
	if s == ordinary || harmless(value) {
		return false
	}
	return s == certain || s == likely && passwordLike(value) || generated(value)
}

const (
	// Endings of a word, as in PGPASSWORD.
	secretEndings = `password passwd passphrase passcode secret token apikey secretkey accesskey privatekey authkey appkey masterkey
		mnemonic storepass keypass requirepass masterauth passwort contrasena`
	secretWords = `pwd pw psk pat totp authorization cookie`
	likelyWords = `pass auth credential credentials creds cred secrets passwords bearer jwt otp pin salt pepper sas hmac community`
	faintWords  = `key keys tokens session sessionid sessid jsessionid phpsessid sid signature sig seed license dsn webhook code login encrypt`
	// What makes a key a secret one.
	secretKeys = `api secret private priv access auth encryption encrypt decryption crypt master license licence app application client
		account shared preshared session subscription admin service deploy write ingest integration consumer hmac jwt aes unseal
		recovery activation server webhook functions`
	// What makes a key, token or code an ordinary one.
	ordinaryKinds = `public pub publishable foreign sort cache partition idempotency host gpg pgp ssh hot s3 object routing row group lookup
		recv receive send delete list sign local default page next continuation sync eos bos pad unk sep cls mask start end stop max min num per last first unexpected cancel cancellation
		exit status error country zip source color socket`
	// Last words that make a name be about a secret.
	aboutWords = `file path dir name names length len size type url uri endpoint id ids ttl expiry expires expiration timeout lifetime
		count limit policy stdin fd env command cmd helper provider method mode enabled required prompt header field ref arn version sock
		socket algorithm format age at on days user username host port issuer audience prefix store manager source location authentication
		reset changed used set date time created updated fingerprint digest checksum label hint regex pattern scope scopes usage`
	// First words that make a name a switch.
	switchWords = `no ask with without show print prompt skip use using reset generate disable enable allow has is need needs permit
		hide save forgot change rotate get check verify validate existing`
	// Variables by which terminals and prompts tell their windows apart.
	terminalIDs = `TERM_SESSION_ID ITERM_SESSION_ID WT_SESSION STARSHIP_SESSION_KEY ATUIN_SESSION SHELL_SESSION_ID POSH_SESSION_ID`
	// Last words that say only how a secret is written.
	formWords = `value val b64 base64 hex plain plaintext raw data string str base hash hashed encrypted confirmation`
)

// classify says how secret a variable, key, header or flag is by its name.
func classify(name string) secrecy {
	if len(name) > 128 || cmdline.In(name, terminalIDs) {
		return ordinary
	}
	words := nameWords(name)
	for len(words) > 1 && cmdline.In(words[len(words)-1], formWords) {
		words = words[:len(words)-1]
	}
	if len(words) == 0 || len(words) > 1 && cmdline.In(words[0], switchWords) {
		return ordinary
	}
	last, before := words[len(words)-1], ""
	if len(words) > 1 {
		before = words[len(words)-2]
	}
	switch {
	case last == "content" && before == "key", last == "auth" && before == "rediscli": // the first is a wireless network's, as netsh prints it
		return certain
	case last == "id" && (before == "secret" || before == "session"):
		return faint
	case cmdline.In(last, aboutWords) || cmdline.In(before, ordinaryKinds) && cmdline.In(last, "key keys token tokens code"):
		return ordinary
	case secretWord(last), last == "key" && cmdline.In(before, secretKeys), last == "pass" && before != "",
		last == "phrase" && cmdline.In(before, "seed recovery pass secret"):
		return certain
	case cmdline.In(last, likelyWords) || slices.ContainsFunc(words, secretWord):
		return likely
	case last == "code" && !cmdline.In(before, "auth authorization access device"):
		return ordinary
	case cmdline.In(last, faintWords) || slices.Contains(words, "key") && !slices.Contains(words, "public") || words[0] == "op" && slices.Contains(words, "session"):
		return faint
	}
	return ordinary
}

func secretWord(word string) bool {
	if word == "nopasswd" {
		return false
	}
	for ending := range strings.FieldsSeq(secretEndings) {
		if strings.HasSuffix(word, ending) {
			return true
		}
	}
	for _, ending := range [...]string{"pass", "pwd", "pw"} {
		if stem, glued := strings.CutSuffix(word, ending); glued && cmdline.In(stem, "db pg root admin user smtp mail ftp ssh mysql sql bind ldap proxy redis vnc wifi my") {
			return true
		}
	}
	return cmdline.In(word, secretWords)
}

// nameWords splits snake_case, kebab-case, dotted and camelCase names into lower-case words.
func nameWords(name string) []string {
	var words []string
	for i := 0; i < len(name); {
		if !isLetter(name[i]) {
			i++
			continue
		}
		end := skip(name, i, isUpper)
		if end-i > 1 && end < len(name) && isLower(name[end]) {
			end-- // APIKey
		} else {
			end = skip(name, end, isLower)
		}
		word := strings.ToLower(name[i:end])
		if numbered := skip(name, end, isDigit); cmdline.In(word+name[end:numbered], "b64 base64 s3") {
			word += name[end:numbered]
		}
		words, i = append(words, word), end
	}
	return words
}
