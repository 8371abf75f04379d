// Package store keeps each bearing's state, its history and the MQTT outbox in
// one SQLite file. A snapshot changes all three in one transaction.
package store

import (
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	_ "github.com/mattn/go-sqlite3" // the driver
)

// FileName is the database's name in the state folder.
const FileName = "edged.db"

// Store is safe for concurrent use.
type Store struct {
	// Stream names this store's run of sequence numbers.
	Stream string

	db   *sql.DB
	lock *os.File
	name string
}

// Open opens or creates the store in dir, for this process alone. With an empty
// dir it lives in memory. origin names the signal that the store belongs to.
func Open(dir, origin string) (*Store, error) {
	s := &Store{name: "the store in memory"}
	if err := s.open(dir, origin); err != nil {
		return nil, errors.Join(s.fail(err), s.Close())
	}
	return s, nil
}

func (s *Store) open(dir, origin string) (err error) {
	source := ":memory:"
	if dir != "" {
		if dir, err = filepath.Abs(dir); err != nil {
			return err
		}
		s.name = filepath.Join(dir, FileName)
		if err := s.lockFolder(dir); err != nil {
			return err
		}
		// FULL syncs each commit, so that nothing published is lost to a power cut.
		source = (&url.URL{Scheme: "file", Path: s.name, RawQuery: "_journal_mode=WAL&_synchronous=FULL&_txlock=immediate"}).String()
	}
	if s.db, err = sql.Open("sqlite3", source); err != nil {
		return err
	}
	// A second connection to ":memory:" would be a second, empty database.
	s.db.SetMaxOpenConns(1)
	return s.transact(func(tx *sql.Tx) error {
		if err := migrate(tx); err != nil {
			return err
		}
		return s.claim(tx, origin)
	})
}

func (s *Store) lockFolder(dir string) (err error) {
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return err
	}
	if s.lock, err = os.Open(dir); err != nil {
		return err
	}
	err = syscall.Flock(int(s.lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return errors.New("another edged is using it: stop that one, or use another state folder")
	}
	return err
}

func (s *Store) claim(tx *sql.Tx, origin string) error {
	_, err := tx.Exec(`INSERT OR IGNORE INTO store (id, stream, origin, snapshots) VALUES (1, ?, ?, 0)`,
		strings.ToLower(rand.Text()[:12]), origin)
	if err != nil {
		return err
	}
	var stored string
	if err := tx.QueryRow(`SELECT stream, origin FROM store`).Scan(&s.Stream, &stored); err != nil {
		return err
	}
	if stored != origin {
		return fmt.Errorf("it holds the history of %s, not of %s: use another state folder", stored, origin)
	}
	return nil
}

// Close releases the store.
func (s *Store) Close() (err error) {
	if s.db != nil {
		err = s.db.Close()
	}
	if s.lock != nil {
		err = errors.Join(err, s.lock.Close())
	}
	return err
}

func (s *Store) transact(work func(*sql.Tx) error) error {
	tx, err := s.db.Begin()
	if err != nil {
		return err
	}
	if err := work(tx); err != nil {
		_ = tx.Rollback() // SQLite has often rolled back already
		return err
	}
	return tx.Commit()
}

// fail names the store in a non-nil error.
func (s *Store) fail(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", s.name, err)
}

// collect returns what scan makes of each row of a query.
func collect[T any](s *Store, scan func(*sql.Rows, *T) error, query string, args ...any) ([]T, error) {
	rows, err := s.db.Query(query, args...)
	if err != nil {
		return nil, s.fail(err)
	}
	defer rows.Close()
	var items []T
	for rows.Next() {
		var item T
		if err := scan(rows, &item); err != nil {
			return nil, s.fail(err)
		}
		items = append(items, item)
	}
	return items, s.fail(rows.Err())
}
