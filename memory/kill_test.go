package memory

import (
	"bufio"
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"possessed/redact"
)

const (
	victimVariable = "POSSESSED_TEST_VICTIM"
	victimBatch    = 200
)

// writeUntilKilled prints an empty line at the start, and one for each batch that is stored.
func writeUntilKilled(t *testing.T, store *Store) {
	var r redact.Redactor
	batch := slices.Repeat([]Event{{At: time.Now(), Kind: "delete", Command: r.Text("rm lantern")}}, victimBatch)
	for {
		fmt.Println()
		if err := store.Add(t.Context(), batch...); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAWriterThatIsKilledLeavesTheStoreWhole(t *testing.T) {
	if path := os.Getenv(victimVariable); path != "" {
		writeUntilKilled(t, &Store{Path: path, Limit: 1e6})
	}
	store, stored := &Store{Path: filepath.Join(t.TempDir(), "memory.db")}, 0
	for round := range 24 {
		victim := exec.Command(os.Args[0], "-test.run", "^"+t.Name()+"$")
		victim.Env = append(os.Environ(), victimVariable+"="+store.Path)
		out, err := victim.StdoutPipe()
		if err != nil || victim.Start() != nil {
			t.Fatal("the writer did not start")
		}
		// The first rounds catch it making the file, and the later ones at all points of a write.
		lines, printed := bufio.NewScanner(out), 0
		for printed <= round/8 && lines.Scan() {
			printed++
		}
		time.Sleep(time.Duration(round%8) * time.Millisecond)
		_ = victim.Process.Kill()
		for lines.Scan() {
			printed++
		}
		if _ = victim.Wait(); victim.ProcessState.Exited() {
			t.Fatal("the writer failed")
		}

		found, err := store.Search(t.Context(), Query{})
		if promised := stored + (printed-1)*victimBatch; err != nil || len(found) != promised && len(found) != promised+victimBatch {
			t.Fatalf("round %d: %d memories (%v), and %d were reported stored", round, len(found), err, promised)
		}
		stored = len(found)
	}

	db, err := sql.Open("sqlite", store.Path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = db.Close() }()
	var verdict string
	if err := db.QueryRow("PRAGMA integrity_check").Scan(&verdict); err != nil || verdict != "ok" || len(store.Damaged()) > 0 {
		t.Errorf("SQLite says %q (%v); set aside: %v", verdict, err, store.Damaged())
	}
}
