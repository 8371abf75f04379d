package health

import (
	"math"
	"slices"
	"time"
)

const (
	// quickSnapshots is the time constant against which a change is sudden.
	quickSnapshots = 4
	// A step of three times the usual one starts a disturbance, and it is over
	// within two of where it began. Long snapshots have almost no usual step.
	suddenSteps, returnedSteps = 3, 2
	leastStep                  = 0.01
	// burstSnapshots is the least that a sudden change must last to count.
	burstSnapshots = 16
	// If by then under a third of it is left, that rest is drift, and the change has passed.
	passedShare = 1.0 / 3
)

// disturbance keeps a sudden change out of the HI until it has lasted. Wear
// stays, while a burst, a cold start or fresh grease goes away again.
type disturbance struct {
	Quick []float64 `json:"quick"`
	// Steps and MeanSquare describe the first steps, which set the usual one.
	Steps      int     `json:"steps"`
	MeanSquare float64 `json:"mean_square"`
	// Origin is Quick, and Smoothed the indicator's, from before the change. Both
	// are nil while there is none.
	Origin   []float64 `json:"origin"`
	Smoothed []float64 `json:"smoothed"`
	Lasted   stay      `json:"lasted"`
	// Furthest is the largest distance from Origin.
	Furthest float64 `json:"furthest"`
}

// holds takes the next median spectrum and reports whether it is in doubt. If a
// change has gone away, it puts smoothed back as it was.
func (d *disturbance) holds(median, smoothed []float64, span, patience time.Duration) bool {
	step, usual := meanDistance(median, d.Quick), max(math.Sqrt(d.MeanSquare), leastStep)
	switch {
	case d.Origin != nil:
		d.follow(median, smoothed, usual, patience)
	case d.Steps >= knownAfter+medianSnapshots && step > suddenSteps*usual:
		d.Origin, d.Smoothed, d.Lasted, d.Furthest = slices.Clone(d.Quick), slices.Clone(smoothed), stay{}, step
	case d.Steps < onsetWindow:
		d.Steps++
		d.MeanSquare += (step*step - d.MeanSquare) / float64(d.Steps)
	}
	for i, share := range median {
		d.Quick[i] += (share - d.Quick[i]) / quickSnapshots
	}
	d.Lasted = stay{d.Lasted.Snapshots + 1, d.Lasted.Time + span}
	return d.Origin != nil
}

// follow ends a disturbance that has passed or has lasted.
func (d *disturbance) follow(median, smoothed []float64, usualStep float64, patience time.Duration) {
	away := meanDistance(median, d.Origin)
	d.Furthest = max(d.Furthest, away)
	lasted := d.Lasted.Snapshots >= burstSnapshots && d.Lasted.Time >= patience
	passed := away < returnedSteps*usualStep || lasted && away < passedShare*d.Furthest
	if passed {
		copy(smoothed, d.Smoothed)
		copy(d.Quick, median)
	}
	if passed || lasted {
		d.Origin, d.Smoothed = nil, nil
	}
}

func meanDistance(a, b []float64) (mean float64) {
	for i := range a {
		mean += distance(a[i], b[i]) / float64(len(a))
	}
	return mean
}
