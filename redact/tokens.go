package redact

import (
	"encoding/base64"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"possessed/internal/cmdline"
)

// A vendor is a family of tokens that announce themselves.
type vendor struct {
	prefixes string
	least    int    // characters after the prefix
	extra    string // allowed beside letters and digits
}

// The prefixes are those that the vendors document for their credentials.
var vendors = []vendor{
	{"ghp_ gho_ ghu_ ghs_ ghr_ npm_", 36, ""},
	{"hf_ api_org_ r8_ gsk_ pplx- xai- fw_ lin_api_ lin_oauth_ ntn_ secret_ rnd_ nfp_ sbp_ napi_ hex_", 28, ""},
	{"dop_v1_ doo_v1_ dor_v1_ shpat_ shpss_ shpca_ shppa_ rubygems_ dapi pul- key- sk_ sntryu_ bkua_ sqp_ squ_ sqa_ cio", 30, ""},
	{"sk_live_ sk_test_ rk_live_ rk_test_ sk_prod_", 10, ""},
	{"github_pat_ dckr_pat_ dckr_oat_ sb_secret_ pscale_pw_ pscale_tkn_ pscale_oauth_ glsa_ lsv2_ figd_ nvapi- tvly- pcsk_ phx_ sgp_ CCIPAT_ CFPAT- HRKU-", 20, "_-"},
	{"glpat- gldt- glrt- glptt- glcbt- gloas- glft- glsoat- glagent- GR1348941", 20, "_-."},
	{"xoxb- xoxp- xoxa- xoxr- xoxs- xoxc- xoxe- xoxe.xoxp- xoxe.xoxb- xapp- tskey- xkeysib- xsmtpsib- PMAK- NRAK- NRII- sq0atp- sq0csp- GOCSPX-", 20, "_-"},
	{"sk-ant- sk-proj- sk-svcacct- sk-admin- sk-or- pypi- AIza 1//0", 30, "_-"},
	{"sk-", 20, ""},
	{"SG. ya29. hvs. hvb. hvr. dp.pt. dp.st. dp.ct. dp.sa. dt0c01. sk.eyJ sl.u. v1.0-", 24, "_-."},
	{"whsec_ glc_ sntrys_ ops_eyJ fo1_ fm1_ fm2_ ATATT3 ATCTT3 ATBB AKCp cmVmdGtu EAAA EAAC EAAG", 28, "_-+/="},
	{"waka_ pat-na1- pat-eu1-", 36, "-"},
	{"eyJhIjoi ABSK", 100, "+/="},
	{"APA91b", 100, "_-"},
	{"AGE-SECRET-KEY-1 nsec1", 58, ""},
	{"AKIA ASIA ABIA ACCA LTAI", 16, ""},
}

type prefixed struct {
	prefix string
	vendor
}

var byFirstByte = sync.OnceValue(func() *[256][]prefixed {
	var table [256][]prefixed
	for _, v := range vendors {
		for prefix := range strings.FieldsSeq(v.prefixes) {
			table[prefix[0]] = append(table[prefix[0]], prefixed{prefix, v})
		}
	}
	return &table
})

// maxToken bounds how far a token is followed.
const maxToken = 8 << 10

// findTokens finds secrets by their shape alone, also where a line break has cut one.
func findTokens(s *scan) {
	s.spans = append(s.spans, tokens(s.text)...)
	if breaks := wraps(s); len(breaks) > 0 {
		joined := leaveOut(s.text, breaks)
		for _, found := range tokens(joined.text) {
			s.spans = append(s.spans, joined.source(found))
		}
	}
	for i, line := range s.lines {
		if lone(s.line(i)) && !encodedLine(s.line(i-1)) && !encodedLine(s.line(i+1)) && !strings.Contains(strings.ToLower(s.line(i-1)), "public") {
			s.add(line.start, line.end)
		}
	}
}

func tokens(text string) []span {
	var found []span
	for i := 0; i < len(text); {
		if !isAlnum(text[i]) {
			i++
			continue
		}
		rest := text[i:min(len(text), i+maxToken)]
		n := vendorToken(rest)
		if n == 0 && (i == 0 || !isWord(text[i-1])) {
			n = max(signedToken(rest), botToken(rest), markedToken(rest), encodedKey(rest))
			if i == 0 || text[i-1] != '/' { // names in paths end in serial numbers
				n = max(n, labelledToken(rest))
			}
		}
		// A prefix can turn up by chance after a slash or a plus in a hash.
		if n > 0 && !insideBase64(text, i) {
			found = append(found, span{i, i + n})
			i += n
			continue
		}
		// In "\nghp_…" and "%3Dghp_…" the token starts in the middle of a word.
		switch {
		case i > 0 && text[i-1] == '\\':
			i++
		case i > 0 && text[i-1] == '%' && len(rest) > 2 && all(rest[:2], isHex):
			i += 2
		default:
			i = skip(text, i, isAlnum)
		}
	}
	return found
}

func insideBase64(text string, i int) bool {
	if i == 0 || text[i-1] != '+' && text[i-1] != '/' {
		return false
	}
	near := text[max(0, i-64):i]
	start := skipBack(near, len(near), isBase64)
	labelled := strings.HasSuffix(near[:start], "h1:") || strings.HasSuffix(near[:start], "sha512-") || strings.HasSuffix(near[:start], "SHA256:")
	word := text[i:skip(text, i, isAlnum)]
	return labelled || len(word) > 12 && (random(near[start:]) || start == 0 && !strings.Contains(near, "."))
}

func vendorToken(s string) int {
	longest := 0
	for _, v := range byFirstByte()[s[0]] {
		if !strings.HasPrefix(s, v.prefix) {
			continue
		}
		end := skip(s, len(v.prefix), func(b byte) bool { return isAlnum(b) || strings.IndexByte(v.extra, b) >= 0 })
		body := strings.TrimRight(s[len(v.prefix):end], ".")
		if len(body) >= v.least && drawn(v.prefix, body) {
			longest = max(longest, len(v.prefix)+len(body))
		}
	}
	return longest
}

// drawn tells a token from a name that happens to start like one, such as pypi-publish-workflow.
func drawn(prefix, body string) bool {
	if all(prefix, isUpper) && len(body) <= 20 {
		return prefix == "LTAI" || len(body) == 16 && !some(body, isLower) && (prefix == "AKIA" || some(body, isDigit) || random(strings.ToLower(body)+"0a0"))
	}
	if cmdline.In(prefix, "key- cio dapi secret_ hex_ EAAA EAAC EAAG ATBB AKCp v1.0-") {
		return random(body) && (prefix != "key-" || len(body) == 32) && (prefix[0] != 'E' || len(body) >= 60 && all(body, isWord))
	}
	longest := 0
	for part := range strings.FieldsFuncSeq(body, func(r rune) bool { return r == '-' || r == '_' || r == '.' }) {
		longest = max(longest, len(part))
	}
	return random(body) || longest >= 20 && strings.Trim(body, "xX") != "" || some(body, isUpper) && some(body, isLower) && some(body, isDigit)
}

// signedToken matches a JWT, and random parts joined by dots, as Discord's and Airtable's are.
func signedToken(s string) int {
	head := skip(s, 0, isWord)
	if head < 12 || head == len(s) || s[head] != '.' {
		return 0
	}
	token := strings.TrimRight(s[:skip(s, 0, isName)], ".")
	parts := strings.Split(token, ".")
	jwt := strings.HasPrefix(s, "eyJ") && len(token) > 40
	mixed := func(part string) bool { return len(part) >= 22 && random(part) && some(part, isUpper) }
	idAndSecret := len(parts) == 2 && some(parts[0], isUpper) && all(parts[0], isAlnum) && len(parts[1]) >= 40 && generated(parts[1])
	if jwt || idAndSecret || len(parts) == 3 && (mixed(parts[0]) && mixed(parts[2]) || parts[1] == "atlasv1") {
		return len(token)
	}
	return 0
}

// botToken matches Telegram's, which in a URL follow the word "bot".
func botToken(s string) int {
	start := len(s) - len(strings.TrimPrefix(s, "bot"))
	digits := skip(s, start, isDigit)
	if digits-start < 8 || !strings.HasPrefix(s[digits:], ":AA") {
		return 0
	}
	if end := skip(s, digits+1, isWord); end-digits > 32 {
		return end
	}
	return 0
}

// markedToken matches those whose mark is not at the start: Microsoft Entra's and Mailchimp's.
func markedToken(s string) int {
	if len(s) >= 37 && isDigit(s[3]) && s[4:6] == "Q~" {
		if end := skip(s, 0, func(b byte) bool { return isName(b) || b == '~' }); end >= 37 {
			return end
		}
	}
	if len(s) >= 36 && s[32:35] == "-us" && isDigit(s[35]) && all(s[:32], isHex) {
		return skip(s, 35, isDigit)
	}
	return 0
}

// encodedKey matches a private key's whole file in base64.
func encodedKey(s string) int {
	if !strings.HasPrefix(s, "LS0tLS1CRUdJTi") {
		return 0
	}
	end := skip(s, 0, isBase64)
	if !isPrivateMarker(strings.TrimLeft(string(decode(s[:min(end, 64)])), "-")) {
		return 0
	}
	return end
}

const (
	tokenLabels = "sk rk ak pat key apikey api tok token secret sec live prod auth oauth access priv private pwd"
	// Prefixes of the ids that hosted services print.
	idLabels = `req request msg cus ch pi pm in sub evt acct price prod prj dpl team org user usr run job call toolu file resp chatcmpl
		cmpl asst thread txn id pk pub public trace span sha sha1 sha256 sha384 sha512 md5 cs tmp temp build cache test fp batch`
)

// labelledToken matches the shape that most vendors share, for those not in the
// table: a short lower-case label or two, then a long random string.
func labelledToken(s string) int {
	end := skip(s, 0, isWord)
	if end < 20 || end < len(s)-1 && (s[end] == '.' || s[end] == '/' || s[end] == '+') && isAlnum(s[end+1]) {
		return 0
	}
	var labels []string
	body := s[:end]
	for len(labels) < 3 {
		cut := strings.IndexAny(body, "_-")
		if cut < 2 || cut > 10 || !isLetter(body[0]) || some(body[:cut], isUpper) && some(body[:cut], isLower) {
			break
		}
		labels, body = append(labels, strings.ToLower(body[:cut])), body[cut+1:]
	}
	if len(labels) == 0 || !generated(body) || cmdline.In(labels[0], idLabels) && labels[0] != "prod" {
		return 0
	}
	named := slices.ContainsFunc(labels, func(label string) bool { return cmdline.In(label, tokenLabels) })
	mixed := some(body, isUpper) && some(body, isLower)
	if named && len(body) >= 20 && (mixed || s[len(labels[0])] == '_') || mixed && len(body) >= 30 {
		return end
	}
	return 0
}

// lone reports whether a line is one random word with no label, as cat token.txt prints.
func lone(line string) bool {
	if len(line) < 32 || len(line) > 128 || strings.HasPrefix(line, "Qm") || !some(line, isUpper) || !some(line, isLower) {
		return false
	}
	awsSecret := len(line) == 40 && all(line, isBase64) && !strings.Contains(line, "=")
	return (all(line, isAlnum) || awsSecret) && some(line, isDigit) && generated(line) && !encodesText(line)
}

func encodedLine(line string) bool {
	return len(line) >= 60 && all(line, isBase64) || strings.HasPrefix(line, "-----")
}

func decode(encoded string) []byte {
	encoded = strings.TrimRight(encoded, "=")
	decoded, _ := base64.RawStdEncoding.DecodeString(encoded[:len(encoded)/4*4])
	return decoded
}

func encodesText(encoded string) bool {
	decoded := decode(encoded)
	return len(decoded) > 0 && utf8.Valid(decoded[:len(decoded)*3/4]) && !slices.ContainsFunc(decoded, func(b byte) bool { return b < '\t' })
}

// wraps returns the line breaks that seem to cut a token in two.
func wraps(s *scan) []span {
	const minLine = 16
	var breaks []span
	for i := 1; i < len(s.lines); i++ {
		above, below := s.line(i-1), s.line(i)
		head := above[skipBack(above, len(above), isName):]
		end := skip(below, 0, isName)
		rest := strings.TrimRight(below[:end], ".")
		if len(above) < minLine || head == "" || rest == "" || len(rest) > len(above) || !isAlnum(head[0]) {
			continue
		}
		if end < len(below) && strings.IndexByte("=:/(", below[end]) >= 0 && (!generated(rest) || !some(rest, isLower)) || vendorToken(rest) > 0 {
			continue
		}
		wordy := all(rest[1:], isLower) || all(rest, isUpper) || all(rest, isDigit) || len(rest) >= 8 && !random(rest)
		unfinished := vendorToken(head) == 0 && vendorToken(head+rest) > 0
		// A hash on the next line is no continuation of a token in mixed case.
		hash := len(rest) >= 7 && all(rest, isHex) && !all(head[max(0, len(head)-5):], isHex)
		if unfinished || !wordy && !hash && (len(rest) >= 8 || some(rest, isDigit) && some(rest, isUpper) || some(rest[1:], isUpper)) {
			breaks = append(breaks, span{s.lines[i-1].end, s.lines[i].start})
		}
	}
	return breaks
}
