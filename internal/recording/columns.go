package recording

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
)

// tableForm says what a table's columns hold.
type tableForm struct {
	path    string
	columns []column
	// vibration and chosen hold indexes of columns.
	vibration, chosen []int
	// gPerUnit has an entry for each chosen column.
	gPerUnit []float64
	// time is nil unless a column is followed for jumps.
	time   *timing
	rateHz float64
	// plain is false for a data set, whose headers do not matter.
	plain bool
	// commaInDoubt is true if nothing shows that commas separate the columns.
	commaInDoubt bool
	commaIsMark  bool
}

// column is what the header and the first rows show of one.
type column struct {
	heading
	isDate, isClock    bool
	isText, fractional bool
	rises, falls       int
	// up and down sum the rises and the falls.
	up, down, latest float64
}

// counts reports whether it goes one way as a time or an index does, even one that
// starts over or jitters. Vibration falls as often as it rises, and as far.
func (c column) counts() bool {
	most, fewest := max(c.rises, c.falls), min(c.rises, c.falls)
	return most >= 2 && most > 20*fewest || c.rises >= minFrames/2 && c.up > 2*c.down
}

// namesTime is false for a "t" that is tangential vibration, or a temperature.
func (c column) namesTime() bool {
	named := c.unit.of == duration || c.unit.of == unstated && timeName.MatchString(c.name)
	return named && (c.counts() || c.falls == 0)
}

// timeRank is higher for a better source of time, 1 for what is only left out, and
// 0 for vibration.
func (c column) timeRank() int {
	switch {
	case c.isDate || c.isText:
		return 1
	case c.namesTime() && c.counts() && c.up > 10*c.down: // not the part of a second beside a clock
		return 6
	case c.isClock:
		return 5
	case c.namesTime():
		return 4
	case !c.counts() || c.unit.of == acceleration || c.unit.of == unrelated:
		return 0
	case c.fractional:
		return 3
	}
	return 2
}

// dataSetForm needs only the count of the columns from a file.
func dataSetForm(path string, l *layout) (*tableForm, error) {
	t := table{columns: l.columns}
	if err := t.open(path); err != nil {
		return nil, err
	}
	defer t.close()
	if err := t.next(); err != nil {
		return nil, err
	}
	f := &tableForm{path: path, columns: make([]column, t.columns), rateHz: l.rateHz}
	for c := l.clockColumns; c < t.columns; c++ {
		f.vibration = append(f.vibration, c)
	}
	for i, name := range l.axes {
		f.columns[l.clockColumns+i].name = name
	}
	return f, nil
}

func (f *tableForm) describe() contents {
	all := contents{rateHz: f.rateHz}
	for _, i := range f.vibration {
		all.names = append(all.names, f.columns[i].name)
	}
	return all
}

func (f *tableForm) choose(channels []int, scale float64) (string, error) {
	var told []string
	for _, channel := range channels {
		i := f.vibration[channel-1]
		c, name := f.columns[i], fmt.Sprintf("column %d", i+1)
		if c.name != "" {
			name += fmt.Sprintf(" (%.40q)", c.name)
		}
		if err := f.checkScale(c, scale); err != nil {
			return "", fmt.Errorf("%s: %s %w", f.path, name, err)
		}
		f.chosen, f.gPerUnit = append(f.chosen, i), append(f.gPerUnit, cmp.Or(scale, c.unit.size, 1))
		switch {
		case scale > 0:
			name += fmt.Sprintf(" at %g g a unit", scale)
		case c.unit.of == acceleration:
			name += " in " + c.unit.name
		default:
			name += ", taken to be in g"
		}
		told = append(told, fmt.Sprintf("channel %d is %s", channel, name))
	}
	return strings.Join(told, "; "), nil
}

// checkScale catches the ways in which a column would be misread as g.
func (f *tableForm) checkScale(c column, scale float64) error {
	onlyWhole := !c.fractional && c.rises+c.falls > 0
	switch {
	case onlyWhole && f.commaInDoubt:
		return errors.New("holds only whole numbers, so its comma may be a decimal mark: save it with decimal points, or name each column in a header")
	case c.unit.of == unrelated || c.unit.of == duration:
		return fmt.Errorf("is in %s, which is not an acceleration: pick the vibration columns with --channels", c.unit.name)
	case scale > 0:
	case c.unit.of == uncalibrated:
		return fmt.Errorf("is in %s: give the g in one unit with --scale (a sensor of 100 mV/g has 10 in a V, and 0.01 in a mV)", c.unit.name)
	case onlyWhole && c.unit.of == unstated:
		return errors.New("holds only whole numbers, so it is not in g: give the g in one unit with --scale, or pick other columns with --channels")
	}
	return nil
}
