package dsp

import (
	"math"
	"slices"
)

// levelParts is how many stretches of a snapshot are measured apart.
const levelParts = 8

// Level accumulates the size and the impulsiveness of a signal about its mean.
// The zero value is empty and ready, but has no Spread.
type Level struct {
	partLength int
	// Sums are taken about the first sample, so that a large bias costs no precision.
	origin      float64
	low, high   float64
	whole, part moments
	parts       [levelParts]float64
	done        int
}

// moments holds the sums of the first four powers.
type moments struct{ count, x, x2, x3, x4 float64 }

func (m moments) plus(o moments) moments {
	return moments{m.count + o.count, m.x + o.x, m.x2 + o.x2, m.x3 + o.x3, m.x4 + o.x4}
}

func (m moments) variance() float64 {
	n := max(m.count, 1)
	return max(m.x2/n-m.x*m.x/(n*n), 0)
}

// NewLevel returns an empty Level for up to this many samples.
func NewLevel(samples int) Level { return Level{partLength: samples / levelParts} }

// Add takes the next samples.
func (l *Level) Add(samples []float64) {
	if l.whole.count+l.part.count == 0 && len(samples) > 0 {
		l.origin = samples[0]
	}
	for len(samples) > 0 {
		m, n := l.part, len(samples)
		if l.partLength > 0 {
			n = min(n, l.partLength-int(m.count))
		}
		// The compiler keeps these in registers, but not a struct of five.
		origin, low, high, x1, x2, x3, x4 := l.origin, l.low, l.high, m.x, m.x2, m.x3, m.x4
		for _, x := range samples[:n] {
			// A new extreme is rare, so a branch costs less than min and max do.
			x -= origin
			if x < low {
				low = x
			} else if x > high {
				high = x
			}
			square := x * x
			x1, x2, x3, x4 = x1+x, x2+square, x3+square*x, x4+square*square
		}
		m = moments{m.count + float64(n), x1, x2, x3, x4}
		l.low, l.high = low, high
		l.part, samples = m, samples[n:]
		if int(m.count) == l.partLength {
			if l.done < levelParts {
				l.parts[l.done] = math.Sqrt(m.variance())
				l.done++
			}
			l.whole, l.part = l.whole.plus(m), moments{}
		}
	}
}

// RMS returns the root mean square about the mean. It is exactly 0 for a
// constant or empty signal.
func (l *Level) RMS() float64 { return math.Sqrt(l.whole.plus(l.part).variance()) }

// Peak returns the largest distance of a sample from the mean.
func (l *Level) Peak() float64 {
	m := l.whole.plus(l.part)
	mean := m.x / max(m.count, 1)
	return max(l.high-mean, mean-l.low)
}

// Kurtosis returns the fourth central moment over the squared variance: 3 for
// Gaussian noise, 1.5 for a tone, and 0 for a constant or empty signal.
func (l *Level) Kurtosis() float64 {
	m := l.whole.plus(l.part)
	variance, mean := m.variance(), m.x/m.count
	if variance == 0 {
		return 0
	}
	fourth := (m.x4-4*mean*m.x3+6*mean*mean*m.x2)/m.count - 3*mean*mean*mean*mean
	return fourth / (variance * variance)
}

// Spread returns the RMS of the quietest eighth, and of the eighth at the upper
// quartile, which a knock or two do not move. Both are 0 before an eighth is complete.
func (l *Level) Spread() (quietest, steady float64) {
	sorted := l.parts
	slices.Sort(sorted[:l.done])
	return sorted[0], sorted[max(l.done-1, 0)*3/4]
}
