package recording

import (
	"fmt"
	"maps"
	"slices"
)

// These are more sensors than a logger takes turns between.
const mostTags, mostNumberedTags = 32, 8

// tags follows a column that may say which sensor each row is from.
type tags struct {
	// rows counts each text, until there are too many.
	rows    map[string]int
	latest  string
	changes int
}

func (t *tags) note(cell []byte) {
	if len(t.rows) > mostTags {
		return
	}
	if t.rows == nil {
		t.rows, t.latest = map[string]int{}, string(cell)
	}
	if string(cell) != t.latest {
		t.latest, t.changes = string(cell), t.changes+1
	}
	t.rows[t.latest]++
}

// check refuses rows from several sensors. A state, unlike a tag, seldom changes or is mostly the same.
func (t *tags) check(c column, rows int) error {
	if len(t.rows) < 2 || len(t.rows) > mostTags || c.fractional || c.isClock || c.isDate || c.counts() {
		return nil
	}
	isText := len(c.values) == 0
	commonest := slices.Max(slices.Collect(maps.Values(t.rows)))
	takesTurns := t.changes >= steadyRows && commonest < rows*9/10 && !c.isSparse
	if !isText {
		// Samples do not only step on to the next number, or start over.
		takesTurns = t.changes == rows-1 && c.up == float64(c.rises) && c.rises >= c.falls
	}
	if !takesTurns && !tagName.MatchString(c.name) || !isText && len(t.rows) > mostNumberedTags {
		return nil
	}
	return fmt.Errorf("%s tags the rows as those of %d sensors, such as %.20q: save each sensor's rows as a file "+
		"of its own, or remove that column if they are from one", c.title, len(t.rows), t.latest)
}
