package memory

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"possessed/internal/lock"
)

// version is the file's format, kept in SQLite's user_version.
const version = 1

const schema = `
CREATE TABLE memories (
	id       INTEGER PRIMARY KEY AUTOINCREMENT,
	at       INTEGER NOT NULL, -- Unix time in milliseconds
	kind     TEXT NOT NULL,
	detail   TEXT NOT NULL,
	command  TEXT NOT NULL,
	dir      TEXT NOT NULL,
	status   INTEGER NOT NULL,
	thwarted INTEGER NOT NULL,
	fix      TEXT NOT NULL,
	again    INTEGER NOT NULL,
	grave    INTEGER NOT NULL
) STRICT;
CREATE INDEX memories_by_time ON memories (at);
CREATE INDEX memories_by_kind ON memories (kind, at);
CREATE INDEX memories_by_detail ON memories (detail, at);
CREATE INDEX memories_by_error ON memories (kind, detail, at);
CREATE INDEX memories_by_dir ON memories (dir, at);
PRAGMA user_version = 1;`

const (
	// defaultWait applies when the context has no deadline.
	defaultWait = 10 * time.Second
	asideSuffix = ".damaged-"
)

var errUnwritten = errors.New("no schema yet")

// create makes the file before SQLite does, which gives its side files the same mode.
func (s *Store) create() error {
	dir := filepath.Dir(s.Path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	// Not opened if it exists: closing any descriptor drops the process's SQLite locks.
	file, err := os.OpenFile(s.Path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err == nil {
		err = file.Close()
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return errors.Join(os.Chmod(dir, 0o700), os.Chmod(s.Path, 0o600))
}

// use runs work on the open file, or not at all if there is none. Our own lock,
// beside SQLite's, means that no terminal has the file open while another
// sets it aside or wipes it.
func (s *Store) use(ctx context.Context, mode lock.Mode, work func(*sql.DB) error) error {
	if _, ok := ctx.Deadline(); !ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, defaultWait)
		defer cancel()
	}
	if _, err := os.Stat(s.Path); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	err := s.locked(ctx, mode, work)
	if mode == lock.Shared && (damaged(err) || errors.Is(err, errUnwritten)) {
		err = s.locked(ctx, lock.Exclusive, work)
	}
	if err != nil {
		return fmt.Errorf("memory %s: %w", s.Path, err)
	}
	return nil
}

func (s *Store) locked(ctx context.Context, mode lock.Mode, work func(*sql.DB) error) error {
	release, err := lock.Wait(ctx, s.Path+".lock", mode)
	if err != nil {
		return err
	}
	defer release()
	if err = s.open(ctx, mode, work); damaged(err) && mode == lock.Exclusive {
		if err = s.setAside(); err == nil {
			err = s.open(ctx, mode, work)
		}
	}
	return err
}

func (s *Store) open(ctx context.Context, mode lock.Mode, work func(*sql.DB) error) (err error) {
	deadline, _ := ctx.Deadline()
	options := url.Values{"mode": {"rw"}, "_txlock": {"immediate"}, "_pragma": {
		fmt.Sprintf("busy_timeout(%d)", max(0, time.Until(deadline).Milliseconds())),
		"secure_delete(on)", "temp_store(memory)",
	}}
	path, err := filepath.Abs(s.Path)
	if err != nil {
		return err
	}
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: options.Encode()}).String())
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	db.SetMaxOpenConns(1)

	var found int
	if err := db.QueryRowContext(ctx, "PRAGMA user_version").Scan(&found); err != nil {
		return err
	}
	if found > version {
		return fmt.Errorf("it has format %d, and this possessed knows only %d: upgrade possessed", found, version)
	}
	// Not before: this reads the schema, and a newer one that SQLite cannot parse would count as damage.
	if _, err := db.ExecContext(ctx, "PRAGMA synchronous = NORMAL"); err != nil {
		return err
	}
	switch {
	case found == version:
	case mode == lock.Shared:
		return errUnwritten
	default:
		if err := initialise(ctx, db); err != nil {
			return err
		}
	}
	return work(db)
}

func initialise(ctx context.Context, db *sql.DB) error {
	if _, err := db.ExecContext(ctx, "PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	return transact(ctx, db, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, schema)
		return err
	})
}

func transact(ctx context.Context, db *sql.DB, work func(*sql.Tx) error) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if err := work(tx); err != nil {
		_ = tx.Rollback()
		return err
	}
	return tx.Commit()
}

func damaged(err error) bool {
	failure, ok := errors.AsType[*sqlite.Error](err)
	return ok && (failure.Code()&0xff == codes.SQLITE_CORRUPT || failure.Code()&0xff == codes.SQLITE_NOTADB)
}

func (s *Store) setAside() error {
	aside := s.Path + asideSuffix + time.Now().Format("20060102-150405.000000")
	for _, suffix := range []string{"-wal", "-shm", ""} {
		if err := os.Rename(s.Path+suffix, aside+suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if s.SetAside != nil {
		s.SetAside(aside)
	}
	return s.create()
}

// Damaged returns the files that have been set aside. The store never deletes
// them, so they may hold text that has since been forgotten.
func (s *Store) Damaged() []string {
	dir, name := filepath.Split(s.Path)
	names, _ := fs.Glob(os.DirFS(filepath.Clean(dir)), name+asideSuffix+"*")
	for i := range names {
		names[i] = filepath.Join(dir, names[i])
	}
	return names
}
