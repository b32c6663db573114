package vibe

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"possessed/internal/textfile"
	"possessed/vibe/internal/machine"
	"possessed/vibe/internal/sleeper"
)

const (
	snapshotFormat  = "possessed-dream"
	snapshotVersion = 1
	// maxSnapshot is above what the fullest ledger takes.
	maxSnapshot = 256 << 20
)

type header struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

type snapshot struct {
	header
	sleeper.State
}

// load returns a snapshot of ours, or else what one of vibeSH's has to give.
func load(path string) (*sleeper.State, *sleeper.Past, error) {
	text, err := textfile.Read(path, maxSnapshot)
	if err != nil {
		return nil, nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	return decode(path, []byte(text))
}

func decode(path string, data []byte) (*sleeper.State, *sleeper.Past, error) {
	var s snapshot
	switch err := json.Unmarshal(data, &s); {
	case s.Format == snapshotFormat && s.Version > snapshotVersion:
		return nil, nil, fmt.Errorf("%s has format %d, and this possessed knows only %d: upgrade possessed", path, s.Version, snapshotVersion)
	case err != nil:
		return nil, nil, damaged(path, err)
	case s.Format == vibeshFormat:
		past, err := fromVibeSH(data)
		if err != nil {
			return nil, nil, damaged(path, err)
		}
		return nil, past, nil
	case s.header != header{snapshotFormat, snapshotVersion}:
		return nil, nil, fmt.Errorf("%s is not a snapshot of a dream: name another file", path)
	}
	return &s.State, nil, nil
}

func damaged(path string, cause error) error {
	return fmt.Errorf("%s is not a whole snapshot (%w), and is left as it is: name another file", path, cause)
}

// mayOverwrite returns nil if there is nothing at path but a snapshot that we could have written.
func mayOverwrite(path string) error {
	if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || err == nil && info.Mode().IsRegular() && info.Size() == 0 {
		if _, err := os.Stat(filepath.Dir(path)); err != nil {
			return fmt.Errorf("cannot save to %s: make its folder first", path)
		}
		return nil
	}
	state, past, err := load(path)
	if err != nil {
		return err
	}
	if past != nil {
		return fmt.Errorf("%s is vibeSH's, which could not read ours: save to another file", path)
	}
	if _, err := machine.Restore(state.Facts, state.Files); err != nil {
		return damaged(path, err)
	}
	return nil
}

// save replaces the file in one step, so that a crash leaves the old snapshot or the new.
func save(path string, state *sleeper.State) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err == nil {
		defer func() { _ = os.Remove(file.Name()) }()
		err = errors.Join(json.NewEncoder(file).Encode(snapshot{header{snapshotFormat, snapshotVersion}, *state}), file.Sync(), file.Close())
	}
	if err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return fmt.Errorf("cannot save to %s: %w", path, err)
	}
	return nil
}
