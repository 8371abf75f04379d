package store

import (
	"database/sql"
	"encoding/json"

	"edged/internal/monitor"
)

// CommitAction stores what an action made of a bearing, whole or not at all: the
// entry's state and events, and for a reset, the state before it.
func (s *Store) CommitAction(a monitor.Action, before *monitor.State, e Entry, send bool) error {
	return s.fail(s.transact(func(tx *sql.Tx) error {
		w := writer{tx: tx, send: send}
		w.keepState(a.Bearing, e)
		w.addEvents(e.Events)
		switch a.Kind {
		case monitor.Ack:
		case monitor.Undo:
			w.exec(`DELETE FROM resets WHERE id = (SELECT max(id) FROM resets WHERE bearing = ?)`, a.Bearing)
			w.exec(`DELETE FROM failures WHERE bearing = ? AND life = ?`, a.Bearing, e.State.Life)
		default:
			w.exec(`INSERT INTO resets (bearing, kind, state) VALUES (?, ?, ?)`, a.Bearing, a.Kind, w.text(before))
		}
		if a.Kind == monitor.Failed {
			w.exec(`INSERT OR IGNORE INTO failures VALUES (?, ?)`, a.Bearing, before.Life)
		}
		return w.err
	}))
}

// LastReset returns a bearing's newest reset that has not been undone, or nil.
func (s *Store) LastReset(bearing string) (*monitor.Reset, error) {
	return last[monitor.Reset](s, `SELECT json_object('Kind', kind, 'Before', json(state)) FROM resets WHERE bearing = ? ORDER BY id DESC LIMIT 1`, bearing)
}

// LastAction returns the event of a bearing's newest ack or reset, or nil.
func (s *Store) LastAction(bearing string) (*monitor.Event, error) {
	return last[monitor.Event](s, `SELECT event FROM events INDEXED BY actions
		WHERE bearing = ? AND event ->> 'changed' IN ('ack', 'reset') ORDER BY rowid DESC LIMIT 1`, bearing)
}

// last decodes the JSON that a query gives, and returns nil if it gives none.
func last[T any](s *Store, query string, args ...any) (*T, error) {
	found, err := collect(s, func(rows *sql.Rows, value *T) error {
		var text []byte
		if err := rows.Scan(&text); err != nil {
			return err
		}
		return json.Unmarshal(text, value)
	}, query, args...)
	if len(found) == 0 {
		return nil, err
	}
	return &found[0], err
}
