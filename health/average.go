package health

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

const (
	// The paper stops on cross-entropy, which tends to the entropy and not to
	// 0. The Kullback-Leibler divergence is the part of it that does.
	averageTolerance = 1e-4
	// Fewer snapshots leave their noise in every later HI.
	minAverageSnapshots = 20
	// More would leave over a fifth of a 200-snapshot life without an HI.
	maxAverageSnapshots = 40
)

// average is that of a channel's first unit-sum spectra (Algorithm 1).
type average struct {
	Count int       `json:"count"`
	Mean  []float64 `json:"mean"`
	// Power is the mean of their sums before they were scaled.
	Power float64 `json:"power"`
}

// add takes one snapshot's spectrum and reports whether the average has settled.
func (a *average) add(spectrum []float64) bool {
	a.Count++
	if a.Count == 1 {
		a.Mean = make([]float64, len(spectrum))
	}
	previous, shares := slices.Clone(a.Mean), slices.Clone(spectrum)
	a.Power += (normalise(shares) - a.Power) / float64(a.Count)
	for i, share := range shares {
		a.Mean[i] += (share - a.Mean[i]) / float64(a.Count)
	}
	return a.Count >= maxAverageSnapshots ||
		a.Count >= minAverageSnapshots && stat.KullbackLeibler(previous, a.Mean) < averageTolerance
}

// normalise scales a spectrum to sum 1, and returns the sum that it had.
func normalise(spectrum []float64) (sum float64) {
	sum = floats.Sum(spectrum)
	if sum > 0 {
		floats.Scale(1/sum, spectrum)
	}
	return sum
}
