package dsp

import (
	"math"
	"slices"
)

// Wasserstein returns the first Wasserstein distance between two sets of equally
// many values. It sorts both: the cheapest transport pairs them by rank.
func Wasserstein(a, b []float32) (distance float64) {
	slices.Sort(a)
	slices.Sort(b)
	for i, value := range a {
		distance += math.Abs(float64(value-b[i])) / float64(len(a))
	}
	return distance
}
