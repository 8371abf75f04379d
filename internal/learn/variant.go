package learn

import (
	"math"
	"math/rand/v2"

	"edged/internal/modelinput"
)

// A handful of lives would be learned by heart, so training sees variants of
// them: other lengths, other resonances, stronger and weaker changes.
const (
	// Lengths are log-uniform from a short bench test to three years of 50 s
	// snapshots. Age then says nothing, and the model must follow the wear.
	shortestVariant = 200
	longestVariant  = 2_000_000
	maxFrequencyLog = 0.7
	maxGainLog      = 0.4
)

// sequence is a variant of a life, pooled into the model's steps.
type sequence struct {
	inputs [][]float32
	// left is the share of the life that remains after each step.
	left []float64
}

func drawVariant(life *Life, rng *rand.Rand) sequence {
	spread := func(limit float64) float64 { return math.Exp(limit * (2*rng.Float64() - 1)) }
	length := int(shortestVariant * math.Pow(longestVariant/shortestVariant, rng.Float64()))
	frequency, gain := spread(maxFrequencyLog), spread(maxGainLog)

	var (
		seq     sequence
		pool    modelinput.Pool
		changed modelinput.Observation
	)
	previous := -1
	for n := range length {
		i := n * len(life.observations) / length
		if i != previous {
			changed, previous = distort(life.observations[i], frequency, gain), i
		}
		if pool.Add(&changed) || n == length-1 {
			seq.inputs = append(seq.inputs, pool.Input())
			seq.left = append(seq.left, life.left[i])
		}
	}
	return seq
}

// distort scales the frequency axis, folding it at the Nyquist frequency, and
// the size of every change from the baseline.
func distort(o *modelinput.Observation, frequency, gain float64) modelinput.Observation {
	out := modelinput.Observation{Level: gain * o.Level, HI: min(gain*gain*o.HI, 1)}
	for band := range out.Bands {
		from := int(float64(band)*frequency) % (2 * modelinput.Bands)
		out.Bands[band] = gain * o.Bands[min(from, 2*modelinput.Bands-1-from)]
	}
	return out
}
