package dsp

import (
	"math"
	"testing"
)

func TestResampleByAngleSteadiesAnOrderAndLeavesNoAlias(t *testing.T) {
	const length, tolerance = 4000, 0.01
	// The shaft runs at half its mean speed, and then at one and a half times.
	marks := []Mark{{0, 0}, {length / 2, length / 4}, {length, length}}
	const order, hiss = 0.1, 0.4 // cycles for each unit of angle, and for each sample
	samples := make([]float32, length)
	for i := range samples {
		at := float64(i)
		samples[i] = float32(math.Sin(2 * math.Pi * order * max(at/2, 1.5*at-length/2)))
		if i < length/2 {
			samples[i] += float32(math.Sin(2 * math.Pi * hiss * at))
		}
	}
	resampled := ResampleByAngle(samples, marks, 20)
	for _, from := range []int{100, 2000} {
		for i := from; i < from+800; i++ {
			if want := math.Sin(2 * math.Pi * order * float64(i)); math.Abs(float64(resampled[i])-want) > tolerance {
				t.Fatalf("sample %d is %g, want %g", i, resampled[i], want)
			}
		}
	}
}
