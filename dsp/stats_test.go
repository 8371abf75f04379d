package dsp

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/combin"
	"pgregory.net/rapid"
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

func TestSelectRankAgreesWithSorting(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tied := rapid.SampledFrom([]float64{0, 1, 2})
		x := rapid.SliceOfN(rapid.OneOf(rapid.Float64(), tied), 1, 80).Draw(t, "values")
		k := rapid.IntRange(0, len(x)-1).Draw(t, "rank")
		want := slices.Sorted(slices.Values(x))
		got := selectRank(x, k)
		slices.Sort(x[:k])
		if got != want[k] || !slices.Equal(x[:k+1], want[:k+1]) {
			t.Fatalf("got %g after %v, want %v", got, x[:k], want[:k+1])
		}
	})
}
