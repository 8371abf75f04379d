package store

import (
	"database/sql"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"

	"edged/health"
	"edged/internal/modelinput"
	"edged/internal/monitor"
	"edged/publish"
)

// Entry is one bearing's part of a snapshot.
type Entry struct {
	// Setup says how the bearing is sampled; its state is valid for no other.
	Setup string
	State *monitor.State
	monitor.Outcome
}

// Commit stores a snapshot whole or not at all. With send, its readings and
// events also join the outbox.
func (s *Store) Commit(entries []Entry, send bool) error {
	return s.fail(s.transact(func(tx *sql.Tx) error {
		w := writer{tx: tx, send: send}
		for _, e := range entries {
			w.add(e)
		}
		w.exec(`UPDATE store SET snapshots = snapshots + 1`)
		return w.err
	}))
}

// writer keeps the first error of a transaction, and does nothing after it.
type writer struct {
	tx   *sql.Tx
	send bool
	err  error
}

func (w *writer) add(e Entry) {
	name, seq, reading := e.Reading.Bearing, e.Reading.Seq, w.text(e.Reading)
	w.keepState(name, e)
	w.exec(`INSERT INTO history VALUES (?, ?, ?, ?, ?, ?, ?)`,
		name, seq, e.Reading.Life, reading, pack(e.BandSpectra), pack(e.Observation.Flatten()), pack(e.ClosedStep))
	w.queue(name, publish.Readings, reading)
	w.addEvents(e.Events)
}

func (w *writer) keepState(name string, e Entry) {
	w.exec(`INSERT INTO bearings VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET setup = ?2, state = ?3`, name, e.Setup, w.text(e.State))
}

func (w *writer) addEvents(events []monitor.Event) {
	for _, event := range events {
		text := w.text(event)
		w.exec(`INSERT INTO events VALUES (?, ?, ?)`, event.Bearing, event.Seq, text)
		w.queue(event.Bearing, publish.Events, text)
	}
}

func (w *writer) queue(bearing, topic, payload string) {
	if w.send {
		w.exec(`INSERT INTO outbox (bearing, topic, payload) VALUES (?, ?, ?)`, bearing, topic, payload)
	}
}

func (w *writer) text(value any) string {
	data, err := json.Marshal(value)
	w.err = errors.Join(w.err, err)
	return string(data)
}

func (w *writer) exec(query string, args ...any) {
	if w.err == nil {
		_, w.err = w.tx.Exec(query, args...)
	}
}

// pack returns values as little-endian float32, or NULL for none.
func pack[T float32 | float64](values []T) any {
	if values == nil {
		return nil
	}
	blob, _ := binary.Append(nil, binary.LittleEndian, modelinput.Convert[float32](values)) // fails only for other types
	return blob
}

// Snapshots returns how many snapshots have been committed.
func (s *Store) Snapshots() (count int64, err error) {
	err = s.db.QueryRow(`SELECT snapshots FROM store`).Scan(&count)
	return count, s.fail(err)
}

// Load returns a bearing's state, or nil if the store has never seen it.
func (s *Store) Load(bearing, setup string) (*monitor.State, error) {
	var storedSetup, text string
	err := s.db.QueryRow(`SELECT setup, state FROM bearings WHERE name = ?`, bearing).Scan(&storedSetup, &text)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return nil, nil
	case err != nil:
		return nil, s.fail(err)
	}
	state := new(monitor.State)
	if err := json.Unmarshal([]byte(text), state); err != nil {
		return nil, s.fail(fmt.Errorf("the state of %s is damaged: %w", bearing, err))
	}
	if storedSetup != setup {
		if state.Age > 0 {
			return nil, s.fail(fmt.Errorf("%s was learned with %s, and now has %s: undo the change, or use another bearing name or state folder to learn afresh",
				bearing, storedSetup, setup))
		}
		// It has never run, as when the first config named the wrong converter.
		state.Health = health.Tracker{}
	}
	return state, nil
}

// Steps returns the closed model steps of a life.
func (s *Store) Steps(bearing string, life int) ([][]float32, error) {
	return collect(s, func(rows *sql.Rows, step *[]float32) error {
		var blob []byte
		err := rows.Scan(&blob)
		*step = unpack(blob)
		return err
	}, `SELECT model_step FROM history INDEXED BY model_steps WHERE bearing = ? AND life = ? AND model_step IS NOT NULL ORDER BY seq`, bearing, life)
}

func unpack(blob []byte) []float32 {
	values := make([]float32, len(blob)/4)
	_, _ = binary.Decode(blob, binary.LittleEndian, values) // it fits
	return values
}

// Latest returns a bearing's newest reading as JSON, or nil before its first.
func (s *Store) Latest(bearing string) (reading []byte, err error) {
	err = s.db.QueryRow(`SELECT reading FROM history WHERE bearing = ? ORDER BY seq DESC LIMIT 1`, bearing).Scan(&reading)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return reading, s.fail(err)
}
