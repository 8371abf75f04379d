package modelinput

import "math"

// Width is the length of a model's input: the pooled bands, the pooled level,
// the recent level and the root of the HI.
const Width = Bands + 3

const (
	// A step lasts 1/32 of the age at its start. Ten years of 50 s snapshots
	// then fit the encoder's 509 steps, nothing is ever pooled again, and a
	// slower life is the same sequence, shifted.
	stepsPerAge = 32
	// recentSnapshots is the shortest time constant of any average.
	recentSnapshots = 4
	// bandScale and bandLimit bring log powers to the size of the other inputs.
	bandScale = 0.25
	bandLimit = 12
)

// Pool folds observations into steps that lengthen with the bearing's age.
// The zero value is empty and ready.
type Pool struct {
	Count int64 `json:"count"`
	// StepStart is the Count at which the last step closed.
	StepStart   int64          `json:"step_start"`
	Bands       [Bands]float64 `json:"bands"`
	Level       float64        `json:"level"`
	RecentLevel float64        `json:"recent_level"`
	HI          float64        `json:"hi"`
}

// Add takes the next observation, and reports whether it closes a step. An
// exponential average stands in for the step's mean, so that an input is no
// noisier early in a step than at its end.
func (p *Pool) Add(o *Observation) (closes bool) {
	length := max(p.StepStart/stepsPerAge, 1)
	weight := 1 / float64(max(length, recentSnapshots))
	for i, band := range &o.Bands {
		p.Bands[i] += weight * (band - p.Bands[i])
	}
	p.Level += weight * (o.Level - p.Level)
	p.RecentLevel += (o.Level - p.RecentLevel) / recentSnapshots
	p.HI = o.HI
	p.Count++
	if closes = p.Count-p.StepStart >= length; closes {
		p.StepStart = p.Count
	}
	return closes
}

// Input returns the model's input for the step under way.
func (p *Pool) Input() []float32 {
	input := make([]float32, 0, Width)
	for _, band := range &p.Bands {
		input = append(input, float32(bandScale*min(max(band, -bandLimit), bandLimit)))
	}
	return append(input, float32(p.Level), float32(p.RecentLevel), float32(math.Sqrt(p.HI)))
}
