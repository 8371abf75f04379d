package dsp

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/combin"
)

func TestMedianOfFiveInEveryOrderAndWithTies(t *testing.T) {
	for _, picks := range combin.Cartesian([]int{5, 5, 5, 5, 5}) {
		var x [5]float64
		for i, pick := range picks {
			x[i] = float64(pick - 2)
		}
		if got, want := MedianOfFive(&x), slices.Sorted(slices.Values(x[:]))[2]; got != want {
			t.Fatalf("%v: got %g, want %g", x, got, want)
		}
	}
}
