package vibe

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"possessed/internal/seeded"
	"possessed/vibe/internal/machine"
	"possessed/vibe/internal/sleeper"
)

func sample(t testing.TB) []byte {
	m, err := machine.Boot(nil, true)
	if err != nil {
		t.Fatal(err)
	}
	root := m.Root()
	if root.WriteFile("/tmp/\xff", []byte{0, 0xfe}) != nil || root.Link("/tmp/\xff", "/tmp/same") != nil || root.Unlink("/etc/hosts") != nil {
		t.Fatal("cannot set up")
	}
	data, err := json.Marshal(snapshot{header{snapshotFormat, snapshotVersion}, sleeper.State{Facts: m.Facts(), Files: m.Ledger.Record()}})
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestASnapshotIsRestoredExactly(t *testing.T) {
	state, _, err := decode("sample", sample(t))
	if err != nil {
		t.Fatal(err)
	}
	restored, err := machine.Restore(state.Facts, state.Files)
	if err != nil || !reflect.DeepEqual(restored.Ledger.Record(), state.Files) {
		t.Errorf("it differs: %v", err)
	}
}

func TestDamageIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\n,": "line 3", `{"facts": {"cpus": "4"}}`: `"cpus" cannot be a string`,
		`{"files": {"nodes": [{"data": "é"}]}}`: "base64", `{"facts": {"booted": "noon"}}`: "a time is not written like",
	} {
		if _, _, err := decode("sample", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

// checkWalkable holds that whatever is accepted is a tree that can be walked to its end.
func checkWalkable(t rapid.TB, data []byte) {
	state, _, err := decode("sample", data)
	if err != nil || state == nil {
		return
	}
	m, err := machine.Restore(state.Facts, state.Files)
	if err != nil {
		return
	}
	root, visited := m.Root(), 0
	var walk func(string)
	walk = func(dir string) {
		entries, _ := root.ReadDir(dir)
		for _, entry := range entries {
			if visited++; visited > len(data) {
				t.Fatal("there is a loop")
			}
			if entry.IsDir() {
				walk(dir + entry.Name() + "/")
			} else if info, err := root.Stat(dir + entry.Name()); err == nil && info.Mode().IsRegular() {
				_, _ = root.ReadFile(dir + entry.Name())
			}
		}
	}
	walk("/")
}

func TestADamagedSnapshotIsRefusedOrWalkable(t *testing.T) {
	whole := sample(t)
	seeded.Check(t, func(t *rapid.T) {
		data := []byte(string(whole))
		for _, at := range rapid.SliceOfN(rapid.IntRange(0, len(data)-1), 1, 200).Draw(t, "places") {
			if data[at] >= '0' && data[at] <= '9' && data[at-1] == ':' {
				data[at] = byte('1' + at%9)
			}
		}
		checkWalkable(t, data)
	})
}

func FuzzADamagedSnapshotIsRefusedOrWalkable(f *testing.F) {
	f.Add(sample(f))
	f.Add([]byte(`{"format": "vibesh-snapshot-1", "messages": [{"role": "user", "content": "ls"}, {"content": "{\"type\": \"chunk\"}"}]}`))
	f.Fuzz(func(t *testing.T, data []byte) { checkWalkable(t, data) })
}
