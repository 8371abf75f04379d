package report

import (
	"math"

	"edged/dsp"
	"edged/internal/web"
)

const (
	// A wide chart has about this many pixels.
	waveformStretches = 1200
	// A spectrogram has at most this many columns and bands.
	mostColumns, mostBands = 400, 128
)

// waveform is one channel's samples, in g.
type waveform struct {
	g      []float32
	rateHz float64
	// mean is left out of the charts, as it is of the figures.
	mean float64
}

func newWaveform(g []float32, rateHz float64) waveform {
	sum := 0.0
	for _, value := range g {
		sum += float64(value)
	}
	return waveform{g, rateHz, sum / float64(len(g))}
}

func (w waveform) at(i int) point { return point{float64(i) / w.rateHz, float64(w.g[i]) - w.mean} }

// trace returns the samples of a range, or the extremes of its stretches if they are too many.
func (w waveform) trace(from, to int) (curve points) {
	stretch := (to - from + waveformStretches - 1) / waveformStretches
	for start := from; start < to; start += stretch {
		low, high := start, start
		for i := start; i < min(start+stretch, to); i++ {
			if w.g[i] < w.g[low] {
				low = i
			}
			if w.g[i] > w.g[high] {
				high = i
			}
		}
		curve = extremes{w.at(low), w.at(high)}.appendTo(curve)
	}
	return curve
}

// closeUp returns so many seconds around the largest value of a trace.
func (w waveform) closeUp(whole points, seconds float64) points {
	var peak point
	for _, p := range whole {
		if math.Abs(p.y) > math.Abs(peak.y) {
			peak = p
		}
	}
	const leastSamples = 64
	length := min(max(int(seconds*w.rateHz), leastSamples), len(w.g))
	from := min(max(int(peak.x*w.rateHz)-length/2, 0), len(w.g)-length)
	return w.trace(from, from+length)
}

// spectrogram returns Welch's PSD of each stretch. Neighbours share half a segment, so that no sample is missed.
func (w waveform) spectrogram() []column {
	segment := min(dsp.SegmentLength(len(w.g)), 2*mostBands)
	hop := segment / 2
	hops := len(w.g)/hop - 1
	welch := dsp.NewWelch(segment, w.rateHz)
	psd, block := make([]float64, welch.Bins()), make([]float64, hop)
	columns := make([]column, min(hops, mostColumns))
	for c := range columns {
		first, last := c*hops/len(columns), (c+1)*hops/len(columns)
		welch.Reset()
		for h := first; h <= last; h++ {
			for i, g := range w.g[h*hop:][:hop] {
				block[i] = float64(g)
			}
			welch.Add(block)
		}
		welch.PSD(psd)
		columns[c] = column{(float64(last) + 0.5) * float64(hop) / w.rateHz, web.Levels(psd[1:])}
	}
	return columns
}
