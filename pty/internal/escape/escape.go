// Package escape finds one escape sequence quickly in output that is full of others.
package escape

import "bytes"

// Index is [bytes.Index] for an escape sequence. It looks for what follows the
// introducer, since every change of colour would stop a search for ESC itself.
func Index(p, sequence []byte) int {
	lead := 0
	for lead < len(sequence)-1 && (sequence[lead] == '\x1b' || sequence[lead] == '[') {
		lead++
	}
	for from := 0; from+len(sequence) <= len(p); from++ {
		skip := bytes.Index(p[from+lead:], sequence[lead:])
		if skip < 0 {
			break
		}
		if from += skip; bytes.HasPrefix(p[from:], sequence) {
			return from
		}
	}
	return -1
}
