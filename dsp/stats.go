package dsp

import (
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Skewness returns the adjusted sample skewness, or 0 for values that have none.
func Skewness(x []float64) float64 {
	if len(x) < 3 || !(stat.Variance(x, nil) > 0) {
		return 0
	}
	return stat.Skew(x, nil)
}

// MedianOfFive leaves x as it is.
func MedianOfFive(x *[5]float64) float64 {
	sorted := *x
	slices.Sort(sorted[:])
	return sorted[2]
}

// selectRank returns what sorting would put at x[k], and moves the smaller values before it. It is quickselect,
// with no branch for noise to mispredict: slices.Sort in its place adds 3% to a replay's CPU time.
func selectRank(x []float64, k int) float64 {
	for len(x) > 1 {
		last := len(x) - 1
		x[k], x[last] = x[last], x[k]
		pivot, below := x[last], 0
		for i, value := range x[:last] {
			x[i], x[below] = x[below], value
			below += oneIf(value < pivot)
		}
		x[below], x[last] = pivot, x[below]
		switch {
		case k < below:
			x = x[:below]
		case k > below:
			x, k = x[below+1:], k-below-1
		default:
			return pivot
		}
	}
	return x[0]
}

// oneIf compiles to no branch.
func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
