package store

import (
	"database/sql"
	"fmt"
	"math/bits"
	"regexp"
	"strconv"
)

// toFormat2 notes the bearings that have left the config, and the Welch segment
// that each baseline was learned with.
func toFormat2(tx *sql.Tx) error {
	// Format 1 let a bearing go without a word. One that missed the last snapshot
	// has been removed, and must not keep an unattended upgrade from starting.
	w := writer{tx: tx}
	w.exec(`CREATE TABLE departed (name TEXT PRIMARY KEY, renamed_to TEXT) STRICT`)
	w.exec(`WITH newest (name, place, time) AS (
			SELECT name, history.rowid, iif(json_valid(reading), reading ->> 'time', NULL)
			FROM bearings CROSS JOIN history
			ON bearing = name AND seq = (SELECT max(seq) FROM history WHERE bearing = name))
		INSERT INTO departed SELECT name, NULL FROM newest
		WHERE time != (SELECT time FROM newest ORDER BY place DESC LIMIT 1)`)
	if w.err != nil {
		return w.err
	}
	setups, err := column[string](tx, `SELECT setup FROM bearings UNION SELECT setup FROM resets`)
	if err != nil {
		return err
	}
	for _, setup := range setups {
		w.exec(`UPDATE bearings SET setup = ? WHERE setup = ?`, withSegment(setup), setup)
		w.exec(`UPDATE resets SET setup = ? WHERE setup = ?`, withSegment(setup), setup)
	}
	return w.err
}

var snapshotSamples = regexp.MustCompile(`in snapshots of (\d+) samples`)

// withSegment adds the segment length of format 1, whatever dsp chooses today.
func withSegment(setup string) string {
	return snapshotSamples.ReplaceAllString(setup, fmt.Sprintf("$0 and segments of %d", segmentOf(setup)))
}

// segmentOf returns the one that format 1 had with a setup, or 0 if that names no snapshot.
func segmentOf(setup string) int {
	match := snapshotSamples.FindStringSubmatch(setup)
	if match == nil {
		return 0
	}
	samples, _ := strconv.Atoi(match[1]) // they are digits
	return min(4096, 1<<bits.Len(uint(samples/4))/2)
}
