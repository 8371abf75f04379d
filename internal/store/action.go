package store

import (
	"database/sql"
	"errors"

	"edged/internal/monitor"
)

// CommitAction stores what an action made of a bearing, whole or not at all: the
// entry's state and events, and for a reset, the bearing before it. It is never
// held in memory, since a technician must know that it stands.
func (s *Store) CommitAction(a monitor.Action, before Saved, e Entry, send bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := change{states: map[string]packed{}}
	s.describeState(&c, a.Bearing, e, send)
	switch a.Kind {
	case monitor.Ack:
	case monitor.Undo:
		c.record(`DELETE FROM resets WHERE id = (SELECT max(id) FROM resets WHERE bearing = ?)`, a.Bearing)
		c.record(`DELETE FROM failures WHERE bearing = ? AND life = ?`, a.Bearing, e.State.Life)
	default:
		c.record(`INSERT INTO resets (bearing, kind, setup, state) VALUES (?, ?, ?, ?)`, a.Bearing, a.Kind,
			before.Setup, string(c.text(versioned(&before.State))))
	}
	if a.Kind == monitor.Failed {
		c.record(`INSERT OR IGNORE INTO failures VALUES (?, ?)`, a.Bearing, before.State.Life)
	}
	c.record(`UPDATE history SET landmark = 1 WHERE bearing = ? AND seq = ?`, a.Bearing, before.State.Seq)
	if c.err == nil {
		c.err = s.write(c)
	}
	if c.err == nil {
		s.backUpState()
	}
	return s.fail(c.err)
}

// Reset is one that can be undone.
type Reset struct {
	monitor.Reset
	// Setup is that of the state before it.
	Setup string
}

// LastReset returns a bearing's newest reset that has not been undone, or nil.
func (s *Store) LastReset(bearing string) (*Reset, error) {
	return locked(s, func() (*Reset, error) {
		var reset Reset
		var text []byte
		const query = `SELECT kind, setup, state FROM resets WHERE bearing = ? ORDER BY id DESC LIMIT 1`
		err := s.db.QueryRow(query, bearing).Scan(&reset.Kind, &reset.Setup, &text)
		if errors.Is(err, sql.ErrNoRows) {
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		reset.Before, err = decodeState(bearing, reset.Setup, text, nil)
		return &reset, err
	})
}

// LastAction returns the event of a bearing's newest ack or reset, or nil.
func (s *Store) LastAction(bearing string) (*monitor.Event, error) {
	const query = `SELECT event FROM events WHERE bearing = ? AND changed IN ('ack', 'reset')
		ORDER BY rowid DESC LIMIT 1`
	return locked(s, func() (*monitor.Event, error) { return decoded[monitor.Event](s.db, query, bearing) })
}
