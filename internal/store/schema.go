package store

import (
	"database/sql"
	"fmt"
)

// migrations[n] takes a store from format n to n+1. Once released, an entry
// never changes. docs/storage.md describes the tables.
var migrations = []string{`
	CREATE TABLE store (
		id        INTEGER PRIMARY KEY CHECK (id = 1),
		stream    TEXT NOT NULL,
		origin    TEXT NOT NULL,
		snapshots INTEGER NOT NULL
	) STRICT;
	CREATE TABLE bearings (
		name  TEXT PRIMARY KEY,
		setup TEXT NOT NULL,
		state TEXT NOT NULL
	) STRICT;
	CREATE TABLE history (
		bearing    TEXT NOT NULL,
		seq        INTEGER NOT NULL,
		life       INTEGER NOT NULL,
		reading    TEXT NOT NULL,
		bands      BLOB,
		observation BLOB,
		model_step BLOB,
		PRIMARY KEY (bearing, seq)
	) STRICT;
	CREATE INDEX model_steps ON history (bearing, life, seq) WHERE model_step IS NOT NULL;
	CREATE TABLE events (
		bearing TEXT NOT NULL,
		seq     INTEGER NOT NULL,
		event   TEXT NOT NULL
	) STRICT;
	CREATE INDEX actions ON events (bearing) WHERE event ->> 'changed' IN ('ack', 'reset');
	CREATE TABLE failures (
		bearing TEXT NOT NULL,
		life    INTEGER NOT NULL,
		PRIMARY KEY (bearing, life)
	) STRICT;
	CREATE TABLE resets (
		id      INTEGER PRIMARY KEY,
		bearing TEXT NOT NULL,
		kind    TEXT NOT NULL,
		state   TEXT NOT NULL
	) STRICT;
	CREATE TABLE outbox (
		id      INTEGER PRIMARY KEY AUTOINCREMENT,
		bearing TEXT NOT NULL,
		topic   TEXT NOT NULL,
		payload TEXT NOT NULL
	) STRICT;`,
}

func migrate(tx *sql.Tx) error {
	var version int
	if err := tx.QueryRow(`PRAGMA user_version`).Scan(&version); err != nil {
		return err
	}
	if version < 0 || version > len(migrations) {
		return fmt.Errorf("it has format %d, and this edged reads up to %d: install a newer edged", version, len(migrations))
	}
	for ; version < len(migrations); version++ {
		if _, err := tx.Exec(fmt.Sprintf("%s; PRAGMA user_version = %d", migrations[version], version+1)); err != nil {
			return fmt.Errorf("upgrading to format %d: %w", version+1, err)
		}
	}
	return nil
}
