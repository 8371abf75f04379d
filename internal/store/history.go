package store

import (
	"database/sql"
	"encoding/json"
	"fmt"

	"edged/infer/modelinput"
	"edged/internal/monitor"
)

// Life is one life of one bearing in a store.
type Life struct {
	Gateway, Bearing string
	Number, Readings int
	Hours            float64
	Failed           bool
}

// Name tells a bearing's later lives from its first.
func (l Life) Name() string {
	if l.Number > 1 {
		return fmt.Sprintf("%s, life %d", l.Bearing, l.Number)
	}
	return l.Bearing
}

// Lives lists the lives in the history.
func (s *Store) Lives() ([]Life, error) {
	const query = `WITH lives AS (
			SELECT bearing, life, max(seq) - min(seq) + 1 AS readings, max(seq) AS seq
			FROM history GROUP BY bearing, life)
		SELECT reading ->> 'gateway', bearing, lives.life, readings, reading ->> 'running_hours',
			(bearing, lives.life) IN failures
		FROM lives JOIN history USING (bearing, seq) ORDER BY bearing, lives.life`
	scan := func(rows *sql.Rows, l *Life) error {
		return rows.Scan(&l.Gateway, &l.Bearing, &l.Number, &l.Readings, &l.Hours, &l.Failed)
	}
	return locked(s, func() ([]Life, error) { return collect(s.db, scan, query) })
}

// observed is a reading that had an observation, with their count in its life so far.
type observed struct {
	reading     monitor.Reading
	observation *modelinput.Observation
	count       int64
}

// History calls take with each reading of a life, and with its observation or nil.
// Where observations were thinned out, the one before stands in for each, at even
// steps of the age, so that training sees the life's true pace.
func (s *Store) History(l Life, take func(monitor.Reading, *modelinput.Observation) error) error {
	const query = `SELECT reading, observation, observed FROM history WHERE bearing = ? AND life = ? ORDER BY seq`
	var before observed
	_, err := collect(s.db, func(rows *sql.Rows, _ *struct{}) (err error) {
		var text, blob []byte
		var now observed
		if err := rows.Scan(&text, &blob, &now.count); err != nil {
			return err
		}
		if err := json.Unmarshal(text, &now.reading); err != nil {
			return err
		}
		now.observation, err = modelinput.Unflatten(unpack(blob))
		if err != nil {
			return fmt.Errorf("reading %d of %s is damaged: %w", now.reading.Seq, l.Bearing, err)
		}
		if err := before.fillUpTo(now, take); err != nil {
			return err
		}
		if now.observation != nil {
			before = now
		}
		before.count = now.count
		before.reading.RunningHours, before.reading.Seq = now.reading.RunningHours, now.reading.Seq
		return take(now.reading, now.observation)
	}, query, l.Bearing, l.Number)
	return s.fail(err)
}

func (o observed) fillUpTo(next observed, take func(monitor.Reading, *modelinput.Observation) error) error {
	const mostThinned = 1 << 20 // bounds what a damaged file can ask for
	steps := min(next.count-o.count, next.reading.Seq-o.reading.Seq, mostThinned)
	missing := steps
	if next.observation != nil {
		missing--
	}
	for i, filled := int64(1), o.reading; i <= missing && o.observation != nil; i++ {
		filled.RunningHours = o.reading.RunningHours +
			(next.reading.RunningHours-o.reading.RunningHours)*float64(i)/float64(steps)
		if err := take(filled, o.observation); err != nil {
			return err
		}
	}
	return nil
}
