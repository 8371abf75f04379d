package recording

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// The first rows of a plain table tell its columns apart, and give the rate. Of a wide one, fewer are kept.
const (
	surveyRows   = 100_000
	surveyValues = 2_000_000
)

// tableForm says what a table's columns hold.
type tableForm struct {
	channelSet
	// filled counts the columns up to the last that is ever filled, and required up to the last that mostly is.
	filled, required int
	// time is nil unless a column is followed for jumps.
	time     *timing
	rateHz   float64
	settings []setting
	// plain is false for a data set, whose headers do not matter.
	plain bool
	// commaInDoubt is true if nothing shows that commas separate the columns.
	commaInDoubt bool
	commaIsMark  bool
}

// dataSetForm needs only the count of the columns from a file.
func dataSetForm(path string, l *layout) (*tableForm, error) {
	t := table{columns: l.columns, required: l.columns}
	if err := t.open(path); err != nil {
		return nil, err
	}
	defer t.close()
	if err := t.next(); err != nil {
		return nil, err
	}
	f := &tableForm{required: t.columns, rateHz: l.rateHz}
	f.path, f.columns = path, make([]column, t.columns)
	for c := l.clockColumns; c < t.columns; c++ {
		f.numbered = append(f.numbered, c)
	}
	for i, name := range l.axes {
		f.columns[l.clockColumns+i].name = name
	}
	return f, nil
}

// surveyTable learns a plain table's form from its first rows.
func surveyTable(path string, ignoreTime bool) (*tableForm, error) {
	t := table{wideAsHeader: true}
	seen, err := tallyRows(&t, path)
	if seen.commas.asMark && !seen.commas.asSeparator {
		t = table{commaIsMark: true}
		seen, err = tallyRows(&t, path)
	}
	if err != nil {
		return nil, err
	}
	f := &tableForm{plain: true, commaIsMark: t.commaIsMark, settings: t.settings()}
	f.path, f.columns, f.filled = path, seen.columns, 1
	for i := range f.columns {
		c := &f.columns[i]
		c.summarise()
		c.isSparse = 2*seen.cells[i].filled < seen.rows
		c.mayBeGrouped = seen.cells[i].mayBeGrouped()
		if seen.cells[i].filled > 0 {
			f.filled = i + 1
		}
		if !c.isSparse {
			f.required = i + 1
		}
	}
	complete := f.name(&t)
	for i, c := range f.columns {
		if err := seen.cells[i].tags.check(c, seen.rows); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	if len(f.numbered) == 0 {
		return nil, fmt.Errorf("%s: every column is a time, an index or text, and none holds vibration", path)
	}
	showsSeparator := func(c column) bool { return c.fractional || c.isClock || c.isText }
	f.commaInDoubt = t.separator == ',' && !complete && !slices.ContainsFunc(f.columns, showsSeparator)
	if ignoreTime {
		return f, nil
	}
	return f, f.measure(&t)
}

// name gives each column its heading, and numbers the channels. It reports whether the header names them all.
func (f *tableForm) name(t *table) bool {
	headings, complete := f.headings(t)
	for i, h := range headings {
		c := &f.columns[i]
		c.heading = h
		c.title = fmt.Sprintf("column %d", i+1)
		c.words = wordsOf(h.name)
		if h.name != "" {
			c.title += fmt.Sprintf(" (%.40q)", h.name)
		}
		if f.filled == 1 && strings.Count(h.name, " ") >= 2 { // a title, as in "Pump at full load"
			c.words = ""
		}
		if c.timeRank() == channelRank {
			f.numbered = append(f.numbered, i)
		}
	}
	for n, u := range f.channelUnits(t) {
		f.columns[f.numbered[n]].unit = u
	}
	return complete
}

// channelUnits returns each channel's unit in a file: that of its heading, or else the preamble's.
func (f *tableForm) channelUnits(t *table) []unit {
	headings, _ := f.headings(t)
	listed, _ := t.listedUnits()
	all := unitsFor(len(f.numbered), listed)
	for n, i := range f.numbered {
		all[n] = cmp.Or(headings[i].unit, all[n])
	}
	return all
}

func (f *tableForm) choose(channels []int, scale float64) (choice, error) {
	for _, i := range f.numbered {
		if c := f.columns[i]; f.commaInDoubt && c.deviation > 0 {
			return choice{}, fmt.Errorf("%s: %s holds only whole numbers, so its comma may be a decimal mark: "+
				"save it with decimal points, or name each column in a header", f.path, c.title)
		}
	}
	for _, channel := range channels {
		if c := f.columns[f.numbered[channel-1]]; c.mayBeGrouped {
			return choice{}, fmt.Errorf("%s: %s seems to have thousands separators, which look like decimal marks: "+
				"save it without them", f.path, c.title)
		}
	}
	picked, err := f.pick(channels, scale)
	picked.rateHz = cmp.Or(f.rateHz, sampleRate(f.settings))
	picked.rpm = shaftRPM(append(f.steadyColumns(), f.settings...))
	return picked, err
}

// survey calls row for the first rows. Damage after enough of them is left for the
// replay to meet, so that the readings before it stand.
func survey(t *table, path string, row func() error) error {
	if err := t.open(path); err != nil {
		return err
	}
	defer t.close()
	for rows := 0; rows < surveyRows && rows*t.columns < max(surveyValues, minFrames*t.columns+1); rows++ {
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

// measure finds the pace of the best time column, and the rate if its unit is known.
func (f *tableForm) measure(t *table) error {
	best := bestTime(f.columns, func(int) bool { return true })
	if best < 0 {
		return nil
	}
	c := f.columns[best]
	time := timeColumn{column: best, date: -1, isClock: c.isClock}
	if c.isClock {
		time.date = slices.IndexFunc(f.columns, func(c column) bool { return c.isDate })
	}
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
	p := measurePace(times, reading.resolution(times[len(times)-1]))
	if p.step == 0 {
		return fmt.Errorf("%s: the time in column %d does not rise often enough to follow; "+
			"if the rows are in order, give --ignore-time and --rate", f.path, best+1)
	}
	_, listed := t.listedUnits()
	c.unit = cmp.Or(c.unit, listed)
	f.time, f.rateHz = &timing{timeColumn: time, pace: p}, c.rateAt(p, times[0])
	if p.bunchedStep > 0 {
		return fmt.Errorf("%s: the times in column %d come in bunches, as when rows are stamped on arrival; "+
			"if no samples were lost, give --ignore-time and --rate%s", f.path, best+1, meanRate(f.rateHz, p))
	}
	return nil
}

func meanRate(rateHz float64, p pace) string {
	if rateHz == 0 {
		return ""
	}
	return fmt.Sprintf(" (on average it is %.4g Hz)", rateHz*p.step/p.bunchedStep)
}
