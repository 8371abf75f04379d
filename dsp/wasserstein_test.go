package dsp

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestSortAgreesWithSlices(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.Float32(), 0, 400).Draw(t, "values")
		want := slices.Sorted(slices.Values(values))
		Sort(values, make([]float32, 400))
		if !slices.Equal(values, want) {
			t.Fatalf("got %v, want %v", values, want)
		}
	})
}
