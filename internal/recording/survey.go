package recording

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
)

const (
	// surveyRows at the start of a plain table tell its columns apart, and give the rate.
	surveyRows = 100_000
	// A time column without a unit is taken for seconds only if that gives such a rate.
	slowestUnstatedHz = 50
	// From here on, one that rises very finely may be a spreadsheet's count of days.
	firstSerialDay = 30_000
)

// surveyTable learns a plain table's form from its first rows.
func surveyTable(path string, ignoreTime bool) (*tableForm, error) {
	f := &tableForm{path: path, plain: true}
	var t table
	var commas commaEvidence
	note := func() error {
		f.note(&t)
		commas.note(&t)
		return nil
	}
	err := survey(&t, path, note)
	if f.commaIsMark = commas.asMark && !commas.asSeparator; f.commaIsMark {
		f.columns, t = nil, table{commaIsMark: true}
		err = survey(&t, path, note)
	}
	if err != nil {
		return nil, err
	}
	headings, complete := t.headings()
	time, best, general := timeColumn{date: -1}, 1, t.generalUnit()
	for i := range f.columns {
		c := &f.columns[i]
		c.heading = headings[i]
		switch rank := c.timeRank(); {
		case rank == 0:
			c.unit, f.vibration = cmp.Or(c.unit, general), append(f.vibration, i)
		case rank > best:
			time.column, time.isClock, best = i, c.isClock, rank
		}
	}
	if len(f.vibration) == 0 {
		return nil, fmt.Errorf("%s: every column is a time, an index or text, and none holds vibration", path)
	}
	if time.isClock {
		time.date = slices.IndexFunc(f.columns, func(c column) bool { return c.isDate })
	}
	f.commaInDoubt = t.separator == ',' && !complete && !slices.ContainsFunc(f.columns, func(c column) bool { return c.fractional || c.isClock })
	if best == 1 || ignoreTime {
		return f, nil
	}
	return f, f.measure(&t, time)
}

// commaEvidence tells one column with decimal commas from two of whole numbers.
type commaEvidence struct{ asMark, asSeparator bool }

func (e *commaEvidence) note(t *table) {
	if e.asSeparator = e.asSeparator || t.separator != ',' || len(t.cells) != 2; e.asSeparator {
		return
	}
	whole, fraction := t.cells[0], t.cells[1]
	onlyDigits := func(cell []byte) bool { return len(cell) > 0 && len(bytes.TrimLeft(cell, "0123456789")) == 0 }
	e.asSeparator = !onlyDigits(bytes.TrimPrefix(whole, []byte("-"))) || !onlyDigits(fraction)
	e.asMark = e.asMark || string(whole) == "-0" // which no count is written as
}

// survey calls row for the first rows. Damage after enough of them is left for the
// replay to meet, so that the readings before it stand.
func survey(t *table, path string, row func() error) error {
	if err := t.open(path); err != nil {
		return err
	}
	defer t.close()
	for rows := range surveyRows {
		err := t.next()
		if err == nil {
			err = row()
		}
		switch {
		case err != nil && rows >= minFrames:
			return nil
		case errors.Is(err, io.EOF):
			return tooShort(path, rows)
		case err != nil:
			return err
		}
	}
	return nil
}

func (f *tableForm) note(t *table) {
	first := f.columns == nil
	if first {
		f.columns = make([]column, t.columns)
	}
	for i, cell := range t.cells {
		c := &f.columns[i]
		if first {
			c.isDate, c.isClock, c.isText = dateOnly.Match(cell), moment.Match(cell), true
		}
		if c.isText = c.isText && (len(cell) == 0 || isWord(cell)); c.isDate || c.isClock || c.isText {
			continue
		}
		value, err := parseNumber(cell)
		switch {
		case err != nil || math.IsNaN(value):
			continue
		case !first && value > c.latest:
			c.rises, c.up = c.rises+1, c.up+value-c.latest
		case !first && value < c.latest:
			c.falls, c.down = c.falls+1, c.down+c.latest-value
		}
		c.latest, c.fractional = value, c.fractional || value != math.Trunc(value)
	}
}

// measure finds the pace of a time column, and the rate if its unit is known.
func (f *tableForm) measure(t *table, time timeColumn) error {
	var times []float64
	reading := time
	err := survey(t, f.path, func() error {
		at, err := reading.read(t.cells)
		if err != nil {
			return fmt.Errorf("%s: %w", t.where(), err)
		}
		times = append(times, at)
		return nil
	})
	if err != nil {
		return err
	}
	p, c := measurePace(times, reading.resolution(times[len(times)-1])), f.columns[time.column]
	if p.step == 0 {
		return fmt.Errorf("%s: the time in column %d does not rise often enough to follow; if the rows are in order, give --ignore-time and --rate", f.path, time.column+1)
	}
	f.time = &timing{timeColumn: time, pace: p}
	switch {
	case c.isClock:
		f.rateHz = p.rateHz(1)
	case c.unit.of == duration:
		f.rateHz = p.rateHz(c.unit.size)
	case times[0] > firstSerialDay && p.step < 1/day.Seconds():
	case p.rateHz(1) >= slowestUnstatedHz:
		f.rateHz = p.rateHz(1)
	}
	return nil
}
