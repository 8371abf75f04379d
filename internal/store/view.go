package store

import (
	"database/sql"
	"encoding/json"
	"errors"
	"math/bits"
	"sort"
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
		if s.err = s.query.QueryRow(s.bearing, seq).Scan(&p.seq, &p.life, &p.hasHI); errors.Is(s.err, sql.ErrNoRows) {
			s.err = nil
		}
	}
	return p
}

// pick returns a reading of the life in a stretch, with an HI if it finds one, or 0.
func (s *seeker) pick(life int, from, to int64) (seq int64) {
	for at, step := from, max((to-from)/probes, 1); at < to; {
		p := s.seek(at)
		if p.seq == 0 || p.seq >= to {
			break
		}
		if p.life == life && p.hasHI {
			return p.seq
		}
		if p.life == life && seq == 0 {
			seq = p.seq
		}
		at = p.seq + step
	}
	return seq
}

// Sample calls take with up to most+2 readings of a bearing's present life, in order
// and evenly spread over those from seq from to seq to. The last is to itself.
func (v View) Sample(bearing string, life int, from, to int64, most int, take func(Row) error) error {
	query, err := v.tx.Prepare(`SELECT seq, life, observation IS NOT NULL FROM history WHERE bearing = ? AND seq >= ? ORDER BY seq LIMIT 1`)
	if err != nil {
		return err
	}
	s := seeker{query: query, bearing: bearing}
	// All that came before the present life has a lower number, and all that was undone since has a higher one.
	from += int64(sort.Search(int(max(to-from, 0)), func(i int) bool {
		p := s.seek(from + int64(i))
		return p.seq == 0 || p.life >= life
	}))
	// Multiples of a power of two outlast thinning, and stay the same as readings are added.
	stride := int64(1) << bits.Len64(uint64(max(to-from-1, 0))/uint64(most))
	var seqs []int64
	for at := from; at < to; at = (at/stride + 1) * stride {
		seqs = append(seqs, s.pick(life, at, min((at/stride+1)*stride, to)))
	}
	if s.err != nil {
		return s.err
	}
	list, _ := json.Marshal(append(seqs, to)) // numbers always can be
	_, err = collect(v.tx, func(rows *sql.Rows, _ *struct{}) error {
		var reading, bands sql.RawBytes
		if err := rows.Scan(&reading, &bands); err != nil {
			return err
		}
		return take(Row{json.RawMessage(reading), unpack(bands)})
	}, `SELECT reading, bands FROM history WHERE bearing = ? AND seq IN (SELECT value FROM json_each(?)) ORDER BY seq`, bearing, string(list))
	return err
}

// Events returns a bearing's newest events, the newest first: up to most changes of
// condition or channel, and as many of the rest, so that stops never crowd out an alarm.
func (v View) Events(bearing string, most int) ([]json.RawMessage, error) {
	const newest = `SELECT * FROM (SELECT rowid AS id, event FROM events WHERE bearing = ?1 AND ` + routine
	return collect(v.tx, scanJSON, `SELECT event FROM (`+newest+` = 0 ORDER BY rowid DESC LIMIT ?2) UNION ALL `+newest+` = 1 ORDER BY rowid DESC LIMIT ?2)) ORDER BY id DESC`,
		bearing, most)
}

// StageEvent returns a bearing's newest change of stage, or nil.
func (v View) StageEvent(bearing string) (*json.RawMessage, error) {
	return decoded[json.RawMessage](v.tx, `SELECT event FROM events WHERE bearing = ? AND `+routine+` = 0 AND changed = 'stage' ORDER BY rowid DESC LIMIT 1`, bearing)
}

func scanJSON(rows *sql.Rows, text *json.RawMessage) error { return rows.Scan((*[]byte)(text)) }

// Message is a stored reading or event, with its place among the others.
type Message struct {
	Place int64
	JSON  []byte
}

// ReadingsAfter returns a bearing's next readings after a place, which starts at 0.
func (v View) ReadingsAfter(bearing string, place int64, most int) ([]Message, error) {
	return collect(v.tx, scanMessage, `SELECT seq, reading FROM history WHERE bearing = ? AND seq > ? ORDER BY seq LIMIT ?`, bearing, place, most)
}

// EventsAfter is ReadingsAfter for events.
func (v View) EventsAfter(bearing string, place int64, most int) ([]Message, error) {
	return collect(v.tx, scanMessage, `SELECT rowid, event FROM events NOT INDEXED WHERE bearing = ? AND rowid > ? ORDER BY rowid LIMIT ?`, bearing, place, most)
}

func scanMessage(rows *sql.Rows, m *Message) error { return rows.Scan(&m.Place, &m.JSON) }
