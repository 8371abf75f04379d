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
	// Bench tests wear from the first minute; in service, a bearing is often
	// unchanged for most of its life. Some variants start with such a stretch.
	quietVariants = 0.3
	maxQuietShare = 0.8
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
	quiet := 0
	if rng.Float64() < quietVariants {
		quiet = int(maxQuietShare * rng.Float64() * float64(length))
	}

	var (
		seq     sequence
		pool    modelinput.Pool
		changed modelinput.Observation
	)
	previous := -1
	for n := range length {
		i := max(n-quiet, 0) * len(life.observations) / (length - quiet)
		if n >= quiet && i != previous {
			changed, previous = distort(life.observations[i], frequency, gain), i
		}
		if pool.Add(&changed) || n == length-1 {
			seq.inputs = append(seq.inputs, pool.Input())
			left := float64(max(quiet-n, 0)) + life.left[i]*float64(length-quiet)
			seq.left = append(seq.left, left/float64(length))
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
