package store

import (
	"database/sql"
	"math"
)

const (
	// reservedBytes of the budget are for the log, the state backup and one snapshot's growth.
	reservedBytes = 8 << 20
	// rowsAtOnce keeps a commit short. A budget that was lowered is reached over many.
	rowsAtOnce = 256
	// A reading's tier is the number of times that 2 divides its seq.
	tiers = 24
	// The history keeps at least a reading for each 1/64 of its distance from the newest.
	leastDetail = 64
	// keptRoutineEvents are the newest changes of condition and channel that stay.
	keptRoutineEvents = 10_000
)

// keepWithinBudget thins the history, and returns how many unsent readings had to go too.
func (s *Store) keepWithinBudget(w *writer) (dropped int64) {
	if s.opts.BudgetBytes == 0 || w.err != nil {
		return 0
	}
	used := w.usedBytes()
	if used <= s.opts.BudgetBytes-reservedBytes {
		return 0
	}
	w.exec(`DELETE FROM events WHERE rowid IN (SELECT rowid FROM events
		WHERE rowid <= (SELECT max(rowid) FROM events) - ? AND `+routine+` ORDER BY rowid LIMIT ?)`,
		keptRoutineEvents, rowsAtOnce)
	if thinHistory(w) {
		return 0
	}
	return s.dropReadings(w, rowsAtOnce)
}

func (w *writer) usedBytes() (used int64) {
	const query = `SELECT (page_count - freelist_count) * page_size
		FROM pragma_page_count, pragma_freelist_count, pragma_page_size`
	w.err = w.tx.QueryRow(query).Scan(&used)
	return used
}

// front is the oldest reading that a bearing still has of one tier.
type front struct {
	bearing      string
	tier         int
	next, newest int64
}

// detail is its distance from the newest reading, in steps of its tier.
func (f front) detail() int64 { return (f.newest - f.next) >> f.tier }

// thinHistory deletes the readings that are closest together for their age, and
// reports whether there were any. The spacing then grows evenly with the age.
func thinHistory(w *writer) bool {
	if w.err != nil {
		return false
	}
	var fronts []front
	fronts, w.err = collect(w.tx, func(rows *sql.Rows, f *front) error {
		return rows.Scan(&f.bearing, &f.tier, &f.next, &f.newest)
	},
		`WITH RECURSIVE tiers (tier) AS (SELECT 0 UNION ALL SELECT tier + 1 FROM tiers WHERE tier < ?)
		SELECT name, tiers.tier, coalesce(next, 1 << tiers.tier),
			coalesce((SELECT max(seq) FROM history WHERE bearing = name), 0)
		FROM bearings, tiers LEFT JOIN thinning ON bearing = name AND thinning.tier = tiers.tier`, tiers)
	best := front{next: math.MaxInt32}
	for _, f := range fronts {
		if f.detail() > best.detail() {
			best = f
		}
	}
	// It gives up a quarter of the tier's detail at most, so that the tiers stay in step.
	count := min(rowsAtOnce, best.detail()/8)
	if best.detail() <= leastDetail {
		return false
	}
	stride := int64(2) << best.tier
	end := best.next + count*stride
	w.exec(`DELETE FROM history WHERE bearing = ?1 AND seq >= ?2 AND seq < ?3 AND (seq - ?2) % ?4 = 0 AND NOT landmark`,
		best.bearing, best.next, end, stride)
	w.exec(`REPLACE INTO thinning VALUES (?, ?, ?)`, best.bearing, best.tier, end)
	return true
}
