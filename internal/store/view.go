package store

import (
	"database/sql"
	"encoding/json"
	"errors"
	"math/bits"
	"slices"

	"edged/internal/monitor"
)

const (
	// forViewing keeps the cache small: a view seldom reads a page twice.
	forViewing = forReading + "&_cache_size=-128"
	// probes are the places in a stretch of history at which a sample looks for
	// a reading with an HI, since many machines stand still for most of the day.
	probes = 8
	// routine is true of the events that a working day brings.
	routine = `(changed IN ('condition', 'channel'))`
)

// View reads the history for people to look at. What it returns is bounded, whatever a bearing's age.
type View struct{ tx *sql.Tx }

// View calls read with the store as it is now. It has a connection of its own, so
// no commit waits for it; but the log cannot be emptied meanwhile, so read must not wait for anything.
func (s *Store) View(read func(View) error) error {
	inView := func(tx *sql.Tx) error { return read(View{tx}) }
	if s.Trouble() != nil {
		// The file may be replaced at any commit then, and only the store knows what can be read.
		_, err := locked(s, func() (any, error) { return nil, transact(s.db, inView) })
		return err
	}
	db, err := connectUpgraded(address(s.name, forViewing))
	if err != nil {
		return s.fail(err)
	}
	return s.fail(errors.Join(transact(db, inView), db.Close()))
}

// Row is one reading of the history.
type Row struct {
	Reading json.RawMessage
	// Bands is as monitor.Outcome's BandSpectra.
	Bands []float32
}

// place is what a seek finds. Its seq is 0 past the end.
type place struct {
	seq   int64
	life  int
	hasHI bool
}

// seeker finds a bearing's first reading from a seq on. It keeps its first error.
type seeker struct {
	query   *sql.Stmt
	bearing string
	err     error
}

func (s *seeker) seek(seq int64) (p place) {
	if s.err == nil {
		s.err = s.query.QueryRow(s.bearing, seq).Scan(&p.seq, &p.life, &p.hasHI)
		if errors.Is(s.err, sql.ErrNoRows) {
			s.err = nil
		}
	}
	return p
}

// pick returns a reading of the life in a stretch, with an HI if it finds one. Its seq is 0 if there is none.
func (s *seeker) pick(life int, from, to int64) (first place) {
	for at, step := from, max((to-from)/probes, 1); at < to; {
		p := s.seek(at)
		if p.seq == 0 || p.seq >= to {
			break
		}
		if p.life == life && p.hasHI {
			return p
		}
		if p.life == life && first.seq == 0 {
			first = p
		}
		at = p.seq + step
	}
	return first
}

// spread returns up to most+1 readings of a life, evenly spread from seq from to just before its end.
func (v View) spread(life Span, from int64, most int) (places []place, err error) {
	query, err := v.tx.Prepare(`SELECT seq, life, observation IS NOT NULL FROM history
		WHERE bearing = ? AND seq >= ? ORDER BY seq LIMIT 1`)
	if err != nil {
		return nil, err
	}
	s := seeker{query: query, bearing: life.Bearing}
	from, to := max(from, life.FirstSeq), life.LastSeq
	// Multiples of a power of two outlast thinning, and stay the same as readings are added.
	stride := int64(1) << bits.Len64(uint64(max(to-from-1, 0))/uint64(most))
	for at := from; at < to; at = (at/stride + 1) * stride {
		if p := s.pick(life.Number, at, min((at/stride+1)*stride, to)); p.seq > 0 {
			places = append(places, p)
		}
	}
	return places, s.err
}

// Sample calls take with up to most+2 readings of a life, in order and evenly spread from seq from to its last.
func (v View) Sample(life Span, from int64, most int, take func(Row) error) error {
	places, err := v.spread(life, from, most)
	if err != nil {
		return err
	}
	seqs := []int64{life.LastSeq}
	for _, p := range places {
		seqs = append(seqs, p.seq)
	}
	list, _ := json.Marshal(seqs) // numbers always can be
	_, err = collect(v.tx, func(rows *sql.Rows, _ *struct{}) error {
		var reading, bands sql.RawBytes
		if err := rows.Scan(&reading, &bands); err != nil {
			return err
		}
		return take(Row{json.RawMessage(reading), unpack(bands)})
	}, `SELECT reading, bands FROM history
		WHERE bearing = ? AND seq IN (SELECT value FROM json_each(?)) AND life = ? ORDER BY seq`,
		life.Bearing, string(list), life.Number)
	return err
}

// LastRunning returns a life's newest reading of the running machine, or nil. A stop may last
// for months, so behind a long one it goes by a sample, and may miss a brief run.
func (v View) LastRunning(life Span) (*monitor.Reading, error) {
	const nearby, samples = 64, 256
	search := func(from, to int64) (*monitor.Reading, error) {
		return decoded[monitor.Reading](v.tx, `SELECT reading FROM history WHERE bearing = ? AND seq BETWEEN ? AND ?
			AND life = ? AND reading ->> 'condition' = 'running' ORDER BY seq DESC LIMIT 1`,
			life.Bearing, from, to, life.Number)
	}
	if reading, err := search(life.LastSeq-nearby, life.LastSeq); reading != nil || err != nil {
		return reading, err
	}
	places, err := v.spread(life, life.FirstSeq, samples)
	if err != nil {
		return nil, err
	}
	to := life.LastSeq
	for _, p := range slices.Backward(places) {
		if p.hasHI {
			return search(p.seq, to)
		}
		to = p.seq
	}
	return nil, nil
}

// Events returns a life's newest events, the newest first: up to most changes of condition
// or channel, and as many of each other kind, so that none crowds out an alarm.
func (v View) Events(life Span, most int) ([]json.RawMessage, error) {
	const ofLife = `FROM events WHERE bearing = ?1 AND rowid BETWEEN ?2 AND ?3 AND ` + routine
	return collect(v.tx, scanJSON, `SELECT event FROM events WHERE rowid IN (
		SELECT id FROM (SELECT rowid AS id `+ofLife+` = 1 ORDER BY rowid DESC LIMIT ?4) UNION ALL
		SELECT id FROM (SELECT rowid AS id, row_number() OVER (PARTITION BY changed ORDER BY rowid DESC) AS age `+
		ofLife+` = 0) WHERE age <= ?4
		) ORDER BY rowid DESC`, life.Bearing, life.firstEvent, life.lastEvent, most)
}

func scanJSON(rows *sql.Rows, text *json.RawMessage) error { return rows.Scan((*[]byte)(text)) }

// Message is a stored reading or event, with its place among the others.
type Message struct {
	Place int64
	JSON  []byte
}

// ReadingsAfter returns a bearing's next readings after a place, which starts at 0.
func (v View) ReadingsAfter(bearing string, place int64, most int) ([]Message, error) {
	return collect(v.tx, scanMessage, `SELECT seq, reading FROM history
		WHERE bearing = ? AND seq > ? ORDER BY seq LIMIT ?`, bearing, place, most)
}

// EventsAfter is ReadingsAfter for events.
func (v View) EventsAfter(bearing string, place int64, most int) ([]Message, error) {
	return collect(v.tx, scanMessage, `SELECT rowid, event FROM events NOT INDEXED
		WHERE bearing = ? AND rowid > ? ORDER BY rowid LIMIT ?`, bearing, place, most)
}

func scanMessage(rows *sql.Rows, m *Message) error { return rows.Scan(&m.Place, &m.JSON) }
