package dsp

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Mark gives a shaft's angle, in any unit, at a sample of a snapshot.
type Mark struct{ Sample, Angle float64 }

// CanTrack reports whether it keeps what SpectraByAngle needs.
func (d *Demodulator) CanTrack() bool { return d.bands[0].history != nil }

// SpectraByAngle is Spectra for the stretch from the first mark to the last, with order tracking: the envelopes
// are resampled at equal angles, so that their spectra are those of a shaft that kept its mean speed.
// Swings of the level that are slower than trendSeconds are taken out.
func (d *Demodulator) SpectraByAngle(marks []Mark, trendSeconds float64) (spectra []*EnvelopeSpectrum) {
	d.demodulate()
	for _, b := range d.bands {
		perSample := float64(len(b.values)) / float64(d.block)
		place := func(m Mark) float64 { return (m.Sample - float64(len(d.ramp))) * perSample }
		places := make([]float64, len(marks))
		angles := make([]float64, len(marks))
		for i, m := range marks {
			places[i], angles[i] = place(m), m.Angle
		}
		if s := b.byAngle(places, angles, trendSeconds, d.whitener.meanSquare(b.from, b.to)); s != nil {
			spectra = append(spectra, s)
		}
	}
	return spectra
}

// byAngle takes places in the history. It returns nil if too little of that lies between them.
func (b *bandEnvelope) byAngle(places, angles []float64, trendSeconds, meanSquare float64) *EnvelopeSpectrum {
	// Interpolation needs a value before, and two after.
	first := max(places[0], 1)
	last := min(places[len(places)-1], float64(len(b.history)-3))
	if last-first < shortestEnvelopeSegment {
		return nil
	}
	from := int(first) - 1
	values, mean := detrended(b.history[from:int(last)+3], int(trendSeconds*b.valueHz))

	// Segments have a power of two of values, so that few windows are ever made.
	halves := max(int(math.Ceil(2*(last-first)/float64(b.finest)-0.25)), 2)
	segment := powerOfTwoFrom(2 * (last - first) / float64(halves))
	resampled := make([]float64, segment/2*halves)
	angleAt := interpolator(places, angles)
	placeAt := interpolator(angles, places)
	start := angleAt(first)
	step := (angleAt(last) - start) / float64(len(resampled))
	for i := range resampled {
		resampled[i] = cubic(values, max(placeAt(start+float64(i)*step)-float64(from), 1))
	}
	// The rate at which the shaft would have passed these angles at its mean speed.
	rateHz := b.valueHz * (angles[len(angles)-1] - angles[0]) / (places[len(places)-1] - places[0]) / step
	welch := newPaddedWelch(segment, 2*segment, rateHz)
	welch.Add(resampled)
	return b.spectrumOf(welch, rateHz, floats.Sum(resampled)/float64(len(resampled)), meanSquare*mean*b.count/b.total)
}

// detrended returns values against their moving average, and their mean.
func detrended(values []float32, width int) (relative []float64, mean float64) {
	sums := make([]float64, len(values)+1)
	for i, value := range values {
		sums[i+1] = sums[i] + float64(value)
	}
	relative = make([]float64, len(values))
	width = min(width, len(values))
	for i, value := range values {
		from := min(max(i-width/2, 0), len(values)-width)
		relative[i] = float64(value) * float64(width) / (sums[from+width] - sums[from])
	}
	return relative, sums[len(values)] / float64(len(values))
}

// interpolator returns straight lines through points, for arguments that never fall.
func interpolator(xs, ys []float64) func(x float64) float64 {
	i := 0
	return func(x float64) float64 {
		for i < len(xs)-2 && xs[i+1] < x {
			i++
		}
		return ys[i] + (ys[i+1]-ys[i])*(x-xs[i])/(xs[i+1]-xs[i])
	}
}

// cubic returns the Catmull-Rom spline through values, at a place that has one before it and two after.
func cubic(values []float64, at float64) float64 {
	i := int(at)
	a, b, c, d, t := values[i-1], values[i], values[i+1], values[i+2], at-float64(i)
	return b + t/2*(c-a+t*(2*a-5*b+4*c-d+t*(3*(b-c)+d-a)))
}
