package store

import (
	"database/sql"
	"fmt"
	"maps"
	"slices"

	"edged/internal/naming"
)

// Changes is what a roster does to a store.
type Changes struct {
	Removed []string
	// RenamedFrom is as in Roster.
	RenamedFrom map[string]string
	// returned lists the watched names that had departed.
	returned []string
}

// Compare returns the changes that Enrol would make. It is an error if a bearing has
// left without a word: under a new name, a worn one would be learned as healthy.
func (s *Store) Compare(r naming.Roster) (Changes, error) {
	return locked(s, func() (Changes, error) {
		c := Changes{RenamedFrom: map[string]string{}}
		if r.Watched == nil {
			return c, nil
		}
		stored, err := s.loadAll()
		if err != nil {
			return c, err
		}
		departed, err := s.departed()
		if err != nil {
			return c, err
		}
		for _, name := range r.Watched {
			if slices.Contains(departed, name) {
				c.returned = append(c.returned, name)
			}
			former := r.RenamedFrom[name]
			if stored[former] == nil {
				continue
			}
			if stored[name] != nil {
				return c, refuse("%s cannot be renamed to %s, which has a history of its own: choose another name",
					former, name)
			}
			c.RenamedFrom[name] = former
			delete(stored, former)
		}
		for _, name := range slices.Sorted(maps.Keys(stored)) {
			if slices.Contains(r.Watched, name) || slices.Contains(departed, name) {
				continue
			}
			if state := stored[name].State; state.Health.Watched > 0 && !slices.Contains(r.Removed, name) {
				return c, refuse("the bearing %s, %s at %.1f running hours, is no longer in the config. "+
					"If it was renamed, add renamed_from = %[1]q to its [[bearing]] table. "+
					"If it was removed, add removed_bearings = [%[1]q] at the top of the config",
					name, state.Health.Stage, state.Age.Hours())
			}
			c.Removed = append(c.Removed, name)
		}
		return c, nil
	})
}

// Enrol makes the changes. A removed bearing keeps its state and its history, and
// goes on from them if it comes back. Only a rename needs a disk that can be written.
func (s *Store) Enrol(c Changes) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.trouble != nil {
		if len(c.RenamedFrom) == 0 {
			return nil // the next start makes them
		}
		return s.fail(fmt.Errorf("no bearing can be renamed while it cannot be written: %w", s.trouble))
	}
	// A former name may be about to be used again.
	if err := s.finishRenames(); err != nil {
		return s.fail(err)
	}
	if len(c.Removed)+len(c.RenamedFrom)+len(c.returned) == 0 {
		return nil
	}
	err := transact(s.db, c.write)
	if err == nil {
		s.backUpState()
		err = s.finishRenames()
	}
	return s.fail(err)
}

func (c Changes) write(tx *sql.Tx) error {
	w := writer{tx: tx}
	for _, name := range c.returned {
		w.exec(`DELETE FROM departed WHERE name = ?`, name)
	}
	for _, name := range c.Removed {
		w.exec(`INSERT INTO departed VALUES (?, NULL)`, name)
	}
	for name, former := range c.RenamedFrom {
		w.exec(`REPLACE INTO departed VALUES (?, ?)`, former, name)
		w.exec(`UPDATE bearings SET name = ? WHERE name = ?`, name, former)
		// Unsent messages keep the topic that their text names.
		for _, table := range []string{"dormant", "steps", "thinning", "events", "failures", "resets"} {
			w.exec(`UPDATE `+table+` SET bearing = ? WHERE bearing = ?`, name, former)
		}
	}
	return w.err
}

// finishRenames moves histories a little at a time. One transaction would need as
// much disk again, and would start over if systemd gave up waiting for it.
func (s *Store) finishRenames() error {
	type rename struct{ from, to string }
	scan := func(rows *sql.Rows, r *rename) error { return rows.Scan(&r.from, &r.to) }
	renames, err := collect(s.db, scan, `SELECT name, renamed_to FROM departed WHERE renamed_to IS NOT NULL`)
	for _, r := range renames {
		for moved := int64(1); err == nil && moved > 0; {
			err = transact(s.db, func(tx *sql.Tx) error {
				w := writer{tx: tx}
				moved = w.exec(`UPDATE history SET bearing = ?
					WHERE rowid IN (SELECT rowid FROM history WHERE bearing = ? LIMIT ?)`, r.to, r.from, 4*rowsAtOnce)
				return w.err
			})
		}
		if err == nil {
			s.latest[r.to], err = s.newestReading(r.to)
		}
	}
	return err
}

// Departed lists the names that bearings had until they were removed or renamed.
func (s *Store) Departed() ([]string, error) { return locked(s, s.departed) }

func (s *Store) departed() ([]string, error) {
	return column[string](s.db, `SELECT name FROM departed ORDER BY name`)
}
