// Package dsp holds the signal mathematics. It does no I/O.
package dsp

import (
	"math/bits"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/dsp/window"
	"gonum.org/v1/gonum/floats"
)

// maxSegment resolves 0.49 Hz at 2 kHz, about the rig's rotation frequency.
const maxSegment = 4096

// SegmentLength returns the Welch segment length for a snapshot of n samples:
// the largest power of two, up to 4096, that gives at least seven segments.
// n must be 4 or more.
func SegmentLength(n int) int {
	return min(maxSegment, 1<<(bits.Len(uint(n/4))-1))
}

// Welch accumulates a one-sided power spectral density as samples arrive.
// Segments overlap by half, lose their mean and take a periodic Hann window w:
//
//	PSD[k] = 2 · mean(|FFT(w·x)[k]|²) / (rate · Σw²)
//
// without the factor 2 at 0 Hz and at the Nyquist frequency. These are the
// defaults of scipy.signal.welch.
type Welch struct {
	fft      *fourier.FFT
	window   []float64
	scale    float64
	pending  []float64 // the segment being filled
	windowed []float64
	coeffs   []complex128
	power    []float64
	segments int
}

// NewWelch returns an estimator with an even segment length.
func NewWelch(segment int, rateHz float64) *Welch {
	// gonum's window is symmetric; one point longer and cut, it is periodic.
	hann := window.NewValues(window.Hann, segment+1)[:segment]
	return &Welch{
		fft:      fourier.NewFFT(segment),
		window:   hann,
		scale:    2 / (rateHz * floats.Dot(hann, hann)),
		pending:  make([]float64, 0, segment),
		windowed: make([]float64, segment),
		coeffs:   make([]complex128, segment/2+1),
		power:    make([]float64, segment/2+1),
	}
}

// Add takes the next samples. It does not allocate, and the result does not
// depend on how the signal is cut into calls.
func (w *Welch) Add(samples []float64) {
	for len(samples) > 0 {
		n := min(len(samples), len(w.window)-len(w.pending))
		w.pending, samples = append(w.pending, samples[:n]...), samples[n:]
		if len(w.pending) == len(w.window) {
			w.transform()
			w.pending = w.pending[:copy(w.pending, w.pending[len(w.window)/2:])]
		}
	}
}

func (w *Welch) transform() {
	mean := floats.Sum(w.pending) / float64(len(w.pending))
	for i, x := range w.pending {
		w.windowed[i] = (x - mean) * w.window[i]
	}
	for k, c := range w.fft.Coefficients(w.coeffs, w.windowed) {
		w.power[k] += real(c)*real(c) + imag(c)*imag(c)
	}
	w.segments++
}

// Break drops the unfinished segment, so that none spans a gap in the signal.
func (w *Welch) Break() { w.pending = w.pending[:0] }

// Reset forgets every sample.
func (w *Welch) Reset() {
	w.Break()
	clear(w.power)
	w.segments = 0
}

// Bins returns the length of the PSD, from 0 Hz to the Nyquist frequency.
func (w *Welch) Bins() int { return len(w.power) }

// Segments returns how many segments the PSD averages.
func (w *Welch) Segments() int { return w.segments }

// PSD writes the density, in units² per Hz, to dst, which must be Bins long.
// It is all zero before the first whole segment.
func (w *Welch) PSD(dst []float64) {
	floats.ScaleTo(dst, w.scale/float64(max(w.segments, 1)), w.power)
	dst[0] /= 2
	dst[len(dst)-1] /= 2
}
