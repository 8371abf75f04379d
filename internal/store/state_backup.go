package store

import (
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"

	"edged/internal/atomicfile"
	"edged/systemd"
)

const (
	stateBackupName = "spare.db"
	// stateBackupEvery is an hour of 50 s snapshots.
	stateBackupEvery = 72
)

func (s *Store) stateBackupPath() string { return filepath.Join(s.opts.Dir, stateBackupName) }

// essentials selects, of each table, what the bearings go on from.
var essentials = map[string]string{
	"store": allRows, "bearings": allRows, "dormant": allRows, "failures": allRows, "departed": allRows,
	"steps": `(bearing, life) IN (SELECT name, life FROM old.bearings)`,
}

// copyEssentials makes a new store at path with all that another's bearings go on
// from, but without its history.
func copyEssentials(from, path string, finish func(*sql.DB) error) error {
	return atomicfile.WriteForOwner(path, func(draft string) error {
		db, err := connect(address(draft, forDraft))
		if err != nil {
			return err
		}
		defer db.Close()
		if err := copyUpgraded(db, from, essentials); err != nil {
			return err
		}
		if _, err := db.Exec(`DETACH old`); err != nil {
			return err
		}
		return finish(db)
	})
}

// verify reads back each state, so that damage never replaces a good state backup.
func verify(db *sql.DB) error {
	copied := &Store{db: db}
	_, err := copied.readHeader()
	if err == nil {
		_, err = copied.loadAll()
	}
	return err
}

// backUpState is for a caller that holds s.mu.
func (s *Store) backUpState() { s.noteStateBackup(s.writeStateBackup()) }

// writeStateBackup reads through a connection of its own, and so needs no s.mu.
func (s *Store) writeStateBackup() error {
	if s.opts.Dir == "" {
		return nil
	}
	s.backingUp.Lock()
	defer s.backingUp.Unlock()
	return copyEssentials(address(s.name, forReading), s.stateBackupPath(), verify)
}

func (s *Store) noteStateBackup(err error) {
	s.stateBackupDue = s.snapshots + stateBackupEvery
	switch {
	case isDamage(err):
		s.startBuffering(err)
	case err != nil:
		s.opts.Log.Warn(fmt.Sprintf("The spare copy of the baselines cannot be written: %v. Check the disk.", err),
			systemd.Subject("spare"))
	}
}

// checkNotLost keeps a store that has vanished from passing for a new one.
func (s *Store) checkNotLost() error {
	if isEmpty(s.name) && !isEmpty(s.stateBackupPath()) {
		return fmt.Errorf("%w: the file is missing or empty", errDamaged)
	}
	return nil
}

// recoverFrom sets a damaged store aside, and puts the state backup in its place.
func (s *Store) recoverFrom(damage error) error {
	aside, err := setAside(s.opts.Dir, "damaged", storeFiles...)
	if err != nil {
		return errors.Join(err, errors.New(damage.Error()))
	}
	outcome := "Baselines, age and stage come back from the spare copy, and the history starts anew"
	err = fmt.Errorf("%w: there is none", errDamaged)
	if !isEmpty(s.stateBackupPath()) {
		err = copyEssentials(address(s.stateBackupPath(), withoutLog), s.name, func(db *sql.DB) error {
			if _, err := db.Exec(`UPDATE store SET stream = ?`, newName()); err != nil {
				return err
			}
			if aside != "" {
				salvage(db, filepath.Join(aside, FileName))
			}
			return verify(db)
		})
	}
	if isDamage(err) {
		outcome = "No sound spare copy exists, so unless this process still knows them, " +
			"the bearings are learned anew: to go back to a backup, use `edged restore`"
		_, err = setAside(s.opts.Dir, "damaged", stateBackupName)
	}
	if aside != "" {
		outcome = fmt.Sprintf("It was moved to %s. %s", aside, outcome)
	}
	if err == nil {
		s.opts.Log.Error(fmt.Sprintf("%s cannot be used (%v). %s. The SD card may be wearing out.",
			s.name, damage, outcome))
	}
	return err
}

// salvage takes over those of a damaged store's small tables that can still be read.
func salvage(db *sql.DB, path string) {
	if _, err := db.Exec(`ATTACH ? AS old`, address(path, forReading)); err != nil {
		return
	}
	for _, table := range []string{"outbox", "events"} {
		_, _ = db.Exec(fmt.Sprintf(`INSERT INTO %s SELECT * FROM old.%[1]s`, table)) // all or nothing
	}
	_, _ = db.Exec(`DETACH old`) // closing does it too
}
