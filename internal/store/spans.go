package store

import (
	"database/sql"
	"encoding/json"
	"math"

	"edged/internal/monitor"
)

// Span is where one life of a bearing lies in the history and among the events.
// The readings and events of a life that was undone may lie within it.
type Span struct {
	Bearing           string
	Number            int
	FirstSeq, LastSeq int64
	// End is the reset that began the next life, and is nil for the present one.
	End *monitor.Event

	firstEvent, lastEvent int64
}

// Spans returns a bearing's lives, the present one last, without those that were undone.
// It goes by the resets, which are few and never thinned out. newest is the seq of the bearing's newest reading.
func (v View) Spans(bearing string, newest int64) ([]Span, error) {
	type reset struct {
		place int64
		monitor.Event
	}
	resets, err := collect(v.tx, func(rows *sql.Rows, r *reset) error {
		var text []byte
		if err := rows.Scan(&r.place, &text); err != nil {
			return err
		}
		return json.Unmarshal(text, &r.Event)
	}, `SELECT rowid, event FROM events INDEXED BY actions
		WHERE bearing = ? AND changed IN ('ack', 'reset') AND changed = 'reset' ORDER BY rowid`, bearing)

	spans := []Span{{Bearing: bearing, Number: 1, FirstSeq: 1}}
	for _, r := range resets {
		last := &spans[len(spans)-1]
		switch {
		case r.Life > last.Number:
			last.LastSeq, last.lastEvent, last.End = r.Seq, r.place, &r.Event
			spans = append(spans, Span{Bearing: bearing, Number: r.Life, FirstSeq: r.Seq + 1, firstEvent: r.place})
		case r.Life < last.Number && len(spans) > 1:
			spans = spans[:len(spans)-1]
		}
	}
	present := &spans[len(spans)-1]
	present.LastSeq, present.lastEvent, present.End = newest, math.MaxInt64, nil
	return spans, err
}
