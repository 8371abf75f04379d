package recording

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
)

const (
	// rateTolerance is how far two rates may differ and still be one.
	rateTolerance = 0.01
	// mostLost is the share of a snapshot's samples that a reading can do without.
	mostLost = 0.05
	// maxGapFrames keeps sums of frames far from overflow.
	maxGapFrames = 1 << 50
)

// timeColumn reads the cells of one file that tell when a row was sampled.
type timeColumn struct {
	// column holds a number, or if isClock a time of day. date is another column or -1.
	column, date int
	isClock      bool

	calendar calendar
	joined   []byte
	// finest is the smallest last digit so far, and figures the most that any number had.
	finest  float64
	figures int
}

// read returns a row's time in the column's own unit.
func (c *timeColumn) read(cells [][]byte) (at float64, err error) {
	cell, resolution := cells[c.column], 0.0
	if c.date >= 0 {
		c.joined = append(append(append(c.joined[:0], cells[c.date]...), ' '), cell...)
		cell = c.joined
	}
	if c.isClock {
		at, resolution, err = c.calendar.seconds(cell)
		if err != nil {
			return 0, fmt.Errorf("column %d holds %.40q, %w", c.column+1, cell, err)
		}
	} else {
		at, err = parseNumber(cell)
		if err != nil || !(math.Abs(at) < maxNumber) {
			return 0, fmt.Errorf("column %d holds %.40q, which is not a time or an index", c.column+1, cell)
		}
		figures, place := precision(cell)
		c.figures = max(c.figures, figures)
		resolution = math.Pow10(place)
	}
	if c.finest == 0 || resolution < c.finest {
		c.finest = resolution
	}
	return at, nil
}

// precision returns a number's significant figures, and the power of ten of the last.
func precision(number []byte) (figures, place int) {
	inFraction := false
	for i, c := range number {
		switch {
		case c == '.' || c == ',':
			inFraction = true
		case c == 'e' || c == 'E':
			exponent, _ := strconv.Atoi(string(number[i+1:])) // the number has been parsed
			return figures, place + exponent
		case c-'0' <= 9:
			if c != '0' || figures > 0 {
				figures++
			}
			if inFraction {
				place--
			}
		}
	}
	return figures, place
}

// resolution is how coarsely a time is written. With a fixed number of figures, as in
// 1.2345e+02, it grows with the time.
func (c *timeColumn) resolution(at float64) float64 {
	const float64Figures = 16
	if c.isClock || at == 0 {
		return c.finest
	}
	leading := int(math.Floor(math.Log10(math.Abs(at))))
	return max(c.finest, math.Pow10(leading+1-min(c.figures, float64Figures)))
}

// pace is how a time column advances.
type pace struct {
	// step is from one row to the next, and doubt its relative uncertainty.
	step, doubt float64
	// rounded is true if the steps vary because the times have too few digits.
	rounded bool
	// bunchedStep is the mean of all steps if jumps are too frequent to be losses, and otherwise 0.
	bunchedStep float64
}

// measurePace leaves jumps out. The step is 0 if the times show none.
func measurePace(times []float64, resolution float64) (p pace) {
	var steps, rises []float64
	for i := 1; i < len(times); i++ {
		steps = append(steps, times[i]-times[i-1])
		if steps[i-1] > 0 {
			rises = append(rises, steps[i-1])
		}
	}
	if len(rises) < 2 {
		return p
	}
	slices.Sort(rises)
	usual, odd := rises[(len(rises)-1)/2], 0
	for _, step := range steps {
		if off := math.Abs(step - usual); off > resolution/2 && off < 1.5*resolution {
			odd++
		}
	}
	p.rounded = odd > len(steps)/100
	slack := p.slack(usual, resolution)
	// Where rows share a time, only those between its first and last change count.
	steps = steps[slices.IndexFunc(steps, func(step float64) bool { return step > 0 })+1:]
	for steps[len(steps)-1] <= 0 {
		steps = steps[:len(steps)-1]
	}
	sum, count, runs := 0.0, 0, 1
	for _, step := range steps {
		if step >= 0 && math.Abs(step-usual) <= slack {
			sum, count = sum+step, count+1
		} else {
			runs++
		}
	}
	if sum > 0 {
		p.step = sum / float64(count)
		p.doubt = min(float64(2*runs)*min(resolution, p.step)/sum, rateTolerance/10)
	}
	mean := floats.Sum(steps) / float64(len(steps))
	if runs > steadyRows && count < runs*minFrames && mean > (1+mostLost)*p.step {
		p.bunchedStep = mean
	}
	return p
}

// slack is how far a step may be from the usual one.
func (p pace) slack(usual, resolution float64) float64 {
	const margin = 1.01
	if p.rounded || resolution > margin*usual {
		return max(usual/2, margin*resolution)
	}
	return usual / 2
}

// rateHz is the roundest rate that the times allow, given their unit in seconds.
func (p pace) rateHz(seconds float64) float64 {
	const float32Error = 1e-6 // instruments often keep times so, and print more digits
	measured := 1 / (p.step * seconds)
	for figures := 1; figures < 10; figures++ {
		round, _ := strconv.ParseFloat(strconv.FormatFloat(measured, 'g', figures, 64), 64)
		if math.Abs(round/measured-1) <= max(p.doubt, float32Error) {
			return round
		}
	}
	return measured
}

// timing checks that one file's rows follow each other at a pace.
type timing struct {
	timeColumn
	pace
	// The rows since anchor show a change of rate that is too small for one step to show.
	previous, anchor float64
	rows             int
	started          bool
}

// missedBefore returns how many rows are missing before this one.
func (t *timing) missedBefore(cells [][]byte) (int, error) {
	at, err := t.read(cells)
	if err != nil {
		return 0, err
	}
	step := at - t.previous
	t.previous, t.rows = at, t.rows+1
	if !t.started {
		t.started, t.anchor, t.rows = true, at, 0
		return 0, nil
	}
	due := float64(t.rows) * t.step
	drift := math.Abs(at-t.anchor-due) - rateTolerance*due
	slack := t.step / 2
	if math.Abs(step-t.step) > slack || drift > 2*slack {
		slack = t.slack(t.step, t.resolution(at))
	}
	flaw := ""
	switch {
	case step < 0:
		flaw = "goes back"
	case step > t.step+slack && step < maxGapFrames*t.step:
		t.anchor, t.rows = at, 0
		return max(int(math.Round(step/t.step))-1, 1), nil
	case step == 0 && slack < t.step:
		flaw = "repeats"
	case math.Abs(step-t.step) > slack || drift > 2*slack:
		flaw = "changes its pace"
	case due > 1000*max(slack, t.finest):
		t.anchor, t.rows = at, 0
	}
	if flaw != "" {
		return 0, fmt.Errorf("the time in column %d %s, at %.40q; "+
			"if the samples are evenly spaced all the same, give --ignore-time and --rate",
			t.column+1, flaw, cells[t.column])
	}
	return 0, nil
}
