package dsp

import (
	"math"
	"slices"
	"testing"
)

func TestBandMeans(t *testing.T) {
	for _, c := range []struct{ src, want []float64 }{
		{[]float64{1, 3, 2, 4, 9}, []float64{2, 5}},
		{[]float64{1, 3}, []float64{1, 1, 3, 3}},
	} {
		got := make([]float64, len(c.want))
		BandMeans(got, c.src)
		if !slices.Equal(got, c.want) {
			t.Errorf("%v: got %v, want %v", c.src, got, c.want)
		}
	}
}

func TestMovingAverageShrinksAtTheEnds(t *testing.T) {
	got := make([]float64, 4)
	MovingAverage(got, []float64{2, 4, 9, 5}, 3)
	if want := []float64{3, 5, 6, 7}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestLevelIgnoresBias(t *testing.T) {
	var square, flat Level
	square.Add([]float64{1e6 + 0.001, 1e6 - 0.001, 1e6 + 0.001, 1e6 - 0.001})
	flat.Add([]float64{0.1, 0.1, 0.1})
	if math.Abs(square.RMS()-0.001) > 1e-9 || flat.RMS() != 0 {
		t.Errorf("RMS %g and %g, want 0.001 and 0", square.RMS(), flat.RMS())
	}
}
