package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"

	"edged/publish"
	"edged/systemd"
)

// mostBufferedReadings take about 20 MB, and are five days of one bearing.
const mostBufferedReadings = 8640

// buffer is what the disk has not taken yet.
type buffer struct {
	changes []change
	states  map[string]packed
	// readings counts those in changes, and bare the first changes that have lost theirs.
	readings, bare int
}

// startBuffering begins a new stream. What is published from now on is not on the
// disk, so after a restart its sequence numbers would come again.
func (s *Store) startBuffering(cause error) {
	s.trouble = cause
	if s.opts.BufferOnError {
		s.stream = newName()
	}
	if !isDamage(cause) {
		s.opts.Log.Error(fmt.Sprintf("%s cannot be written: %v. Monitoring and publishing go on from memory, "+
			"and storing resumes by itself; a restart would lose that time. Free some space, or check the disk.",
			s.name, cause), systemd.Subject("disk"))
	}
}

func (s *Store) keepInBuffer(c change) {
	b := &s.buffer
	if b.states == nil {
		b.states = map[string]packed{}
	}
	maps.Copy(b.states, c.states)
	c.states, c.latest = nil, nil
	b.changes = append(b.changes, c)
	b.readings += len(c.history)
	for b.readings > mostBufferedReadings {
		oldest := &b.changes[b.bare]
		b.readings -= len(oldest.history)
		oldest.history = nil
		oldest.messages = slices.DeleteFunc(oldest.messages, func(m publish.Message) bool {
			return m.Topic == publish.Readings
		})
		// Only stage changes and the like are worth memory without end.
		if oldest.notable || len(oldest.steps) > 0 {
			b.bare++
		} else {
			b.changes = slices.Delete(b.changes, b.bare, b.bare+1)
		}
		s.opts.Log.Error(fmt.Sprintf("%s still cannot be written, and memory holds only the newest %d readings: "+
			"older ones are being lost.", s.name, mostBufferedReadings), systemd.Subject("disk"))
	}
}

func (s *Store) stopBuffering() {
	if s.trouble != nil {
		message := fmt.Sprintf("%s is being written again, with the %d readings that were held in memory.",
			s.name, s.buffer.readings)
		s.opts.Log.Log(context.Background(), systemd.LevelNotice, message, systemd.Subject("disk"))
		s.stateBackupDue = 0
	}
	s.trouble, s.buffer = nil, buffer{}
}

// reconnect opens the file anew, since it may have been opened read-only or be damaged.
// The old connection goes first: SQLite would share its read-only view with the new
// one, and closing it later would delete the new one's log.
func (s *Store) reconnect() (err error) {
	_ = s.db.Close() // it has written nothing since the trouble began
	damage := s.checkNotLost()
	if isDamage(s.trouble) {
		damage = s.trouble
	}
	if damage != nil {
		if err := s.recoverFrom(damage); err != nil {
			return errors.Join(damage, err)
		}
		s.trouble = errors.New("it is being replaced")
	}
	db, err := connect(address(s.name, forWriting))
	if err != nil {
		return err
	}
	if err := transact(db, func(tx *sql.Tx) error { return create(tx, s.ID, s.opts.Origin) }); err != nil {
		return errors.Join(err, db.Close())
	}
	s.db, s.packer.dormant = db, nil
	return nil
}

// readableSources are the ways to read a store that cannot be written. SQLite may be
// unable to read its log then, and the file alone is some snapshots older.
func (s *Store) readableSources() []string {
	return []string{address(s.name, forReading), address(s.name, withoutLog), address(s.stateBackupPath(), withoutLog)}
}

// readOnly leaves s.db with as much of the store as can be read, if only its empty tables.
func (s *Store) readOnly() error {
	for _, source := range s.readableSources() {
		if db, err := connectUpgraded(source); err == nil {
			if _, err := (&Store{db: db}).readHeader(); err == nil {
				s.db = db
				return nil
			}
			_ = db.Close() // the next source is tried
		}
	}
	db, err := connect(inMemory)
	if err != nil {
		return err
	}
	s.db = db
	return transact(db, migrate)
}
