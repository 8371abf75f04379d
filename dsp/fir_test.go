package dsp

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func sine(hz, rateHz float64, n int) []float64 {
	samples := make([]float64, n)
	for i := range samples {
		samples[i] = math.Sin(2 * math.Pi * hz * float64(i) / rateHz)
	}
	return samples
}

// peak returns a settled tone's amplitude, from its second half.
func peak(samples []float64) float64 {
	var level Level
	level.Add(samples[len(samples)/2:])
	return math.Sqrt2 * level.RMS()
}

func TestResamplerPassesTheBandAndStopsAliases(t *testing.T) {
	for _, from := range []int{2048, 3200, 44100, 48000} {
		gain := func(hz float64) float64 {
			out := NewResampler(from, 2000).Filter(nil, sine(hz, float64(from), 2*from))
			if len(out) != 4000 {
				t.Fatalf("2 s at %d Hz gave %d samples", from, len(out))
			}
			return peak(out)
		}
		for _, hz := range []float64{5, 236, 700, 850} {
			if got := gain(hz); math.Abs(got-1) > 0.002 {
				t.Errorf("from %d Hz: %g Hz has a gain of %g", from, hz, got)
			}
		}
		for _, hz := range []float64{1160, 1300, 1590} {
			if got := gain(hz); 2*hz < float64(from) && got > math.Pow(10, -70.0/20) {
				t.Errorf("from %d Hz: %g Hz leaks through with a gain of %g", from, hz, got)
			}
		}
	}
}

func TestFilteringDoesNotDependOnBlocks(t *testing.T) {
	signal := sine(236, 3200, 1000)
	want := NewResampler(3200, 2000).Filter(nil, signal)
	rapid.Check(t, func(t *rapid.T) {
		f, rest := NewResampler(3200, 2000), slices.Clone(signal)
		var got []float64
		for _, n := range append(rapid.SliceOf(rapid.IntRange(0, 200)).Draw(t, "cuts"), len(signal)) {
			n = min(n, len(rest))
			got, rest = append(got, f.Filter(rest[:0], rest[:n])...), rest[n:]
		}
		if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-12 }) {
			t.Fatalf("%d samples, or other values", len(got))
		}
	})
}

func TestAConstantHasNoTransient(t *testing.T) {
	for _, x := range NewResampler(44100, 2000).Filter(nil, slices.Repeat([]float64{7}, 4410)) {
		if math.Abs(x-7) > 1e-12 {
			t.Fatalf("7 became %g", x)
		}
	}
}

func TestEqualiserUndoesADroop(t *testing.T) {
	droop := func(share float64) float64 { return math.Cos(2 * share) }
	for _, hz := range []float64{5, 400, 700, 850} {
		got := peak(NewFIR(Equaliser(droop)).Filter(nil, sine(hz, 2000, 4000)))
		if math.Abs(got*droop(hz/2000)-1) > 0.003 {
			t.Errorf("%g Hz has a gain of %g", hz, got)
		}
	}
}

func TestShelfMovesTheCorner(t *testing.T) {
	for _, hz := range []float64{0.5, 5, 700} {
		samples := sine(hz, 2000, 80_000)
		NewShelf(0.78, 0.2, 2000).Filter(samples)
		if got, want := peak(samples), math.Hypot(hz, 0.78)/math.Hypot(hz, 0.2); math.Abs(got/want-1) > 1e-4 {
			t.Errorf("%g Hz has a gain of %g, want %g", hz, got, want)
		}
	}
}
