package health

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

const (
	// The paper stops on cross-entropy, which tends to the entropy and not to
	// 0. The Kullback-Leibler divergence is the part of it that does.
	baselineTolerance = 1e-4
	// Fewer snapshots leave their noise in every later HI.
	minBaselineSnapshots = 20
	// More would leave over a fifth of a 200-snapshot life without an HI.
	maxBaselineSnapshots = 40
)

// baseline averages the first unit-sum spectra of each channel (Algorithm 1).
type baseline struct {
	Count int         `json:"count"`
	Mean  [][]float64 `json:"mean"`
}

// add takes one snapshot's spectra and reports whether the average has settled.
func (b *baseline) add(spectra [][]float64) bool {
	b.Count++
	settled := true
	for c, spectrum := range spectra {
		if c == len(b.Mean) {
			b.Mean = append(b.Mean, make([]float64, len(spectrum)))
		}
		mean, shares := b.Mean[c], slices.Clone(spectrum)
		normalise(shares)
		previous := slices.Clone(mean)
		for i, share := range shares {
			mean[i] += (share - mean[i]) / float64(b.Count)
		}
		settled = settled && stat.KullbackLeibler(previous, mean) < baselineTolerance
	}
	return b.Count >= maxBaselineSnapshots || settled && b.Count >= minBaselineSnapshots
}

// normalise scales a spectrum to sum 1.
func normalise(spectrum []float64) {
	if sum := floats.Sum(spectrum); sum > 0 {
		floats.Scale(1/sum, spectrum)
	}
}
