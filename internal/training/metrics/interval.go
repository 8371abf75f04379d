package metrics

import (
	"math"
	"slices"
)

// IntervalScore is Gneiting and Raftery's, on logarithms: the width, plus any miss
// over the tail's share. Lower is better.
func IntervalScore(low, high, truth, tail float64) float64 {
	return math.Log(high/low) + (max(math.Log(low/truth), 0)+max(math.Log(truth/high), 0))/tail
}

// Median returns the middle of the values, or NaN if there are none.
func Median(values []float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
