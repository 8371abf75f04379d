package dsp

import "math"

// Wasserstein returns the first Wasserstein distance between two sets of equally
// many values: the cheapest transport pairs them by rank. Both must be sorted.
func Wasserstein(a, b []float32) (distance float64) {
	for i, value := range a {
		distance += math.Abs(float64(value - b[i]))
	}
	return distance / float64(len(a))
}
