package store

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"edged/internal/atomicfile"
)

// OpenCopy opens an export, a backup or a store that a daemon may be using, for
// reading. It returns the signal that it is of.
func OpenCopy(path string) (s *Store, origin string, err error) {
	path, err = filepath.Abs(path)
	if err == nil {
		_, err = os.Stat(path)
	}
	if err != nil {
		return nil, "", err
	}
	s = &Store{name: path}
	s.db, err = connectUpgraded(address(path, forReading))
	if err == nil {
		origin, err = s.readHeader()
	}
	if isDamage(err) {
		err = fmt.Errorf("%s is not a file from `edged export` or `edged backup`, or is damaged (%w)", path, err)
		return nil, "", errors.Join(err, s.release())
	}
	if err != nil {
		return nil, "", errors.Join(s.fail(err), s.release())
	}
	return s, origin, nil
}

// copyTo writes a compact copy in the present format, which amend may change, and returns its lives.
func (s *Store) copyTo(path string, forDaemon bool, amend func(*Store) error) (lives []Life, err error) {
	path, err = filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	write, pageBytes := atomicfile.Write, copyPageBytes
	if forDaemon {
		write, pageBytes = atomicfile.WriteForOwner, livePageBytes
	}
	err = write(path, func(draft string) (err error) {
		if err := vacuumInto(s.name, draft, pageBytes); err != nil {
			return fmt.Errorf("copying %s to %s: %w", s.name, path, err)
		}
		copied := &Store{name: s.name}
		copied.db, err = connect(address(draft, forDraft))
		if err != nil {
			return err
		}
		defer copied.db.Close()
		if err := transact(copied.db, migrate); err != nil {
			return s.fail(err)
		}
		if err := amend(copied); err != nil {
			return err
		}
		lives, err = copied.Lives()
		return err
	})
	return lives, err
}

func vacuumInto(from, to string, pageBytes int) error {
	db, err := connect(address(from, forReading))
	if err != nil {
		return err
	}
	_, err = db.Exec(fmt.Sprintf(`PRAGMA page_size = %d; VACUUM INTO ?`, pageBytes), to)
	return errors.Join(err, db.Close())
}

// copyOut copies the store in dir to a new file, which appears whole or not at all.
func copyOut(dir, path string, amend func(*Store) error) ([]Life, error) {
	if _, err := os.Lstat(path); err == nil {
		return nil, fmt.Errorf("%s already exists: give a new name", path)
	}
	live, _, err := OpenCopy(filepath.Join(dir, FileName))
	if err != nil {
		return nil, fmt.Errorf("there is no history to export: %w", err)
	}
	defer live.Close()
	return live.copyTo(path, false, amend)
}

// Backup copies all of the store in dir to a new file.
func Backup(dir, path string) ([]Life, error) {
	return copyOut(dir, path, func(copied *Store) error { return copied.fail(verify(copied.db)) })
}

// Export copies it without the outbox, and with the present lives of the failed bearings marked so.
func Export(dir, path string, failed []string) ([]Life, error) {
	return copyOut(dir, path, func(copied *Store) error {
		names, err := copied.bearings()
		if err != nil {
			return err
		}
		return transact(copied.db, func(tx *sql.Tx) error {
			w := writer{tx: tx}
			w.exec(`DELETE FROM outbox`)
			for _, name := range failed {
				if !slices.Contains(names, name) {
					return fmt.Errorf("--failed %q: the store has only %s", name, strings.Join(names, ", "))
				}
				w.exec(`INSERT OR IGNORE INTO failures SELECT name, life FROM bearings WHERE name = ?`, name)
			}
			return w.err
		})
	})
}

// Restore makes a backup the store in dir, under a new stream. It returns the
// backup's lives, and the folder that any store there was moved to.
func Restore(path, dir string) (lives []Life, aside string, err error) {
	backup, _, err := OpenCopy(path)
	if err != nil {
		return nil, "", err
	}
	defer backup.Close()
	lock, err := lockFolder(dir)
	if errors.Is(err, ErrInUse) {
		err = errors.New("the daemon is using it: stop it first, with `sudo systemctl stop edged`")
	}
	if err != nil {
		return nil, "", fmt.Errorf("%s: %w", dir, err)
	}
	defer lock.Close()
	lives, err = backup.copyTo(filepath.Join(dir, FileName), true, func(copied *Store) (err error) {
		_, err = copied.db.Exec(`UPDATE store SET stream = ?`, newName())
		if err == nil {
			err = verify(copied.db)
		}
		if err == nil { // only now, when the copy is known to be good
			aside, err = setAside(dir, "replaced", append([]string{stateBackupName}, storeFiles...)...)
		}
		return copied.fail(err)
	})
	return lives, aside, err
}
