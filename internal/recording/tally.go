package recording

import (
	"bytes"
	"math"
	"regexp"
)

// grouped may have a thousands separator as well as a decimal mark.
var grouped = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}[.,]\d{3}$`)

// tally is what a table's first rows hold.
type tally struct {
	rows    int
	columns []column
	cells   []cellTally
	commas  commaEvidence
}

// cellTally is how one column's cells are written.
type cellTally struct {
	tags tags
	// filled counts those that are neither empty nor a sign for it, such as NaN.
	filled int
	// Of the numbers, bare have no mark, and decimal one that cannot be a thousands separator.
	bare, grouped, decimal int
}

// mayBeGrouped is true of "512" among "1.250" and "12.007": decimals would be "512.000", or else "1.25".
func (s *cellTally) mayBeGrouped() bool {
	return s.decimal == 0 && s.bare > 0 && s.grouped >= minFrames/2
}

func tallyRows(t *table, path string) (*tally, error) {
	seen := new(tally)
	return seen, survey(t, path, func() error {
		seen.note(t)
		return nil
	})
}

func (s *tally) note(t *table) {
	if s.rows == 0 {
		s.columns = make([]column, t.columns)
		s.cells = make([]cellTally, t.columns)
		for i, cell := range t.cells {
			s.columns[i] = column{isDate: dateOnly.Match(cell), isClock: moment.Match(cell), isText: true}
		}
	}
	s.rows++
	s.commas.note(t)
	for i, cell := range t.cells {
		if len(cell) > 0 {
			s.cells[i].note(&s.columns[i], cell)
		}
	}
}

func (s *cellTally) note(c *column, cell []byte) {
	s.tags.note(cell)
	c.isText = c.isText && isWord(cell)
	if c.isDate || c.isClock || c.isText {
		s.filled++
		return
	}
	value, err := parseNumber(cell)
	if math.IsNaN(value) || err != nil && noValue.Match(cell) {
		return
	}
	s.filled++
	if err != nil || math.Abs(value) >= maxNumber {
		return
	}
	c.values = append(c.values, value)
	switch {
	case s.decimal > 0:
	case !bytes.ContainsAny(cell, ".,"):
		s.bare++
	case grouped.Match(cell):
		s.grouped++
	default:
		s.decimal++
	}
}

// commaEvidence tells one column with decimal commas from two of whole numbers.
type commaEvidence struct{ asMark, asSeparator bool }

func (e *commaEvidence) note(t *table) {
	e.asSeparator = e.asSeparator || t.separator != ',' || t.width != 2 || len(t.cells) < 2
	if e.asSeparator {
		return
	}
	whole, fraction := t.cells[0], t.cells[1]
	onlyDigits := func(cell []byte) bool { return len(cell) > 0 && len(bytes.TrimLeft(cell, "0123456789")) == 0 }
	e.asSeparator = !onlyDigits(bytes.TrimPrefix(whole, []byte("-"))) || !onlyDigits(fraction)
	e.asMark = e.asMark || string(whole) == "-0" // which no count is written as
}
