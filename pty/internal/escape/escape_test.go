package escape

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

var sequences = []string{"\x1b[?", "\x1b[?2004", "\x1b]77;", "\x1b[", "\x1b", "?", ""}

func agrees(t *testing.T, p, sequence []byte) {
	t.Helper()
	if got, want := Index(p, sequence), bytes.Index(p, sequence); got != want {
		t.Fatalf("%q in %q: at %d, want %d", sequence, p, got, want)
	}
}

func TestIndexAgreesWithAPlainSearch(t *testing.T) {
	pieces := append([]string{"[", "]", "2004", "77;", "\x1b[32m", "x"}, sequences...)
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		var p []byte
		for range random.IntN(12) {
			p = append(p, pieces[random.IntN(len(pieces))]...)
		}
		for _, sequence := range sequences {
			agrees(t, p, []byte(sequence))
		}
	}
}
