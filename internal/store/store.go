// Package store keeps each bearing's state, its history and the MQTT outbox in
// one SQLite file. A snapshot changes all three in one transaction.
package store

import (
	"cmp"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// FileName is the database's name in the state folder.
const FileName = "edged.db"

// Opts sets up a Store. The zero value is one in memory, without limits.
type Opts struct {
	// Dir is the state folder, or "" to keep all in memory.
	Dir string
	// Origin names the signal that the store belongs to.
	Origin string
	// BufferOnError holds in memory what the disk does not take. Without it, that is an error.
	BufferOnError bool
	// NoHistory keeps only the states and the outbox.
	NoHistory bool
	// OutboxReadings is how many may wait, and BudgetBytes how
	// large its files may grow. With 0 there is no limit.
	OutboxReadings, BudgetBytes int64
	Log                         *slog.Logger
}

// Store is safe for concurrent use.
type Store struct {
	// ID names the gateway for good, through recoveries and restores.
	ID string

	opts Opts
	name string
	lock *os.File
	// backingUp is held while the state backup is written.
	backingUp sync.Mutex

	mu sync.Mutex // guards the rest
	db *sql.DB
	// stream names this run of sequence numbers.
	stream    string
	snapshots int64
	latest    map[string][]byte
	outbox    outbox
	buffer    buffer
	packer    packer
	// trouble says why the disk is not being written, and is nil while it is.
	trouble error
	// stateBackupDue is the snapshot at which the state backup is written next.
	stateBackupDue int64
}

// refusal is an intact store that must not be used.
type refusal struct{ error }

func refuse(format string, args ...any) error { return refusal{fmt.Errorf(format, args...)} }

func isRefusal(err error) bool {
	_, refused := errors.AsType[refusal](err)
	return refused
}

// OtherOrigin is the error for a store of one signal that meets another.
func OtherOrigin(stored, wanted string) error {
	return refuse("it holds the history of %s, not of %s: use another state folder", stored, wanted)
}

func newName() string { return strings.ToLower(rand.Text()[:12]) }

// Open opens or creates a store, for this process alone.
func Open(opts Opts) (*Store, error) {
	opts.Log = cmp.Or(opts.Log, slog.New(slog.DiscardHandler))
	s := &Store{opts: opts, name: "the store in memory", latest: map[string][]byte{}}
	if err := s.open(); err != nil {
		return nil, errors.Join(s.fail(err), s.release())
	}
	return s, nil
}

func (s *Store) open() (err error) {
	if s.opts.Dir == "" {
		return s.use(inMemory, true)
	}
	s.opts.Dir, err = filepath.Abs(s.opts.Dir)
	if err != nil {
		return err
	}
	s.name = filepath.Join(s.opts.Dir, FileName)
	s.lock, err = lockFolder(s.opts.Dir)
	if err != nil {
		return err
	}
	err = s.checkNotLost()
	if err == nil {
		err = s.use(address(s.name, forWriting), true)
	}
	if isDamage(err) {
		err = s.recoverFrom(err)
		if err == nil {
			err = s.use(address(s.name, forWriting), true)
		}
	}
	if err == nil || isRefusal(err) || !s.opts.BufferOnError {
		return err
	}
	return s.openUnwritable(err)
}

// openUnwritable reads the store from a disk that is full or read-only.
func (s *Store) openUnwritable(cause error) error {
	sources := s.readableSources()
	if isEmpty(s.name) && isEmpty(s.stateBackupPath()) {
		sources = []string{inMemory}
	}
	for _, source := range sources {
		err := s.use(source, source == inMemory)
		if isRefusal(err) {
			return err
		}
		if err == nil {
			s.startBuffering(cause)
			return nil
		}
	}
	return cause
}

// use takes up a database, after reading all that a start needs from it.
func (s *Store) use(source string, writable bool) error {
	open := connectUpgraded
	if writable {
		open = connect
	}
	db, err := open(source)
	if err != nil {
		return err
	}
	s.db = db
	if writable {
		err = transact(db, func(tx *sql.Tx) error { return create(tx, newName(), s.opts.Origin) })
	}
	if err == nil {
		err = s.readIn()
	}
	if err != nil {
		s.db = nil
		_ = db.Close() // the error above says more
	}
	return err
}

func (s *Store) readIn() error {
	origin, err := s.readHeader()
	if err != nil {
		return err
	}
	if origin != s.opts.Origin {
		return OtherOrigin(origin, s.opts.Origin)
	}
	all, err := s.loadAll()
	if err != nil {
		return err
	}
	for name, saved := range all {
		if _, err := s.steps(name, saved.State.Life); err != nil {
			return err
		}
		s.latest[name], err = s.newestReading(name)
		if err != nil {
			return err
		}
	}
	return s.outbox.resume(s.db)
}

func (s *Store) readHeader() (origin string, err error) {
	row := s.db.QueryRow(`SELECT name, stream, origin, snapshots FROM store`)
	err = row.Scan(&s.ID, &s.stream, &origin, &s.snapshots)
	return origin, err
}

// Stream names the present run of sequence numbers.
func (s *Store) Stream() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stream
}

// Snapshots returns how many snapshots have been committed.
func (s *Store) Snapshots() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.snapshots
}

// Trouble says why the disk is not being written, or returns nil.
func (s *Store) Trouble() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.trouble
}

// Close writes what it still can, and releases the store.
func (s *Store) Close() (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.db != nil && (s.outbox.unsaved > 0 || len(s.buffer.changes) > 0) {
		err = s.write(change{})
		if err != nil && s.opts.BufferOnError {
			s.opts.Log.Error(fmt.Sprintf("%v. The %d snapshots that were held in memory are lost to the store.",
				s.fail(err), len(s.buffer.changes)))
			err = nil
		}
	}
	return errors.Join(s.fail(err), s.release())
}

func (s *Store) release() (err error) {
	if s.db != nil {
		err = s.db.Close()
	}
	if s.lock != nil {
		err = errors.Join(err, s.lock.Close())
	}
	s.db, s.lock = nil, nil
	return err
}

// fail names the store in a non-nil error.
func (s *Store) fail(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", s.name, err)
}

// locked runs a query of the store's, and names the store in its error.
func locked[T any](s *Store, query func() (T, error)) (T, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	result, err := query()
	if isDamage(err) && s.trouble == nil {
		s.startBuffering(err) // the next commit recovers
	}
	return result, s.fail(err)
}
