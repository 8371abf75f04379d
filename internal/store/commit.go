package store

import (
	"database/sql"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"edged/internal/monitor"
	"edged/publish"
)

// Entry is one bearing's part of a snapshot.
type Entry struct {
	// Setup is as in Saved.
	Setup string
	State *monitor.State
	monitor.Outcome
}

// isLandmark reports whether the reading is never thinned out. A life's first
// observation anchors what stands in for those that are.
func (e Entry) isLandmark() bool {
	first := e.Observation != nil && e.State.Memory.Pool.Count == 1
	return first || slices.ContainsFunc(e.Events, func(e monitor.Event) bool {
		return e.Changed == monitor.StageChanged
	})
}

// change is what one snapshot or one action adds to the store.
type change struct {
	states map[string]packed
	// When memory runs short, a notable change gives up its history and keeps its records.
	history, records []statement
	steps            []step
	messages         []publish.Message
	latest           map[string][]byte
	snapshots        int64
	// notable is true if the state backup should not be without it.
	notable bool
	err     error
}

type statement struct {
	query string
	args  []any
}

type step struct {
	bearing string
	life    int
	seq     int64
	input   []float32
}

// Commit stores a snapshot whole or not at all, and gives the entries its stream.
// With send, their readings and events also join the outbox. Maintain should follow.
func (s *Store) Commit(entries []Entry, send bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.describe(entries, send)
	if c.err != nil {
		return s.fail(c.err)
	}
	if err := s.write(c); err != nil {
		if !s.opts.BufferOnError {
			return s.fail(err)
		}
		if s.trouble == nil {
			s.startBuffering(err)
			c = s.describe(entries, send) // under the new stream
		}
		s.trouble = err
		s.keepInBuffer(c)
	}
	s.snapshots++
	maps.Copy(s.latest, c.latest)
	if c.notable {
		s.stateBackupDue = 0
	}
	return nil
}

func (s *Store) describe(entries []Entry, send bool) change {
	c := change{states: map[string]packed{}, latest: map[string][]byte{}, snapshots: 1}
	for i := range entries {
		e := &entries[i]
		e.Reading.Stream = s.stream
		r, reading := e.Reading, c.text(e.Reading)
		landmark := e.isLandmark()
		if !s.opts.NoHistory {
			c.history = append(c.history, statement{`REPLACE INTO history VALUES (?, ?, ?, ?, ?, ?, ?, ?)`, []any{
				r.Bearing, r.Seq, r.Life, e.State.Memory.Pool.Count, landmark, string(reading),
				pack(e.BandSpectra), pack(e.Observation.Flatten()),
			}})
		}
		if e.ClosedStep != nil {
			c.steps = append(c.steps, step{r.Bearing, r.Life, r.Seq, e.ClosedStep})
		}
		c.latest[r.Bearing] = reading
		c.notable = c.notable || landmark
		s.describeState(&c, r.Bearing, *e, send)
		s.queue(&c, r.Bearing, publish.Readings, reading, send)
	}
	return c
}

// describeState adds an entry's state and its events.
func (s *Store) describeState(c *change, bearing string, e Entry, send bool) {
	state, err := s.packer.pack(e)
	c.states[bearing], c.err = state, errors.Join(c.err, err)
	for i := range e.Events {
		e.Events[i].Stream = s.stream
		text := c.text(e.Events[i])
		c.record(`INSERT INTO events VALUES (?, ?, ?, ?)`, bearing, e.Events[i].Seq, e.Events[i].Changed, string(text))
		s.queue(c, bearing, publish.Events, text, send)
	}
}

func (s *Store) queue(c *change, bearing, topic string, payload []byte, send bool) {
	if send {
		c.messages = append(c.messages,
			publish.Message{ID: s.outbox.nextID(topic), Bearing: bearing, Topic: topic, Payload: payload})
	}
}

func (c *change) record(query string, args ...any) {
	c.records = append(c.records, statement{query, args})
}

func (c *change) text(value any) []byte {
	data, err := json.Marshal(value)
	c.err = errors.Join(c.err, err)
	return data
}

// write puts a change on the disk in one transaction, after any that were held.
func (s *Store) write(c change) error {
	if s.trouble != nil && s.opts.Dir != "" {
		if err := s.reconnect(); err != nil {
			return errors.Join(err, s.readOnly())
		}
	}
	states := map[string]packed{}
	maps.Copy(states, s.buffer.states)
	maps.Copy(states, c.states)
	var dropped int64
	err := transact(s.db, func(tx *sql.Tx) error {
		w := &writer{tx: tx}
		for i := 0; w.err == nil && i < len(s.buffer.changes); i++ {
			w.add(s.buffer.changes[i])
		}
		w.add(c)
		for bearing, state := range states {
			s.packer.write(w, bearing, state)
		}
		w.exec(`UPDATE store SET stream = ?, snapshots = ?`, s.stream, s.snapshots+c.snapshots)
		s.outbox.deleteAcknowledged(w)
		if c.snapshots > 0 {
			dropped = s.limitOutbox(w) + s.keepWithinBudget(w)
		}
		return w.err
	})
	if err != nil {
		return err
	}
	if s.packer.dormant == nil {
		s.packer.dormant = map[string][]byte{}
	}
	for bearing, state := range states {
		s.packer.dormant[bearing] = state.dormant
	}
	s.outbox.unsaved = 0
	s.reportDropped(dropped)
	s.stopBuffering()
	return nil
}

// writer keeps the first error of a transaction, and does nothing after it.
type writer struct {
	tx  *sql.Tx
	err error
}

func (w *writer) add(c change) {
	for _, s := range slices.Concat(c.history, c.records) {
		w.exec(s.query, s.args...)
	}
	for _, s := range c.steps {
		w.exec(`REPLACE INTO steps VALUES (?, ?, ?, ?)`, s.bearing, s.life, s.seq, pack(s.input))
	}
	for _, m := range c.messages {
		w.exec(`REPLACE INTO outbox VALUES (?, ?, ?, ?)`, m.ID, m.Bearing, m.Topic, string(m.Payload))
	}
}

// exec returns how many rows it changed.
func (w *writer) exec(query string, args ...any) (rows int64) {
	if w.err == nil {
		var result sql.Result
		result, w.err = w.tx.Exec(query, args...)
		if w.err == nil {
			rows, w.err = result.RowsAffected()
		}
	}
	return rows
}
