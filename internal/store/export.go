package store

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"edged/internal/modelinput"
	"edged/internal/monitor"
)

// openFile opens a database that already exists, beside any daemon that uses it.
func openFile(path, mode string) (*Store, error) {
	path, err := filepath.Abs(path)
	if err == nil {
		_, err = os.Stat(path)
	}
	if err != nil {
		return nil, err
	}
	s := &Store{name: path}
	s.db, err = sql.Open("sqlite3", (&url.URL{Scheme: "file", Path: path, RawQuery: "mode=" + mode}).String())
	return s, s.fail(err)
}

// Export writes a copy of the store in dir to a new file, with the present lives
// of the failed bearings marked so. The file appears whole or not at all.
func Export(dir, path string, failed []string) ([]Life, error) {
	if _, err := os.Lstat(path); err == nil {
		return nil, fmt.Errorf("%s already exists: give a new name", path)
	}
	live, err := openFile(filepath.Join(dir, FileName), "ro")
	if err != nil {
		return nil, fmt.Errorf("there is no history to export: %w", err)
	}
	defer live.Close()
	draft, err := filepath.Abs(fmt.Sprintf("%s.%d.part", path, os.Getpid()))
	if err != nil {
		return nil, err
	}
	defer os.Remove(draft)
	if _, err := live.db.Exec(`VACUUM INTO ?`, draft); err != nil {
		return nil, fmt.Errorf("copying %s to %s: %w", live.name, path, err)
	}
	lives, err := markFailures(draft, failed)
	if err != nil {
		return nil, err
	}
	return lives, os.Rename(draft, path)
}

func markFailures(path string, failed []string) ([]Life, error) {
	s, err := openFile(path, "rw")
	if err != nil {
		return nil, err
	}
	defer s.Close()
	names, err := collect(s, func(rows *sql.Rows, name *string) error { return rows.Scan(name) }, `SELECT name FROM bearings ORDER BY name`)
	if err != nil {
		return nil, err
	}
	err = s.transact(func(tx *sql.Tx) error {
		w := writer{tx: tx}
		w.exec(`DELETE FROM outbox`)
		for _, name := range failed {
			if !slices.Contains(names, name) {
				return fmt.Errorf("--failed %q: the store has only %s", name, strings.Join(names, ", "))
			}
			w.exec(`INSERT OR IGNORE INTO failures SELECT name, state ->> 'life' FROM bearings WHERE name = ?`, name)
		}
		return w.err
	})
	if err != nil {
		return nil, err
	}
	return s.Lives()
}

// OpenExport opens an export for reading, and returns the signal that it is of.
func OpenExport(path string) (s *Store, origin string, err error) {
	if s, err = openFile(path, "ro"); err != nil {
		return nil, "", err
	}
	var version int
	err = s.db.QueryRow(`SELECT user_version, stream, origin FROM pragma_user_version, store`).Scan(&version, &s.Stream, &origin)
	switch {
	case err != nil:
		err = fmt.Errorf("%s is not a file from `edged export`, or is damaged (%w); a recording is given as its folder", path, err)
	case version != len(migrations):
		err = fmt.Errorf("%s has format %d, and this program reads format %d: install a newer one", path, version, len(migrations))
	default:
		return s, origin, nil
	}
	return nil, "", errors.Join(err, s.Close())
}

// Life is one life of one bearing in a store.
type Life struct {
	Gateway, Bearing string
	Number, Readings int
	Hours            float64
	Failed           bool
}

// Name tells a bearing's later lives from its first.
func (l Life) Name() string {
	if l.Number > 1 {
		return fmt.Sprintf("%s, life %d", l.Bearing, l.Number)
	}
	return l.Bearing
}

// Lives lists the lives in the history.
func (s *Store) Lives() ([]Life, error) {
	return collect(s, func(rows *sql.Rows, l *Life) error {
		return rows.Scan(&l.Gateway, &l.Bearing, &l.Number, &l.Readings, &l.Hours, &l.Failed)
	}, `SELECT reading ->> 'gateway', bearing, lives.life, readings, reading ->> 'running_hours', (bearing, lives.life) IN failures
		FROM (SELECT bearing, life, count(*) AS readings, max(seq) AS seq FROM history GROUP BY bearing, life) AS lives
		JOIN history USING (bearing, seq) ORDER BY bearing, lives.life`)
}

// History calls take with each reading of a life, and with its observation or nil.
func (s *Store) History(l Life, take func(monitor.Reading, *modelinput.Observation) error) error {
	_, err := collect(s, func(rows *sql.Rows, _ *struct{}) error {
		var text, blob []byte
		var reading monitor.Reading
		if err := rows.Scan(&text, &blob); err != nil {
			return err
		}
		if err := json.Unmarshal(text, &reading); err != nil {
			return err
		}
		observation, err := modelinput.Unflatten(unpack(blob))
		if err != nil {
			return fmt.Errorf("reading %d of %s is damaged: %w", reading.Seq, l.Bearing, err)
		}
		return take(reading, observation)
	}, `SELECT reading, observation FROM history WHERE bearing = ? AND life = ? ORDER BY seq`, l.Bearing, l.Number)
	return err
}
