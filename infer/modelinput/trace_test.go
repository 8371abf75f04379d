package modelinput

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestATraceGivesTheWindowsOfTheWholeSeries(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		onset := rapid.IntRange(Window, 20_000).Draw(t, "onset")
		total := onset + rapid.IntRange(1, 20_000).Draw(t, "after")
		var trace Trace
		var roots []float64
		for i := range total {
			roots = append(roots, 0.1+math.Pow(float64(i)/float64(total), 2))
			trace.Add(math.Tanh(roots[i]*roots[i]), i >= onset)
		}
		got := trace.Input(1, Evidence{})
		toOnset, current := Spread(roots[:onset+1]), Spread(roots[onset:])
		want := NewASHInput(roots[:Window], toOnset, current, float64(total-onset), 1, Evidence{})
		if len(trace.Kept) > Window || !slices.Equal(got.Context, want.Context) {
			t.Fatalf("%d values kept, context %g", len(trace.Kept), got.Context)
		}
		for i := range Window {
			if math.Abs(float64(got.HI[Views*i]-want.HI[Views*i]))+math.Abs(
				float64(got.System[2*i+1]-want.System[2*i+1])) > 0.04 || got.System[2*i]-want.System[2*i] > 1e-5 {
				t.Fatalf("point %d: got %g and %g, want %g and %g",
					i, got.HI[Views*i], got.System[2*i+1], want.HI[Views*i], want.System[2*i+1])
			}
		}
	})
}

func TestTheViewsGoByTheInitialWindow(t *testing.T) {
	initial := Spread([]float64{0, 1})
	in := NewASHInput(initial, initial, Spread([]float64{2, 2}), 500, 0, Evidence{})
	// An even spread from 0 to 1 has a mean of 0.5, and here a deviation of 0.291.
	current, z, minMax := in.HI[0]/2, math.Sinh(float64(in.HI[1])/0.3), math.Sinh(float64(in.HI[2])/0.3)
	if current != 2 || math.Abs(z-1.5/0.291) > 0.03 || math.Abs(minMax-2) > 0.01 || in.Context[0] != 0 {
		t.Errorf("current %g, z-score %g, min-max %g, clock %g", current, z, minMax, in.Context[0])
	}
}
