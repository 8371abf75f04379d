package store

import (
	"database/sql"
	"errors"
	"fmt"
	"maps"
)

// allRows is the condition that selects a whole table.
const allRows = "true"

// copyUpgraded attaches a store of any older format to an empty database as "old",
// copies the rows that meet each table's condition, and migrates those.
func copyUpgraded(db *sql.DB, source string, conditions map[string]string) error {
	if _, err := db.Exec(`ATTACH ? AS old`, source); err != nil {
		return err
	}
	return transact(db, func(tx *sql.Tx) error {
		format, err := formatOf(tx, "old")
		if err != nil {
			return err
		}
		if err := migrateTo(tx, max(format, 1)); err != nil {
			return err
		}
		tables, err := column[string](tx, `SELECT name FROM main.sqlite_schema WHERE type = 'table'`)
		w := writer{tx: tx, err: err}
		for _, table := range tables {
			if condition, wanted := conditions[table]; wanted {
				w.exec(fmt.Sprintf(`INSERT INTO main.%s SELECT * FROM old.%[1]s WHERE %s`, table, condition))
			}
		}
		if w.err != nil {
			return w.err
		}
		return migrate(tx)
	})
}

// connectUpgraded opens a store for reading as if it had the present format, and
// leaves the file as it is. An older one's small tables are migrated in memory.
func connectUpgraded(source string) (*sql.DB, error) {
	db, err := connect(source)
	if err != nil {
		return nil, err
	}
	format, err := formatOf(db, "main")
	if err == nil && format == len(migrations) {
		return db, nil
	}
	if err := errors.Join(err, db.Close()); err != nil {
		return nil, err
	}
	db, err = connect(inMemory)
	if err != nil {
		return nil, err
	}
	if err := overlay(db, source); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// overlay relies on SQLite looking in the attached file for a table that memory lacks.
func overlay(db *sql.DB, source string) error {
	small := maps.Clone(essentials)
	small["resets"], small["thinning"] = allRows, allRows
	// A migration may look at each bearing's newest reading.
	small["history"] = `(bearing, seq) IN
		(SELECT name, (SELECT max(seq) FROM old.history WHERE bearing = name) FROM old.bearings) ORDER BY rowid`
	if err := copyUpgraded(db, source, small); err != nil {
		return err
	}
	for _, table := range bulkTables {
		if _, err := db.Exec(`DROP TABLE main.` + table); err != nil {
			return err
		}
	}
	_, err := db.Exec(`PRAGMA query_only = 1`)
	return err
}
