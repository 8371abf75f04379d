package dsp

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/floats"
)

// The interpolating kernel reaches so many samples to each side, and is tabulated at so many points in each.
const kernelReach, kernelPoints = 12, 512

// kernel is one side of a Hann-windowed sinc.
var kernel = sync.OnceValue(func() []float64 {
	table := make([]float64, kernelReach*kernelPoints+2)
	table[0] = 1
	for i := 1; i < kernelReach*kernelPoints; i++ {
		x := math.Pi * float64(i) / kernelPoints
		table[i] = math.Sin(x) / x * (1 + math.Cos(x/kernelReach)) / 2
	}
	return table
})

// ResampleByAngle returns a signal from the first mark to the last as if the shaft had kept its mean
// speed: as many samples, at equal angles. This is computed order tracking. The marks' jitter would
// spread every tone, so it is averaged out over reach samples to each side.
func ResampleByAngle(samples []float32, marks []Mark, reach int) []float32 {
	first, last := marks[0], marks[len(marks)-1]
	step := (last.Angle - first.Angle) / (last.Sample - first.Sample)
	resampled := make([]float32, int(last.Sample-first.Sample))
	marked, angles := make([]float64, len(marks)), make([]float64, len(marks))
	for i, m := range marks {
		marked[i], angles[i] = m.Sample-first.Sample, m.Angle-first.Angle
	}
	// Against a steady shaft's places the numbers are small, and their sums precise.
	placeAt, lags := interpolator(angles, marked), make([]float64, len(resampled)+1)
	for i := range lags {
		lags[i] = placeAt(float64(i)*step) - float64(i)
	}
	lags = smoothed(lags, reach)
	for i := range resampled {
		place, stride := first.Sample+float64(i)+lags[i], 1+lags[i+1]-lags[i]
		resampled[i] = float32(bandLimited(samples, place, max(stride, 1)))
	}
	return resampled
}

// smoothed is a low-pass filter with a flat top: each round adds the triangular average of what is still
// left out (Tukey's twicing), so that a fast swing of the speed passes whole. It overwrites values.
func smoothed(values []float64, reach int) []float64 {
	const rounds = 3
	kept := make([]float64, len(values))
	for range rounds {
		part := movingAverage(movingAverage(values, reach/2), reach/2)
		floats.Add(kept, part)
		floats.Sub(values, part)
	}
	return kept
}

// movingAverage stays centred at the ends, where it is shorter.
func movingAverage(values []float64, reach int) []float64 {
	sums, means := make([]float64, len(values)+1), make([]float64, len(values))
	floats.CumSum(sums[1:], values)
	for i := range means {
		n := min(reach, i, len(values)-1-i)
		means[i] = (sums[i+n+1] - sums[i-n]) / float64(2*n+1)
	}
	return means
}

// bandLimited returns the signal at a place, without what would alias if it were read every stride samples.
func bandLimited(samples []float32, place, stride float64) float64 {
	table, pointsPerSample := kernel(), kernelPoints/stride
	from := max(int(math.Ceil(place-kernelReach*stride)), 0)
	to := min(int(place+kernelReach*stride), len(samples)-1)
	var sum, weights float64
	for i := from; i <= to; i++ {
		weight := table[int(math.Abs(float64(i)-place)*pointsPerSample+0.5)]
		sum += weight * float64(samples[i])
		weights += weight
	}
	return sum / weights // so that a bias passes evenly
}
