package learn

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// subdomains counts the healthy one and the degrading one.
const subdomains = 2

// appendWeights appends one pair's weights for lmmd. If plain, every moment
// counts the same and lies in the first subdomain, which makes it an MMD.
func appendWeights(weights []float32, sourceHI, targetHI []float64, plain bool) []float32 {
	if plain {
		sourceHI = slices.Repeat([]float64{1}, len(sourceHI))
		targetHI = slices.Repeat([]float64{1}, len(targetHI))
	}
	for subdomain := range subdomains {
		for side, hi := range [][]float64{sourceHI, targetHI} {
			first, members := len(weights), float32(0)
			for i, label := range splitSubdomains(hi) {
				weights = append(weights, 0)
				if label == subdomain {
					weights[first+i], members = float32(hi[i]), members+1
				}
			}
			for i := range hi {
				weights[first+i] *= float32(1-2*side) / max(members, 1)
			}
		}
	}
	return weights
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
