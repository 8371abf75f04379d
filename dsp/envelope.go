package dsp

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/floats"
)

// The longest segment bounds the memory and the work of one band.
const shortestEnvelopeSegment, longestEnvelopeSegment = 64, 8192

// Passband is a stretch of frequencies to demodulate.
type Passband struct {
	FromHz float64 `json:"from_hz"`
	ToHz   float64 `json:"to_hz"`
	// Whitened gives each part of it the same power first.
	Whitened bool `json:"whitened"`
}

// bandEnvelope is the squared envelope of one band, on its way into a spectrum.
type bandEnvelope struct {
	Passband
	from, to       int // in bins of a block
	topHz, valueHz float64
	perStep        int // values in each of the Demodulator's steps
	fft            *FFT
	// size is the length of the analytic signal, with room for the envelope to be free of aliases.
	size   int
	values []float64
	welch  *Welch
	// total and count are of the values that were measured, and not filled in.
	total, count float64
	// unfilled counts the values of a gap before any was measured.
	unfilled int
	// history holds the snapshot's values, or is nil. finest is the longest segment that is worth having.
	history []float32
	finest  int
}

func newBandEnvelope(band Passband, block int, binHz, topHz float64) *bandEnvelope {
	b := &bandEnvelope{Passband: band, from: int(band.FromHz / binHz), to: int(band.ToHz / binHz)}
	// A band cannot swing faster than it is wide, so a narrow one needs fewer values.
	b.topHz = min(topHz, 0.85*(band.ToHz-band.FromHz))
	values := min(max(powerOfTwoFrom(envelopeOversampling*b.topHz/binHz), 2*edgeParts), block)
	b.values, b.valueHz = make([]float64, values), float64(values)*binHz
	b.size = max(powerOfTwoFrom(float64(b.to-b.from)+b.topHz/binHz), values)
	b.fft = NewFFT(2 * b.size)
	return b
}

// setSteps takes the number of steps in a block, and in a segment.
func (b *bandEnvelope) setSteps(block, segment int) {
	b.perStep = len(b.values) / block
	length := segment * b.perStep
	// With padding, a line between two bins loses little of its height.
	b.welch = newPaddedWelch(length, powerOfTwoFrom(max(1.5*float64(length), leastFFT)), b.valueHz)
}

// add takes a block's transform, and keeps so many steps from its first edge on.
func (b *bandEnvelope) add(spectrum []complex128, gains []float64, steps int) {
	values := b.values[:steps*b.perStep]
	b.measure(values, spectrum[b.from:b.to], gains[b.from:b.to])
	b.total += floats.Sum(values)
	b.count += float64(len(values))
	b.fill(0)
	b.keep(values)
}

// measure writes the squared envelope of the band's bins to values.
func (b *bandEnvelope) measure(values []float64, bins []complex128, gains []float64) {
	s := borrowScratch(b.size)
	defer s.release()
	// Shifted to 0 Hz and conjugated, the forward transform gives the inverse's magnitudes.
	shifted := s.in[:len(bins)]
	for i, c := range bins {
		if b.Whitened {
			c = scaled(c, gains[i])
		}
		shifted[i] = cmplx.Conj(c)
	}
	clear(s.in[len(bins):])
	b.fft.Complex(s.out, s.in)
	step := b.size / len(b.values)
	decimate(values, s.out[b.size/edgeParts-step:], step)
}

func (b *bandEnvelope) keep(values []float64) {
	b.welch.Add(values)
	for i := 0; b.history != nil && i < len(values); i++ {
		b.history = append(b.history, float32(values[i]))
	}
}

// decimate sums the squared magnitudes under triangles that lie a step apart, and reach to their neighbours.
// The first has its top a step into the signal.
func decimate(values []float64, analytic []complex128, step int) {
	// Summing twice over a step weighs it by a falling ramp.
	var sum, falling, rising float64
	left, i := step, -1
	for _, c := range analytic[:(len(values)+1)*step] {
		sum += squared(c)
		falling += sum
		left--
		if left > 0 {
			continue
		}
		if i >= 0 {
			values[i] = rising + falling
		}
		rising = float64(step)*sum - falling
		sum, falling, left = 0, 0, step
		i++
	}
}

// fill stands in for a gap with the mean, once there is one.
func (b *bandEnvelope) fill(steps int) {
	b.unfilled += steps * b.perStep
	if b.count == 0 {
		return
	}
	mean := [1]float64{b.total / b.count}
	for ; b.unfilled > 0; b.unfilled-- {
		b.keep(mean[:])
	}
}

// spectrum returns nil if there is none.
func (b *bandEnvelope) spectrum(meanSquare float64) *EnvelopeSpectrum {
	return b.spectrumOf(b.welch, b.valueHz, b.total/b.count, meanSquare)
}

// spectrumOf takes an estimator of values that have a rate and a mean.
func (b *bandEnvelope) spectrumOf(welch *Welch, rateHz, mean, meanSquare float64) *EnvelopeSpectrum {
	if welch.Segments() == 0 || !(mean > 0 && mean < math.Inf(1)) {
		return nil
	}
	power := make([]float64, welch.Bins())
	welch.PSD(power)
	s := &EnvelopeSpectrum{
		Passband: b.Passband, RMS: math.Sqrt(meanSquare),
		BinHz: rateHz / float64(2*(len(power)-1)), ResolutionHz: rateHz / float64(welch.length),
	}
	s.Power = power[:min(int(b.topHz/s.BinHz)+2, len(power))]
	const hannBandwidth = 1.5
	scale := 2 * hannBandwidth * s.ResolutionHz / (mean * mean)
	step := float64(b.size / len(b.values))
	radiansPerBin, width := math.Pi*s.BinHz/b.valueHz, 1-1/(step*step)
	for i := range s.Power {
		// The triangle's response, to a few parts in a hundred.
		x := float64(i) * radiansPerBin
		droop := 1 + width*x*x*(1.0/3+x*x*(1.0/12))
		s.Power[i] *= scale * droop * droop
	}
	s.Power[0] = 0
	s.findFloor(welch.Segments())
	return s
}

func (b *bandEnvelope) reset() {
	b.welch.Reset()
	b.total, b.count, b.unfilled, b.history = 0, 0, 0, b.history[:0]
}
