package memory

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"possessed/redact"
)

var night = time.Date(2026, 3, 3, 3, 0, 0, 0, time.UTC)

func newStore(t *testing.T) *Store {
	return &Store{Path: filepath.Join(t.TempDir(), "odd ?#% name", "memory.db"), Limit: 1000}
}

func event(minute int, kind, detail string) Event {
	var r redact.Redactor
	return Event{At: night.Add(time.Duration(minute) * time.Minute), Kind: kind, Detail: r.Text(detail), Command: r.Text("run " + detail), Dir: r.Text("/srv")}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func details(t *testing.T, s *Store, q Query) string {
	t.Helper()
	found, err := s.Search(t.Context(), q)
	must(t, err)
	var names []string
	for _, m := range found {
		names = append(names, m.Detail)
	}
	return strings.Join(names, " ")
}

func TestSearch(t *testing.T) {
	s := newStore(t)
	must(t, s.Add(t.Context(), event(1, "delete", "Lantern"), event(3, Visit, "hall"), event(2, "sudo", "100%_'x")))
	for want, q := range map[string]Query{
		"hall 100%_'x Lantern": {},
		"hall":                 {Limit: 1},
		"Lantern":              {Words: []string{"lant", "DELETE"}},
		"100%_'x":              {Words: []string{"%_'"}},
		"100%_'x Lantern":      {NotKinds: []string{Visit}, Dir: "/srv"},
		"":                     {Kind: "sudo", Before: night.Add(2 * time.Minute)},
	} {
		if got := details(t, s, q); got != want {
			t.Errorf("%+v: got %q, want %q", q, got, want)
		}
	}
	for path, want := range map[string]os.FileMode{s.Path: 0o600, filepath.Dir(s.Path): 0o700} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s: %v, %v", path, info.Mode(), err)
		}
	}
}

func TestSizeIsBounded(t *testing.T) {
	s := newStore(t)
	s.Limit = 3
	for i := range 40 {
		must(t, s.Add(t.Context(), event(i, "delete", strings.Repeat("é ", 5000))))
	}
	must(t, s.Add(t.Context(), event(50, "delete", "a"), event(51, "delete", "b"), event(52, "delete", "c")))
	info, err := os.Stat(s.Path)
	must(t, err)
	if got := details(t, s, Query{}); got != "c b a" || info.Size() > 64<<10 {
		t.Errorf("kept %q in %d bytes", got, info.Size())
	}
}

func TestForgottenTextIsGoneFromTheFiles(t *testing.T) {
	s := newStore(t)
	for i := range 30 {
		var events []Event
		for j := range 10 {
			events = append(events, event(i, "delete", fmt.Sprint("keep", j, i)), event(i, "delete", fmt.Sprint("lantern", j, i)))
		}
		must(t, s.Add(t.Context(), events...))
	}
	// Another program with the file open keeps the write-ahead log from being removed.
	other, err := sql.Open("sqlite", "file:"+strings.NewReplacer("%", "%25", "?", "%3f", "#", "%23").Replace(s.Path))
	must(t, err)
	defer func() { _ = other.Close() }()
	_, err = other.Exec("UPDATE memories SET status = 1")
	must(t, err)

	if n, err := s.Forget(t.Context(), Query{Words: []string{"lantern"}}); n != 300 || err != nil {
		t.Fatalf("forgot %d: %v", n, err)
	}
	entries, err := os.ReadDir(filepath.Dir(s.Path))
	must(t, err)
	for _, entry := range entries {
		if data, _ := os.ReadFile(filepath.Join(filepath.Dir(s.Path), entry.Name())); bytes.Contains(data, []byte("lantern")) {
			t.Errorf("it is still in %s", entry.Name())
		}
	}
	if kept := strings.Count(details(t, s, Query{}), "keep"); kept != 300 {
		t.Errorf("kept %d", kept)
	}
}

func TestManyWritersMeetADamagedFileAndLoseNothing(t *testing.T) {
	s := newStore(t)
	must(t, s.create())
	must(t, os.WriteFile(s.Path, bytes.Repeat([]byte("junk"), 2000), 0o600))
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	var writers sync.WaitGroup
	for range 20 {
		writers.Go(func() {
			for i := range 5 {
				if err := (&Store{Path: s.Path, Limit: 1000}).Add(ctx, event(i, "delete", "x")); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	if n := strings.Count(details(t, s, Query{}), "x"); n != 100 || len(s.Damaged()) != 1 {
		t.Errorf("kept %d, and set aside %v", n, s.Damaged())
	}
}

func TestDamageBehindAGoodHeaderIsSetAsideToo(t *testing.T) {
	s := newStore(t)
	must(t, s.Add(t.Context(), event(0, "delete", "lantern")))
	data, err := os.ReadFile(s.Path)
	must(t, err)
	copy(data[8192:], bytes.Repeat([]byte{0xff}, len(data)))
	must(t, os.WriteFile(s.Path, data, 0o600))
	var aside string
	s.SetAside = func(path string) { aside = path }
	if got := details(t, s, Query{}); got != "" {
		t.Errorf("got %q", got)
	}
	if kept, _ := os.ReadFile(aside); !bytes.Equal(kept, data) {
		t.Errorf("%q does not hold the damaged file", aside)
	}
}

func TestANewerFormatIsLeftAlone(t *testing.T) {
	s := &Store{Path: filepath.Join(t.TempDir(), "memory.db"), Limit: 10}
	db, err := sql.Open("sqlite", s.Path)
	must(t, err)
	_, err = db.Exec("PRAGMA user_version = 2")
	must(t, err)
	must(t, db.Close())
	before, _ := os.ReadFile(s.Path)
	err = s.Add(t.Context(), event(0, "delete", "x"))
	if after, _ := os.ReadFile(s.Path); err == nil || !strings.Contains(err.Error(), "upgrade possessed") || !bytes.Equal(before, after) {
		t.Errorf("got %v; unchanged: %v", err, bytes.Equal(before, after))
	}
}
