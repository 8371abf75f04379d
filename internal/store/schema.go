package store

import (
	"database/sql"
	"fmt"
)

// migrations[n] takes a store from format n to n+1. Once released, an entry never
// changes. None may rewrite the bulkTables. docs/reference/storage.md describes the tables.
var migrations = [...]func(*sql.Tx) error{createTables, toFormat2}

// bulkTables hold messages as they were published. They are too large to rewrite
// during a start, so a reader takes those of an older format as they are.
var bulkTables = []string{"history", "events", "outbox"}

func createTables(tx *sql.Tx) error {
	_, err := tx.Exec(`
	CREATE TABLE store (
		id        INTEGER PRIMARY KEY CHECK (id = 1),
		name      TEXT NOT NULL,
		stream    TEXT NOT NULL,
		origin    TEXT NOT NULL,
		snapshots INTEGER NOT NULL
	) STRICT;
	CREATE TABLE bearings (
		name  TEXT PRIMARY KEY,
		setup TEXT NOT NULL,
		life  INTEGER NOT NULL,
		state BLOB NOT NULL
	) STRICT;
	CREATE TABLE dormant (
		bearing TEXT PRIMARY KEY,
		parts   BLOB NOT NULL
	) STRICT;
	CREATE TABLE steps (
		bearing TEXT NOT NULL,
		life    INTEGER NOT NULL,
		seq     INTEGER NOT NULL,
		input   BLOB NOT NULL,
		PRIMARY KEY (bearing, life, seq)
	) STRICT;
	CREATE TABLE history (
		bearing     TEXT NOT NULL,
		seq         INTEGER NOT NULL,
		life        INTEGER NOT NULL,
		observed    INTEGER NOT NULL,
		landmark    INTEGER NOT NULL,
		reading     TEXT NOT NULL,
		bands       BLOB,
		observation BLOB,
		PRIMARY KEY (bearing, seq)
	) STRICT;
	CREATE TABLE thinning (
		bearing TEXT NOT NULL,
		tier    INTEGER NOT NULL,
		next    INTEGER NOT NULL,
		PRIMARY KEY (bearing, tier)
	) STRICT;
	CREATE TABLE events (
		bearing TEXT NOT NULL,
		seq     INTEGER NOT NULL,
		changed TEXT NOT NULL,
		event   TEXT NOT NULL
	) STRICT;
	CREATE INDEX actions ON events (bearing) WHERE changed IN ('ack', 'reset');
	CREATE INDEX newest_events ON events (bearing, changed IN ('condition', 'channel'));
	CREATE TABLE failures (
		bearing TEXT NOT NULL,
		life    INTEGER NOT NULL,
		PRIMARY KEY (bearing, life)
	) STRICT;
	CREATE TABLE resets (
		id      INTEGER PRIMARY KEY,
		bearing TEXT NOT NULL,
		kind    TEXT NOT NULL,
		setup   TEXT NOT NULL,
		state   TEXT NOT NULL
	) STRICT;
	CREATE TABLE outbox (
		id      INTEGER PRIMARY KEY,
		bearing TEXT NOT NULL,
		topic   TEXT NOT NULL,
		payload TEXT NOT NULL
	) STRICT;`)
	return err
}

// formatOf returns the format of a database, "main" or an attached one, unless it is too new.
func formatOf(db querier, name string) (int, error) {
	formats, err := column[int](db, fmt.Sprintf(`PRAGMA %s.user_version`, name))
	if err != nil {
		return 0, err
	}
	if format := formats[0]; format < 0 || format > len(migrations) {
		return 0, refuse("it has format %d, and this program reads up to %d: install a newer one",
			format, len(migrations))
	}
	return formats[0], nil
}

func migrate(tx *sql.Tx) error { return migrateTo(tx, len(migrations)) }

func migrateTo(tx *sql.Tx, wanted int) error {
	format, err := formatOf(tx, "main")
	if err != nil {
		return err
	}
	for ; format < wanted; format++ {
		if err := migrations[format](tx); err != nil {
			return fmt.Errorf("upgrading to format %d: %w", format+1, err)
		}
		if _, err := tx.Exec(fmt.Sprintf(`PRAGMA user_version = %d`, format+1)); err != nil {
			return err
		}
	}
	return nil
}

// create makes a store of an empty database, and brings any other up to date.
func create(tx *sql.Tx, id, origin string) error {
	if err := migrate(tx); err != nil {
		return err
	}
	_, err := tx.Exec(`INSERT OR IGNORE INTO store VALUES (1, ?, ?, ?, 0)`, id, newName(), origin)
	return err
}
