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
