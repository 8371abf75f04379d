package dsp

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func testSignal(count int) []float64 {
	x := make([]float64, count)
	for i := range x {
		n := float64(i)
		x[i] = 3 + math.Sin(0.0534*n) + 0.01*math.Cos(2.1*n) + 0.2*math.Sin(0.00137*n*n)
	}
	return x
}

func density(w *Welch) []float64 {
	psd := make([]float64, w.Bins())
	w.PSD(psd)
	return psd
}

func TestWelchAgreesWithSciPy(t *testing.T) {
	const relativeTolerance = 1e-6
	var expected struct {
		Cases []struct {
			Samples, Segment, Stride int
			RateHz                   float64 `json:"rate_hz"`
			PSD                      []float64
		}
	}
	data, err := os.ReadFile("testdata/welch.json")
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(data, &expected); err != nil || len(expected.Cases) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, c := range expected.Cases {
		w := NewWelch(SegmentLength(c.Samples), c.RateHz)
		if w.Bins() != c.Segment/2+1 {
			t.Fatalf("%d samples: %d bins, want a segment of %d", c.Samples, w.Bins(), c.Segment)
		}
		w.Add(testSignal(c.Samples))
		psd := density(w)
		for i, want := range c.PSD {
			if got := psd[i*c.Stride]; !(math.Abs(got-want) <= relativeTolerance*want) {
				t.Errorf("segment %d, bin %d: got %g, want %g", c.Segment, i*c.Stride, got, want)
			}
		}
	}
}

func TestResultsDoNotDependOnBlocks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		signal := testSignal(rapid.IntRange(64, 2000).Draw(t, "samples"))
		whole, cut := NewWelch(64, 2000), NewWelch(64, 2000)
		var wholeLevel, cutLevel Level
		whole.Add(signal)
		wholeLevel.Add(signal)
		for _, n := range append(rapid.SliceOf(rapid.IntRange(0, 200)).Draw(t, "cuts"), len(signal)) {
			n = min(n, len(signal))
			cut.Add(signal[:n])
			cutLevel.Add(signal[:n])
			signal = signal[n:]
		}
		if !slices.Equal(density(whole), density(cut)) || wholeLevel.RMS() != cutLevel.RMS() {
			t.Fatal("cutting the signal changed the result")
		}
	})
}

func TestAddDoesNotAllocate(t *testing.T) {
	w, block := NewWelch(4096, 2000), testSignal(5000)
	var level Level
	if n := testing.AllocsPerRun(10, func() { w.Add(block); level.Add(block) }); n != 0 {
		t.Errorf("%v allocations for each block", n)
	}
}

func TestBreakAndResetForgetSamples(t *testing.T) {
	signal := testSignal(128)
	fresh, used := NewWelch(64, 2000), NewWelch(64, 2000)
	fresh.Add(signal)
	used.Add(testSignal(300))
	used.Reset()
	used.Add([]float64{100, -100})
	used.Break()
	used.Add(signal)
	if used.Segments() != 3 || !slices.Equal(density(fresh), density(used)) {
		t.Errorf("earlier samples leaked into a PSD of %d segments", used.Segments())
	}
}

func BenchmarkWelchSnapshot(b *testing.B) {
	w, signal := NewWelch(4096, 2000), testSignal(100_000)
	for b.Loop() {
		w.Reset()
		w.Add(signal)
	}
}
