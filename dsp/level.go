package dsp

import "math"

// Level accumulates the size of a signal about its mean. The zero value is
// empty and ready.
type Level struct {
	count int
	// Sums are taken about the first sample, so that a large bias costs no precision.
	origin       float64
	sum, squares float64
}

// Add takes the next samples.
func (l *Level) Add(samples []float64) {
	if l.count == 0 && len(samples) > 0 {
		l.origin = samples[0]
	}
	sum, squares := l.sum, l.squares
	for _, x := range samples {
		x -= l.origin
		sum += x
		squares += x * x
	}
	l.sum, l.squares = sum, squares
	l.count += len(samples)
}

// RMS returns the root mean square about the mean. It is exactly 0 for a
// constant or empty signal.
func (l *Level) RMS() float64 {
	n := float64(max(l.count, 1))
	mean := l.sum / n
	return math.Sqrt(max(l.squares/n-mean*mean, 0))
}
