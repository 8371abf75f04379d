package health

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"edged/dsp"
)

func TestFiltersMaskSmoothAndCutAsTheStepsDo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rng, bins := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)),
			16<<rapid.IntRange(0, 6).Draw(t, "doublings")
		spectrum := func() (psd []float64) {
			for range bins {
				psd = append(psd, math.Exp(rng.NormFloat64()))
			}
			return psd
		}
		r, later := newReference(average{Mean: spectrum(), Power: 1}, rapid.Bool().Draw(t, "masked")), spectrum()
		got, want, kept := make([]float64, len(r.Shares)), make([]float64, len(r.Shares)), r.mask(later)
		smoothed := make([]float64, len(kept))
		dsp.MovingAverage(smoothed, kept, r.Smoothing)
		dsp.BandMeans(want, smoothed)
		ratio := r.segment(got, later) / normalise(want)
		if math.Abs(ratio-1) > 1e-12 || !floats.EqualApprox(got, want, 1e-12) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
