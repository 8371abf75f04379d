package store

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/mattn/go-sqlite3"
)

// The ways to open a file.
const (
	// FULL syncs each commit, so that nothing published is lost to a power cut. A commit
	// touches some 40 pages, and the kernel caches the file anyway, so 256 kB of them do.
	forWriting = "_synchronous=FULL&_txlock=immediate&_stmt_cache_size=32&_cache_size=-256"
	forReading = "mode=ro"
	withoutLog = "mode=ro&immutable=1"
	// forDraft is for a file that no one sees until it is whole.
	forDraft = "_journal_mode=MEMORY&_synchronous=OFF"
	inMemory = ":memory:"
)

const (
	// A commit writes each page that it touches whole, so small pages wear the card less.
	livePageBytes = 1024
	// A backup or an export is written once, and large pages halve the time for that.
	copyPageBytes = 16384
)

func address(path, options string) string {
	return (&url.URL{Scheme: "file", Path: path, RawQuery: options}).String()
}

func connect(source string) (*sql.DB, error) {
	db, err := sql.Open("sqlite3", source)
	if err != nil {
		return nil, err
	}
	// Settings, attachments and a database in memory all belong to one connection.
	db.SetMaxOpenConns(1)
	// SQLite checkpoints within a commit, and so only if Maintain has not.
	setup := fmt.Sprintf(`PRAGMA page_size = %d; PRAGMA wal_autocheckpoint = 4000; PRAGMA journal_size_limit = 4000000`,
		livePageBytes)
	if strings.HasSuffix(source, forWriting) {
		setup += `; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL`
	}
	if _, err := db.Exec(setup); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

var errDamaged = errors.New("it is damaged")

// isDamage tells a file that is wrong from a disk that fails.
func isDamage(err error) bool {
	if e, ok := errors.AsType[sqlite3.Error](err); ok {
		missing := strings.Contains(e.Error(), "no such table") || strings.Contains(e.Error(), "no such column")
		return e.Code == sqlite3.ErrCorrupt || e.Code == sqlite3.ErrNotADB || missing
	}
	return errors.Is(err, errDamaged) || errors.Is(err, sql.ErrNoRows)
}

func transact(db *sql.DB, work func(*sql.Tx) error) error {
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	if err := work(tx); err != nil {
		_ = tx.Rollback() // SQLite has often rolled back already
		return err
	}
	return tx.Commit()
}

// querier is a database or a transaction.
type querier interface {
	Query(query string, args ...any) (*sql.Rows, error)
}

// collect returns what scan makes of each row of a query.
func collect[T any](db querier, scan func(*sql.Rows, *T) error, query string, args ...any) ([]T, error) {
	rows, err := db.Query(query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var items []T
	for rows.Next() {
		var item T
		if err := scan(rows, &item); err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, rows.Err()
}

// column returns the values of a query with one column.
func column[T any](db querier, query string, args ...any) ([]T, error) {
	return collect(db, func(rows *sql.Rows, value *T) error { return rows.Scan(value) }, query, args...)
}

// decoded returns the JSON that a query gives, or nil if it gives none.
func decoded[T any](db querier, query string, args ...any) (value *T, err error) {
	found, err := column[[]byte](db, query, args...)
	if len(found) > 0 {
		err = json.Unmarshal(found[0], &value)
	}
	return value, err
}
