package dsp

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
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

func TestStatisticsAgreeWithGonum(t *testing.T) {
	for n := 3; n < 300; n += 37 {
		p, q := append(testSignal(n), 0), testSignal(2 * n)[n-1:]
		mean, deviation := MeanStdDev(p)
		got := []float64{mean, deviation, Skewness(p), Divergence(p, q), Skewness([]float64{2, 2, 2})}
		want := []float64{stat.Mean(p, nil), stat.StdDev(p, nil), stat.Skew(p, nil), stat.KullbackLeibler(p, q), 0}
		if !floats.EqualApprox(got, want, 1e-12) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}
