package health

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"edged/dsp"
)

// The bounds of Algorithm 2's two searches. Unbounded, the first can smooth
// over hundreds of bins and the second picks segments of three or four.
const (
	skewnessTolerance = 1e-3
	minSegments       = 16
	maxSegments       = 64
	minSegmentBins    = 4
)

// reference is one channel's healthy spectrum P*, with the smoothing and the
// segmentation that every later spectrum of that channel goes through.
type reference struct {
	Smoothing int       `json:"smoothing"`
	Shares    []float64 `json:"shares"`
}

func newReference(mean []float64) reference {
	r := reference{Smoothing: chooseSmoothing(mean)}
	smoothed := make([]float64, len(mean))
	dsp.MovingAverage(smoothed, mean, r.Smoothing)
	r.Shares = make([]float64, chooseSegments(smoothed))
	r.segment(r.Shares, mean, smoothed)
	return r
}

// segment writes each segment's share of the spectrum's energy to dst.
func (r reference) segment(dst, spectrum, scratch []float64) {
	dsp.MovingAverage(scratch, spectrum, r.Smoothing)
	dsp.BandMeans(dst, scratch)
	normalise(dst)
}

// chooseSmoothing widens a moving average until the spectrum's skewness stops
// changing, but not beyond the narrowest segment.
func chooseSmoothing(spectrum []float64) int {
	widest := max(len(spectrum)/maxSegments, 1)
	smoothed := make([]float64, len(spectrum))
	previous := skewness(spectrum)
	for width := 2; width < widest; width++ {
		dsp.MovingAverage(smoothed, spectrum, width)
		current := skewness(smoothed)
		if math.Abs(current-previous) < skewnessTolerance {
			return width
		}
		previous = current
	}
	return widest
}

// chooseSegments returns the segment count with the largest summed skewness.
func chooseSegments(spectrum []float64) int {
	most := max(min(maxSegments, len(spectrum)/minSegmentBins), 1)
	best, bestSum := most, math.Inf(-1)
	for count := min(minSegments, most); count <= most; count++ {
		sum := 0.0
		for i := range count {
			sum += skewness(dsp.Band(spectrum, i, count))
		}
		if sum > bestSum {
			best, bestSum = count, sum
		}
	}
	return best
}

// skewness is the paper's equation 5, and 0 for equal values.
func skewness(x []float64) float64 {
	if s := stat.Skew(x, nil); !math.IsNaN(s) && !math.IsInf(s, 0) {
		return s
	}
	return 0
}
