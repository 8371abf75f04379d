package store

import (
	"database/sql"
	"fmt"
	"math"
	"slices"
	"sort"

	"edged/publish"
	"edged/systemd"
)

// Events have the IDs below firstReadingID, so that they go out before a backlog.
// Each kind counts up by one, so that its IDs tell about how many wait.
const (
	firstReadingID = 1 << 60
	// mostUnsaved acknowledgements wait for the next snapshot's transaction. A kill
	// only sends their messages again.
	mostUnsaved = 256
	// mostCounted messages of a span are counted. Reading a full outbox would take many seconds.
	mostCounted = 1000
)

// span is a range of IDs, with both its ends.
type span struct{ first, last int64 }

// lanes holds each topic's IDs, in the order of sending.
var lanes = [2]span{{1, firstReadingID - 1}, {firstReadingID + 1, math.MaxInt64}}

func laneOf(id int64) int { return int(min(id/firstReadingID, 1)) }

// spans is a set of IDs, in ascending order.
type spans []span

func (s spans) with(id int64) spans {
	i := sort.Search(len(s), func(i int) bool { return s[i].last >= id-1 })
	switch {
	case i == len(s) || s[i].first > id:
		return slices.Insert(s, i, span{id, id})
	case s[i].last < id && (i+1 == len(s) || s[i+1].first > id):
		s[i].last = id
	}
	return s
}

// gaps returns the parts of whole that are not in the set.
func (s spans) gaps(whole span) (gaps []span) {
	for _, taken := range s {
		if taken.last < whole.first || taken.first > whole.last {
			continue
		}
		if taken.first > whole.first {
			gaps = append(gaps, span{whole.first, taken.first - 1})
		}
		whole.first = taken.last + 1
	}
	return append(gaps, whole)
}

type outbox struct {
	// newest is each lane's newest ID. Pending looks only beyond skipped.
	newest, skipped [len(lanes)]int64
	// acknowledged may still be on the disk. It has gaps, since a broker may refuse some messages.
	acknowledged spans
	unsaved      int
	dropped      int64
	// limitedAt is the newest reading at which none was over the limit.
	limitedAt int64
}

func (o *outbox) resume(db *sql.DB) error {
	const query = `SELECT coalesce(max(id), ?1 - 1) FROM outbox WHERE id BETWEEN ?1 AND ?2`
	for lane, ids := range lanes {
		if err := db.QueryRow(query, ids.first, ids.last).Scan(&o.newest[lane]); err != nil {
			return err
		}
	}
	return nil
}

func (o *outbox) nextID(topic string) int64 {
	newest := &o.newest[0]
	if topic == publish.Readings {
		newest = &o.newest[1]
	}
	*newest++
	return *newest
}

// forgetSaved drops the acknowledgements once a transaction has deleted their rows.
func (o *outbox) forgetSaved() {
	if o.unsaved == 0 {
		o.acknowledged = nil
	}
}

func (o *outbox) deleteAcknowledged(w *writer) {
	o.forgetSaved()
	for _, ids := range o.acknowledged {
		w.exec(`DELETE FROM outbox WHERE id BETWEEN ? AND ?`, ids.first, ids.last)
	}
}

// Pending returns messages that no broker has acknowledged: the oldest events, or
// if there are none, the oldest readings.
func (s *Store) Pending(limit int) ([]publish.Message, error) {
	return locked(s, func() (batch []publish.Message, err error) {
		for lane, ids := range lanes {
			ids.first = max(ids.first, s.outbox.skipped[lane]+1)
			for _, gap := range s.outbox.acknowledged.gaps(ids) {
				more, err := s.waiting(gap, limit-len(batch))
				if err != nil {
					return nil, err
				}
				batch = append(batch, more...)
				if len(batch) == limit {
					break
				}
			}
			if len(batch) > 0 {
				break
			}
		}
		return batch, nil
	})
}

// waiting returns a span's oldest messages: from the disk, and then from memory.
func (s *Store) waiting(ids span, limit int) ([]publish.Message, error) {
	scan := func(rows *sql.Rows, m *publish.Message) error {
		return rows.Scan(&m.ID, &m.Bearing, &m.Topic, &m.Payload)
	}
	const query = `SELECT id, bearing, topic, payload FROM outbox WHERE id BETWEEN ? AND ? ORDER BY id LIMIT ?`
	batch, err := collect(s.db, scan, query, ids.first, ids.last, limit)
	// A disk that cannot even be read must not hold up what is in memory.
	if err != nil && (s.trouble == nil || len(s.buffer.changes) == 0) {
		return nil, err
	}
	return append(batch, s.buffer.waiting(ids, limit-len(batch))...), nil
}

func (b *buffer) waiting(ids span, limit int) (batch []publish.Message) {
	for i := range b.changes {
		for _, m := range b.changes[i].messages {
			if m.ID >= ids.first && m.ID <= ids.last && len(batch) < limit {
				batch = append(batch, m)
			}
		}
	}
	return batch
}

// Acknowledge takes messages from Pending out of the outbox.
func (s *Store) Acknowledge(batch []publish.Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.outbox.forgetSaved()
	for _, m := range batch {
		s.outbox.acknowledged = s.outbox.acknowledged.with(m.ID)
	}
	s.outbox.unsaved += len(batch)
	if s.outbox.unsaved >= mostUnsaved && s.trouble == nil {
		_ = s.write(change{}) // the next commit meets the same error, and reports it
	}
}

// Skip keeps the first of the pending messages, but leaves it out of Pending until Rewind.
func (s *Store) Skip(first publish.Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.outbox.skipped[laneOf(first.ID)] = first.ID
}

// Rewind makes the skipped messages pending again.
func (s *Store) Rewind() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.outbox.skipped[:])
}

// Backlog returns how many messages wait in the outbox. Beyond mostCounted it goes by their
// IDs, and so counts too many while delivered messages lie between refused ones.
func (s *Store) Backlog() (int64, error) {
	const query = `SELECT count(*) + coalesce((SELECT max(id) FROM outbox WHERE id <= ?2) - max(id), 0)
		FROM (SELECT id FROM outbox WHERE id BETWEEN ?1 AND ?2 ORDER BY id LIMIT ?3)`
	return locked(s, func() (all int64, err error) {
		for _, ids := range lanes {
			for _, gap := range s.outbox.acknowledged.gaps(ids) {
				var count int64
				if err := s.db.QueryRow(query, gap.first, gap.last, mostCounted).Scan(&count); err != nil {
					return 0, err
				}
				all += count + int64(len(s.buffer.waiting(gap, math.MaxInt)))
			}
		}
		return all, nil
	})
}

// limitOutbox lets it run over by up to 1%, because deleting rows one by one writes
// several pages for each.
func (s *Store) limitOutbox(w *writer) (dropped int64) {
	limit, newest := s.opts.OutboxReadings, s.outbox.newest[1]
	if limit == 0 || newest-s.outbox.limitedAt < min(limit/100, rowsAtOnce/2) {
		return 0
	}
	dropped = s.dropReadings(w, limit)
	if dropped < rowsAtOnce {
		s.outbox.limitedAt = newest
	}
	return dropped
}

// dropReadings deletes the oldest unsent ones beyond a count.
func (s *Store) dropReadings(w *writer, kept int64) int64 {
	return w.exec(`DELETE FROM outbox WHERE id IN (SELECT id FROM outbox WHERE id BETWEEN ? AND ? ORDER BY id LIMIT ?)`,
		firstReadingID, s.outbox.newest[1]-kept, rowsAtOnce)
}

func (s *Store) reportDropped(count int64) {
	s.outbox.dropped += count
	if count > 0 {
		s.opts.Log.Warn(fmt.Sprintf("The outbox is full, so its oldest readings are dropped unsent: "+
			"%d since the start. Events are kept. Restore the link to the broker, "+
			"or raise mqtt.outbox_days and disk_budget_mb.",
			s.outbox.dropped), systemd.Subject("outbox"))
	}
}
