package modelinput

import (
	"slices"

	"edged/dsp"
)

// The parts of HIWSAN's input, after the pooled bands.
const (
	// LevelsAt is where the lowest level and the largest rise above it lie.
	LevelsAt = Bands
	// HIAt is where the HI's root lies.
	HIAt = LevelsAt + 2
	// AgeAt is where the age lies, which only the predictor sees.
	AgeAt = HIAt + 1
	// Width is the length of it all.
	Width = AgeAt + 1
)

const (
	// A step lasts 1/32 of the age at its start. Ten years of 50 s snapshots
	// then fit the encoder's 509 steps, nothing is ever pooled again, and a
	// slower life is the same sequence, shifted.
	stepsPerAge = 32
	// shortestAverage is the least time constant of the pooling, in snapshots.
	shortestAverage = 4
	// medianSnapshots keeps a knock or a run-up out of the running extremes.
	medianSnapshots = 5
	// The bands are scaled down, so that 64 of them do not drown the other inputs.
	bandScale = 0.075
	bandLimit = 12
	// So are the levels, which carry over to other bearings less well than the HI.
	levelScale = 0.3
	hiScale    = 2
)

// Pool folds observations into steps that lengthen with the bearing's age.
// The zero value is empty and ready.
type Pool struct {
	Count int64 `json:"count"`
	// StepStart is the Count at which the last step closed.
	StepStart    int64                    `json:"step_start"`
	Bands        [Bands]float64           `json:"bands"`
	RecentLevels [medianSnapshots]float64 `json:"recent_levels"`
	Level        float64                  `json:"level"`
	// Lowest and Rise never turn back, like the HI. Given the level itself, a model
	// takes self-healing for a new lease of life.
	Lowest float64 `json:"lowest"`
	Rise   float64 `json:"rise"`
	HI     float64 `json:"hi"`
}

// StepLength returns how many snapshots the step that starts at an age lasts.
func StepLength(age int64) int64 { return max(age/stepsPerAge, 1) }

// Add takes the next observation, and reports whether it closes a step. An
// exponential average stands in for the step's mean, so that an input is no
// noisier early in a step than at its end.
func (p *Pool) Add(o *Observation) (closes bool) {
	length := StepLength(p.StepStart)
	weight := 1 / float64(max(length, shortestAverage))
	for i, band := range &o.Bands {
		p.Bands[i] += weight * (band - p.Bands[i])
	}
	p.RecentLevels[p.Count%medianSnapshots] = o.Level
	level := dsp.MedianOfFive(&p.RecentLevels)
	p.Level += weight * (level - p.Level)
	p.Lowest = min(p.Lowest, p.Level)
	p.Rise = max(p.Rise, level-p.Lowest)
	p.HI = o.HI

	p.Count++
	closes = p.Count-p.StepStart >= length
	if closes {
		p.StepStart = p.Count
	}
	return closes
}

// ForgetPeak drops a rise in level that has turned out not to be wear.
func (p *Pool) ForgetPeak(present float64) {
	p.Level, p.Rise = present, min(p.Rise, max(present-p.Lowest, 0))
}

// Input returns the model's input for the step under way. The bands are sorted
// by their change: which of them a defect excites differs from rig to rig.
func (p *Pool) Input() []float32 {
	input := make([]float32, 0, Width)
	for _, band := range &p.Bands {
		input = append(input, float32(bandScale*min(max(band, -bandLimit), bandLimit)))
	}
	slices.Sort(input)
	return append(input, float32(levelScale*p.Lowest), float32(levelScale*p.Rise), float32(hiScale*Root(p.HI)),
		Clock(float64(p.Count)))
}
