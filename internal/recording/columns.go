package recording

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// maxNumber is beyond any time or sample, and keeps their squares finite.
const maxNumber = 1e30

// heading is what a file says of one column.
type heading struct {
	name string
	unit unit
}

// column is one of a table or of a MAT file, as its heading and its first values show it.
type column struct {
	heading
	// title names it in messages, and words are those of its name that tell what it holds.
	title, words            string
	isDate, isClock, isText bool
	// isSparse is true if most rows have nothing in it, and mayBeGrouped if its 1.234 may be 1234.
	isSparse, mayBeGrouped bool
	values                 []float64

	// The rest sums the values up. up and down add the rises and the falls.
	rises, falls    int
	up, down        float64
	mean, deviation float64
	fractional      bool
}

func (c *column) summarise() {
	for i, value := range c.values {
		step := value - c.values[max(i-1, 0)]
		if step > 0 {
			c.rises, c.up = c.rises+1, c.up+step
		} else if step < 0 {
			c.falls, c.down = c.falls+1, c.down-step
		}
		c.fractional = c.fractional || value != math.Trunc(value)
	}
	if len(c.values) > 1 {
		c.mean, c.deviation = stat.MeanStdDev(c.values, nil)
	}
}

// counts reports whether it goes one way as a time or an index does, even one that
// starts over or jitters. Vibration falls as often as it rises, and as far.
func (c column) counts() bool {
	most := max(c.rises, c.falls)
	fewest := min(c.rises, c.falls)
	return most >= 2 && most > 20*fewest || c.rises >= minFrames/2 && c.up > 2*c.down
}

// unitIn is a heading's unit, unless that is the H of a horizontal axis or the D of a drive end.
func (c column) unitIn(h heading) unit {
	if (h.unit == units["h"] || h.unit == units["d"]) && !c.counts() {
		return unit{}
	}
	return h.unit
}

// namesTime is false for a "t" that is tangential vibration, or a temperature.
func (c column) namesTime() bool {
	named := c.unit.of == duration || !c.unit.isKnown() && timeName.MatchString(c.name)
	return named && (c.counts() || c.falls == 0)
}

// Ranks of a column as a source of time. Those above these are better and better ones.
const (
	channelRank = iota
	leftOutRank
)

func (c column) timeRank() int {
	switch {
	case c.isDate || c.isText || c.isSparse && c.counts():
		return leftOutRank
	case c.namesTime() && c.counts() && c.up > 10*c.down: // not the part of a second beside a clock
		return leftOutRank + 5
	case c.isClock:
		return leftOutRank + 4
	case c.namesTime():
		return leftOutRank + 3
	case !c.counts() || c.unit.of == acceleration || c.unit.isOther():
		return channelRank
	case otherName.MatchString(c.words):
		return leftOutRank
	case c.fractional:
		return leftOutRank + 2
	}
	return leftOutRank + 1
}

// bestTime returns the index of the best source of time among the columns that fit, or -1.
func bestTime(columns []column, fits func(i int) bool) int {
	best, bestRank := -1, leftOutRank
	for i, c := range columns {
		if rank := c.timeRank(); rank > bestRank && fits(i) {
			best, bestRank = i, rank
		}
	}
	return best
}

// rateAt returns the rate that a time column's pace gives, or 0 if its unit cannot be told.
func (c column) rateAt(p pace, first float64) float64 {
	// Unix time is from 1e9 to 4e9 s in this century. A spreadsheet's count of days is over 30,000.
	const unixFrom, unixTo, firstSerialDay = 1e9, 4e9, 30_000
	seconds := 0.0
	switch {
	case c.isClock:
		return p.rateHz(1)
	case c.unit.of == duration:
		return p.rateHz(c.unit.size)
	case c.unit.of != unknown && (first <= firstSerialDay || p.step >= 1/day.Seconds()):
		seconds = 1
	}
	for _, size := range []float64{1, 1e-3, 1e-6, 1e-9} {
		if first*size >= unixFrom && first*size < unixTo {
			seconds = size
		}
	}
	if seconds == 0 || p.rateHz(seconds) < slowestUnstatedHz {
		return 0
	}
	return p.rateHz(seconds)
}

// isPulseTrain reports whether it jumps between two levels, as a tachometer's output does.
// Even a sine spends half of its time in the middle 70% of its range.
func (c column) isPulseTrain() bool {
	if c.deviation == 0 {
		return false
	}
	low, high := floats.Min(c.values), floats.Max(c.values)
	middle, between, edges := (low+high)/2, 0, 0
	for i, value := range c.values[1:] {
		if math.Abs(value-middle) < 0.35*(high-low) {
			between++
		}
		if (value > middle) != (c.values[i] > middle) {
			edges++
		}
	}
	return edges >= 4 && between < len(c.values)/4
}

// isMagnitudeOf reports whether each value is the length of the vector of three axes.
func (c column) isMagnitudeOf(axes []column) bool {
	unlike := func(axis column) bool { return len(axis.values) != len(c.values) }
	if len(axes) != 3 || c.deviation == 0 || slices.ContainsFunc(axes, unlike) {
		return false
	}
	off := 0.0
	for i, value := range c.values {
		x, y, z := axes[0].values[i], axes[1].values[i], axes[2].values[i]
		off += math.Abs(value - math.Sqrt(x*x+y*y+z*z))
	}
	return off < 0.1*c.deviation*float64(len(c.values)) // which allows for rounding
}
