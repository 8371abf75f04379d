package metrics

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// LateFrom is the share of a life from which its hours are scored.
const LateFrom = 0.7

// Urgency is the weight of a reading at a share of the life, when an interval is
// calibrated. The late ones are those that people act on.
func Urgency(share float64) float64 {
	if share < LateFrom {
		return 0.3
	}
	return 1
}

// Bounds returns the values that leave a tail of the weight below and above them.
func Bounds(values, weights []float64, tail float64) (low, high float64) {
	values, weights = slices.Clone(values), slices.Clone(weights)
	stat.SortWeighted(values, weights)
	return stat.Quantile(tail, stat.Empirical, values, weights), stat.Quantile(1-tail, stat.Empirical, values, weights)
}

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
