package dsp

import "math"

// Shelf moves the corner of a first-order high-pass that a signal has been
// through, such as a coupling capacitor: H(s) = (s + 2π·from) / (s + 2π·to).
type Shelf struct {
	pole, gain float64
	lowPassed  float64
}

// NewShelf returns the filter for corners far below the rate.
func NewShelf(fromHz, toHz, rateHz float64) *Shelf {
	return &Shelf{pole: -math.Expm1(-2 * math.Pi * toHz / rateHz), gain: fromHz/toHz - 1}
}

// Filter works on the next samples in place.
func (s *Shelf) Filter(samples []float64) {
	for i, x := range samples {
		change := s.pole * (x - s.lowPassed)
		samples[i] += s.gain * (s.lowPassed + change/2)
		s.lowPassed += change
	}
}
