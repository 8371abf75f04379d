package learn

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// subdomains counts the healthy one and the degrading one.
const subdomains = 2

// wassersteinHI is equations 2 and 3: each representation's distance from the
// first, scaled to 0..1 over the life. The scaling reads the future, so this
// serves as a training weight only.
func wassersteinHI(encodings [][]float32) []float64 {
	hi := make([]float64, len(encodings))
	first, sorted := slices.Sorted(slices.Values(encodings[0])), make([]float32, len(encodings[0]))
	for step, encoding := range encodings {
		// In one dimension, the cheapest transport pairs values by rank.
		copy(sorted, encoding)
		slices.Sort(sorted)
		for i, value := range sorted {
			hi[step] += math.Abs(float64(value - first[i]))
		}
	}
	// The minimum is the first step's own 0.
	if largest := floats.Max(hi); largest > 0 {
		floats.Scale(1/largest, hi)
	}
	return hi
}

// splitSubdomains is k-means with two clusters, and returns 0 for each healthy
// step and 1 for each degrading one. In one dimension the best clustering is a
// cut through the sorted values, so trying each cut finds it exactly.
func splitSubdomains(hi []float64) []int {
	sorted := slices.Sorted(slices.Values(hi))
	total, below := floats.Sum(sorted), 0.0
	cut, best := math.Inf(1), 0.0
	for n := 1; n < len(sorted); n++ {
		below += sorted[n-1]
		// The least variance within clusters is the most between them.
		low, high := float64(n), float64(len(sorted)-n)
		gap := (total-below)/high - below/low
		if between := low * high * gap * gap; between > best && sorted[n] > sorted[n-1] {
			cut, best = sorted[n], between
		}
	}
	labels := make([]int, len(hi))
	for i, value := range hi {
		if value >= cut {
			labels[i] = 1
		}
	}
	return labels
}
