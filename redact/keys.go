package redact

import (
	"bytes"
	"strings"
)

// Widths at which PEM, OpenSSH and base64(1) wrap.
func fullWidth(n int) bool { return n == 64 || n == 70 || n == 76 }

// findKeys finds private keys: between their marker lines, with either line cut
// off or both, behind the prefixes of grep and diff, and on one line in JSON.
func findKeys(s *scan) {
	for i := 0; i < len(s.lines); i++ {
		line := s.line(i)
		switch begin := strings.Index(line, "BEGIN "); {
		case begin > 0 && strings.HasSuffix(strings.TrimSpace(line[:begin]), "----"):
			private := isPrivateMarker(line[begin:])
			if private {
				inlineKey(s, i, begin)
			}
			if !strings.Contains(line[begin:], "END ") {
				i = keyBody(s, i+1, private) - 1
			}
		case strings.Contains(line, "Private-Lines: "): // PuTTY
			i = keyBody(s, i+1, true) - 1
		default:
			i = max(i, unmarkedKey(s, i)-1)
		}
	}
}

func isPrivateMarker(marker string) bool {
	label, _, _ := strings.Cut(marker, "--")
	return strings.Contains(label, "PRIVATE") || strings.Contains(label, "SECRET") || strings.Contains(label, "Static key")
}

// inlineKey masks a body that follows its marker on the same line.
func inlineKey(s *scan, i, begin int) {
	line := s.line(i)
	start := skip(line, skip(line, begin, func(b byte) bool { return b != '-' }), func(b byte) bool { return b == '-' })
	end := skip(line, start, func(b byte) bool { return isBase64(b) || b == '\\' || b == ' ' })
	if len(strings.TrimSpace(line[start:end])) >= 16 && random(line[start:end]) {
		s.add(s.lines[i].start+start, s.lines[i].start+end)
	}
}

// encodedEnd returns the base64 at the end of line i, apart from any closing quote.
func encodedEnd(s *scan, i int) span {
	if i >= len(s.lines) {
		return span{}
	}
	line := strings.TrimRight(s.line(i), " \t\"',;+$\\")
	line = strings.TrimSuffix(strings.TrimSuffix(line, `\n`), "^M")
	end := len(line) + len(s.line(i)[len(line):]) - len(strings.TrimLeft(s.line(i)[len(line):], "+"))
	start := skipBack(line, len(line), isBase64)
	if line[start:] != "" && line[start] == '+' && (fullWidth(end-start-1) || start == 0 && strings.HasPrefix(s.line(i-1), "+") && strings.HasPrefix(s.line(i+1), "+")) {
		start++ // a diff's
	}
	return span{s.lines[i].start + start, s.lines[i].start + end}
}

// keyBody masks the body that starts at line from, if it is private, and returns the line after it.
func keyBody(s *scan, from int, private bool) int {
	const minFull = 16
	short, i := 0, from
	for ; i < len(s.lines); i++ {
		line, body := s.line(i), encodedEnd(s, i)
		if strings.Contains(line, "----") {
			break
		}
		header := i-from < 6 && (strings.Contains(line, ": ") && body.end-body.start < 40 || body.start == body.end)
		if header && (i == from || encodedEnd(s, i-1).end-encodedEnd(s, i-1).start < 40) {
			continue // Proc-Type, Version, and the blank line after them
		}
		// A short line ends the body; only PGP's checksum may follow it.
		if body.end-body.start < minFull {
			closed := strings.Contains(s.line(i+1), "----") || strings.Contains(s.line(i+2), "----")
			if short++; !closed && (short > 1 || !strings.HasSuffix(line, "=")) {
				break
			}
		}
		if private {
			s.add(body.start, body.end)
		}
	}
	return i
}

// unmarkedKey handles base64 lines that no BEGIN line announced, and returns the line after them.
func unmarkedKey(s *scan, from int) int {
	var body []span
	for i := from; ; i++ {
		found := encodedEnd(s, i)
		text := s.text[found.start:found.end]
		if !fullWidth(len(text)) || all(text, isHex) || !some(text, isUpper) {
			break
		}
		body = append(body, found)
	}
	end := from + len(body)
	full := len(body)
	if last := encodedEnd(s, end); !strings.Contains(s.line(end), "----") && last.start < last.end {
		text := s.text[last.start:last.end]
		if strings.Contains(s.line(end+1), "----END") || full > 0 && len(text)%4 == 0 && (random(text) || strings.HasSuffix(text, "=") || len(text) >= 16 && last.start == s.lines[end].start) {
			body, end = append(body, last), end+1
		}
	}
	if strings.HasPrefix(s.line(end), "=") && len(s.line(end)) == 5 {
		end++ // PGP's checksum
	}
	var private bool
	if _, marker, closed := strings.Cut(s.line(end), "----END "); closed {
		private = isPrivateMarker(marker)
	} else if full > 0 {
		private = keyLike(s.text[body[0].start:body[0].end], full)
	}
	if private {
		s.spans = append(s.spans, body...)
	}
	return end
}

// keyLike judges a body with neither marker by its first line. The middle of
// a key cannot be told from other random bytes, so those are masked too.
func keyLike(first string, lines int) bool {
	decoded := decode(first)
	for _, start := range []string{"openssh-key-v1", "-----BEGIN"} {
		if bytes.HasPrefix(decoded, []byte(start)) {
			return start != "-----BEGIN" || isPrivateMarker(string(decoded[len(start):]))
		}
	}
	for _, magic := range []string{"\x89PNG", "\xff\xd8\xff", "GIF8", "%PDF", "PK\x03\x04", "\x1f\x8b", "\x7fELF"} {
		if bytes.HasPrefix(decoded, []byte(magic)) {
			return false
		}
	}
	// In DER a private key opens with its version number, and a certificate with another sequence.
	if len(decoded) > 6 && decoded[0] == 0x30 {
		if bytes.Contains(decoded[:7], []byte{2, 1, 0}) || bytes.Contains(decoded[:7], []byte{2, 1, 1}) {
			return true
		}
		if decoded[1] == 0x82 && decoded[4] == 0x30 {
			return false
		}
	}
	return lines >= 2 && !encodesText(first)
}
