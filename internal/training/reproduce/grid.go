package reproduce

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// grid holds a row of trials, one for each seed, for each of some cases.
type grid [][]*trial

// newGrid plans each case for each seed. A case whose bearings are missing has an empty row.
func (l *lab) newGrid(cases, seeds int, plan func(c, seed int) trial) grid {
	g := make(grid, cases)
	for c := range g {
		for seed := range seeds {
			if t := l.plan(plan(c, seed)); t != nil {
				g[c] = append(g[c], t)
			}
		}
	}
	return g
}

func (g grid) empty() bool { return len(slices.Concat(g...)) == 0 }

// A measure picks a figure from a trial's result on its first test, or NaN if it has none.
type measure func(result) float64

// cell averages a measure over the cases, and gives the mean and spread of that over the seeds.
func (g grid) cell(digits int, of measure) string {
	var means []float64
	for seed := 0; ; seed++ {
		var values []float64
		for _, row := range g {
			if seed < len(row) && !math.IsNaN(of(row[seed].results[0])) {
				values = append(values, of(row[seed].results[0]))
			}
		}
		if len(values) == 0 {
			break
		}
		means = append(means, stat.Mean(values, nil))
	}
	if len(means) == 0 {
		return "-"
	}
	mean, spread := stat.MeanStdDev(means, nil)
	if !(spread > 1e-12) {
		return fmt.Sprintf("%.*f", digits, mean)
	}
	return fmt.Sprintf("%.*f ± %.*f", digits, mean, digits, spread)
}

// atGatewayRate applies a measure to the life at 2 kHz.
func atGatewayRate(of measure) measure {
	return func(r result) float64 {
		if r.Slow == nil {
			return math.NaN()
		}
		return of(result{Score: *r.Slow})
	}
}

// span is the cases behind one row of a table.
type span struct {
	name     string
	from, to int
}

// spans returns one for each case that ran, and one for the mean of the first so many.
func (g grid) spans(names []string, averaged int) (all []span) {
	for c, name := range names {
		if len(g[c]) > 0 {
			all = append(all, span{name, c, c + 1})
		}
		if ran := len(all); c == averaged-1 && ran > 1 {
			all = append(all, span{fmt.Sprint("mean of these ", ran), 0, averaged})
		}
	}
	return all
}

func (s span) of(g grid) grid { return g[s.from:s.to] }

// quote returns the mean of a paper's figures for the cases that ran.
func (s span) quote(g grid, digits int, figures []float64) string {
	var values []float64
	if s.to > len(figures) {
		return "-"
	}
	for c := s.from; c < s.to; c++ {
		if len(g[c]) > 0 {
			values = append(values, figures[c])
		}
	}
	return fmt.Sprintf("%.*f", digits, stat.Mean(values, nil))
}
