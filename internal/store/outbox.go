package store

import (
	"database/sql"
	"fmt"
	"math"

	"edged/publish"
	"edged/systemd"
)

// Events have the IDs below firstReadingID, so that they go out before a backlog.
// Each kind counts up by one, so that its IDs tell how many wait.
const (
	firstReadingID = 1 << 60
	// mostUnsaved acknowledgements wait for the next snapshot's transaction. A kill
	// only sends their messages again.
	mostUnsaved = 256
)

// lanes holds each topic's range of IDs, in the order of sending.
var lanes = [2][2]int64{{0, firstReadingID - 1}, {firstReadingID, math.MaxInt64}}

func laneOf(id int64) int { return int(min(id/firstReadingID, 1)) }

// outbox holds each lane's newest ID, and the newest that the broker has acknowledged.
type outbox struct {
	newest, acknowledged [len(lanes)]int64
	unsaved              int
	dropped              int64
	// limitedAt is the newest reading at which none was over the limit.
	limitedAt int64
}

func (o *outbox) resume(db *sql.DB) error {
	for lane, ids := range lanes {
		o.acknowledged[lane] = ids[0]
		if err := db.QueryRow(`SELECT coalesce(max(id), ?1) FROM outbox WHERE id BETWEEN ?1 AND ?2`, ids[0], ids[1]).Scan(&o.newest[lane]); err != nil {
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

func (o *outbox) deleteAcknowledged(w *writer) {
	for lane, ids := range lanes {
		w.exec(`DELETE FROM outbox WHERE id BETWEEN ? AND ?`, ids[0], o.acknowledged[lane])
	}
}

// Pending returns messages that no broker has acknowledged: the oldest events, or
// if there are none, the oldest readings.
func (s *Store) Pending(limit int) ([]publish.Message, error) {
	scan := func(rows *sql.Rows, m *publish.Message) error {
		return rows.Scan(&m.ID, &m.Bearing, &m.Topic, &m.Payload)
	}
	return locked(s, func() ([]publish.Message, error) {
		for lane, ids := range lanes {
			after := s.outbox.acknowledged[lane]
			batch, err := collect(s.db, scan, `SELECT * FROM outbox WHERE id > ? AND id <= ? ORDER BY id LIMIT ?`, after, ids[1], limit)
			// A disk that cannot even be read must not hold up what is in memory.
			if err != nil && (s.trouble == nil || len(s.held.changes) == 0) {
				return nil, err
			}
			if len(batch) == 0 {
				batch = s.held.waiting(after, ids[1], limit)
			}
			if len(batch) > 0 {
				return batch, nil
			}
		}
		return nil, nil
	})
}

func (h *held) waiting(after, upTo int64, limit int) (batch []publish.Message) {
	for i := range h.changes {
		for _, m := range h.changes[i].messages {
			if m.ID > after && m.ID <= upTo && len(batch) < limit {
				batch = append(batch, m)
			}
		}
	}
	return batch
}

// Acknowledge takes a batch from Pending out of the outbox.
func (s *Store) Acknowledge(batch []publish.Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	last := batch[len(batch)-1].ID
	s.outbox.acknowledged[laneOf(last)] = last
	if s.outbox.unsaved += len(batch); s.outbox.unsaved >= mostUnsaved && s.trouble == nil {
		_ = s.write(change{}) // the next commit meets the same error, and reports it
	}
}

// Backlog returns how many messages wait in the outbox.
func (s *Store) Backlog() (int64, error) {
	return locked(s, func() (all int64, err error) {
		for lane, ids := range lanes {
			var count int64
			if err := s.db.QueryRow(`SELECT coalesce((SELECT max(id) FROM outbox WHERE id <= ?2) + 1 - (SELECT min(id) FROM outbox WHERE id > ?1 AND id <= ?2), 0)`,
				s.outbox.acknowledged[lane], ids[1]).Scan(&count); err != nil {
				return 0, err
			}
			all += count + int64(len(s.held.waiting(s.outbox.acknowledged[lane], ids[1], math.MaxInt)))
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
	if dropped = s.dropReadings(w, limit); dropped < rowsAtOnce {
		s.outbox.limitedAt = newest
	}
	return dropped
}

// dropReadings deletes the oldest unsent ones beyond a count.
func (s *Store) dropReadings(w *writer, kept int64) int64 {
	return w.exec(`DELETE FROM outbox WHERE id IN (SELECT id FROM outbox WHERE id BETWEEN ? AND ? ORDER BY id LIMIT ?)`, firstReadingID, s.outbox.newest[1]-kept, rowsAtOnce)
}

func (s *Store) reportDropped(count int64) {
	if s.outbox.dropped += count; count > 0 {
		s.opts.Log.Warn(fmt.Sprintf("The outbox is full, so its oldest readings are dropped unsent: %d since the start. Events are kept. Restore the link to the broker, or raise mqtt.outbox_days and disk_budget_mb.",
			s.outbox.dropped), systemd.Subject("outbox"))
	}
}
