package dsp

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"
)

func TestBridgeRestoresTonesThatALineWouldMiss(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		signal := sine(rapid.Float64Range(5, 950).Draw(t, "hz"), 2000, 3000)
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		for i, drive := range sine(17, 2000, len(signal)) {
			signal[i] += 40 + drive + 1e-4*rng.NormFloat64()
		}
		at, gap := rapid.IntRange(1000, 2500).Draw(t, "at"),
			make([]float64, rapid.IntRange(1, MaxBridged).Draw(t, "length"))
		var b Bridge
		b.Add(signal[:at])
		b.Fill(gap, signal[at+len(gap):][:rapid.IntRange(8, 200).Draw(t, "after")])
		if worst := floats.Distance(gap, signal[at:][:len(gap)], math.Inf(1)); !(worst < 0.01) {
			t.Fatalf("off by %g", worst)
		}
	})
}

func TestBridgeCopesWithLittleToGoOn(t *testing.T) {
	for _, before := range [][]float64{{3}, slices.Repeat([]float64{3}, 5000)} {
		var b Bridge
		b.Add(before)
		gap := make([]float64, MaxBridged)
		b.Fill(gap, []float64{3})
		if floats.Min(gap) != 3 || floats.Max(gap) != 3 {
			t.Errorf("after %d samples of 3: %v", len(before), gap)
		}
	}
}
