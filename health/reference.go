package health

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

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

// The baseline's strongest lines are left out, each with the skirt of its window.
const (
	maskedLines = 24
	skirtBins   = 3
)

// reference is one channel's healthy spectrum P*, with the mask, the smoothing and
// the segmentation that every later spectrum of that channel goes through.
type reference struct {
	// Masked holds the bins of the drive's lines. They hold most of the energy and
	// follow the load, so any change of load would move every other segment's share.
	Masked    []dsp.Range `json:"masked"`
	Smoothing int         `json:"smoothing"`
	Shares    []float64   `json:"shares"`
	// Power is the sum that the Shares had.
	Power float64 `json:"power"`

	// filters do all three at once, one for each segment. They are made when first needed.
	filters []filter
}

// filter weighs the bins of a spectrum from one on.
type filter struct {
	from    int
	weights []float64
}

func newReference(b average, maskLines bool) reference {
	var r reference
	if maskLines {
		if linesMerge(b.Mean) {
			r.Masked = []dsp.Range{{To: crowdedBins}}
		}
		for _, line := range dsp.Lines(b.Mean, maskedLines) {
			r.Masked = append(r.Masked, dsp.RangeAround(line.Bin, skirtBins+parameters.speedTolerance*line.Bin))
		}
	}
	for len(r.mask(b.Mean)) < len(b.Mean)/2 {
		r.Masked = r.Masked[:len(r.Masked)-1]
	}
	kept := r.mask(b.Mean)
	r.Smoothing = chooseSmoothing(kept)
	smoothed := make([]float64, len(kept))
	dsp.MovingAverage(smoothed, kept, r.Smoothing)
	r.Shares = make([]float64, chooseSegments(smoothed))
	r.Power = b.Power * r.segment(r.Shares, b.Mean)
	return r
}

// mask returns the spectrum without the bins of the masked lines.
func (r *reference) mask(spectrum []float64) []float64 {
	const dropped = -1
	kept := slices.Clone(spectrum)
	for _, masked := range r.Masked {
		bins := masked.Of(kept)
		for i := range bins {
			bins[i] = dropped
		}
	}
	return slices.DeleteFunc(kept, func(power float64) bool { return power == dropped })
}

// makeFilters follows each bin's number through the mask, the moving average and the band's mean.
func (r *reference) makeFilters(bins int) {
	numbers := make([]float64, bins)
	for i := range numbers {
		numbers[i] = float64(i)
	}
	kept := r.mask(numbers)
	for segment := range r.Shares {
		band := dsp.Band(numbers[:len(kept)], segment, len(r.Shares))
		f := filter{from: int(dsp.Centred(kept, int(band[0]), r.Smoothing)[0])}
		f.weights = make([]float64, int(slices.Max(dsp.Centred(kept, int(band[len(band)-1]), r.Smoothing)))+1-f.from)
		for _, place := range band {
			averaged := dsp.Centred(kept, int(place), r.Smoothing)
			for _, bin := range averaged {
				f.weights[int(bin)-f.from] += 1 / float64(len(averaged)*len(band))
			}
		}
		r.filters = append(r.filters, f)
	}
}

// segment writes each segment's share of the spectrum's energy to dst, and returns their sum before scaling.
func (r *reference) segment(dst, spectrum []float64) (power float64) {
	if r.filters == nil {
		r.makeFilters(len(spectrum))
	}
	for i, f := range r.filters {
		dst[i] = floats.Dot(f.weights, spectrum[f.from:][:len(f.weights)])
	}
	return normalise(dst)
}

// compare returns a spectrum's change against the reference. In one that is referred from another
// speed, the lowest band may hold lines that could not be removed, so it follows the typical segment.
func (r *reference) compare(spectrum []float64, referred bool) Change {
	c := Change{Segments: make([]float64, len(r.Shares)), HealthyPower: r.Power}
	power := r.segment(c.Segments, spectrum)
	for i, share := range c.Segments {
		c.Segments[i] = (share + leastShare) / (r.Shares[i] + leastShare) * power / r.Power
	}
	if referred {
		typical := slices.Sorted(slices.Values(c.Segments))[len(c.Segments)/2]
		for i := 0; i < len(r.filters) && r.filters[i].from < len(spectrum)/floorBands; i++ {
			c.Segments[i] = typical
		}
	}
	c.Power = r.Power * floats.Dot(c.Segments, r.Shares)
	return c
}

// chooseSmoothing widens a moving average until the spectrum's skewness (equation 5) stops
// changing, but not beyond the narrowest segment.
func chooseSmoothing(spectrum []float64) int {
	widest := max(len(spectrum)/maxSegments, 1)
	smoothed := make([]float64, len(spectrum))
	previous := dsp.Skewness(spectrum)
	for width := 2; width < widest; width++ {
		dsp.MovingAverage(smoothed, spectrum, width)
		current := dsp.Skewness(smoothed)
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
			sum += dsp.Skewness(dsp.Band(spectrum, i, count))
		}
		if sum > bestSum {
			best, bestSum = count, sum
		}
	}
	return best
}
