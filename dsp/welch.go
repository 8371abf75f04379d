// Package dsp holds the signal mathematics. It does no I/O.
package dsp

import (
	"math/bits"
	"sync"

	"gonum.org/v1/gonum/dsp/window"
	"gonum.org/v1/gonum/floats"
)

// maxSegment resolves 0.49 Hz at 2 kHz, about the rig's rotation frequency.
const maxSegment = 4096

// SegmentLength returns the Welch segment length for a snapshot of n samples:
// the largest power of two, up to 4096, that gives at least seven segments.
// n must be 32 or more.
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
	// EachSegment may be set before the first Add. It gets each segment's own power, which a scale turns into
	// a density, and the number of samples that the present Add has not yet read.
	EachSegment func(power []float64, scale float64, unread int)

	fft        *FFT
	window     []float64
	length     int
	scale      float64
	pending    []float64 // the segment being filled
	power, own []float64
	segments   int
}

// windows holds a window by its length, for all estimators to share.
var windows sync.Map

// NewWelch returns an estimator whose segment length is a power of two, from 8 on.
func NewWelch(segment int, rateHz float64) *Welch { return newPaddedWelch(segment, segment, rateHz) }

// newPaddedWelch takes segments of any even length, and pads them to a power of two.
func newPaddedWelch(segment, padded int, rateHz float64) *Welch {
	shared, known := windows.Load(segment)
	if !known {
		// gonum's window is symmetric; one point longer and cut, it is periodic.
		hann := []float64(window.NewValues(window.Hann, segment+1)[:segment])
		shared, _ = windows.LoadOrStore(segment, hann)
	}
	w := &Welch{
		fft: NewFFT(padded), window: shared.([]float64), length: segment,
		pending: make([]float64, 0, segment), power: make([]float64, padded/2+1),
	}
	w.scale = 2 / (rateHz * floats.Dot(w.window, w.window))
	return w
}

// Add takes the next samples. It does not allocate, and the result does not
// depend on how the signal is cut into calls.
func (w *Welch) Add(samples []float64) {
	for len(samples) > 0 {
		n := min(len(samples), w.length-len(w.pending))
		w.pending = append(w.pending, samples[:n]...)
		samples = samples[n:]
		if len(w.pending) == w.length {
			w.addSegment(len(samples))
			w.pending = w.pending[:copy(w.pending, w.pending[w.length/2:])]
		}
	}
}

func (w *Welch) addSegment(unread int) {
	w.segments++
	mean := floats.Sum(w.pending) / float64(len(w.pending))
	s := borrowScratch(len(w.power) - 1)
	defer s.release()
	window, samples := w.window[:len(w.pending)], s.samples()
	for i, x := range w.pending {
		samples[i] = (x - mean) * window[i]
	}
	clear(samples[len(window):])
	if w.EachSegment == nil {
		w.fft.addPower(w.power, s)
		return
	}
	w.own = append(w.own[:0], make([]float64, len(w.power))...)
	w.fft.addPower(w.own, s)
	floats.Add(w.power, w.own)
	w.EachSegment(w.own, w.scale, unread)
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
