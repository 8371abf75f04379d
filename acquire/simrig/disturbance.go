package simrig

import (
	"math"
	"time"
)

// Tone is a steady sine at both sensors that does not come from the rig, and so goes on while that rests.
type Tone struct {
	Hz, PeakG float64
	From      time.Duration
}

// Neighbour returns the tones of a pump nearby, at 1480 rpm with seven vanes, that starts at a time.
func Neighbour(from time.Duration) []Tone {
	const shaftHz, vanes = 1480.0 / 60, 7
	return []Tone{{shaftHz, 0.02, from}, {2 * shaftHz, 0.01, from}, {vanes * shaftHz, 0.015, from}}
}

// MainsHum returns the tones of a ground loop that closes at a time.
func MainsHum(from time.Duration) []Tone {
	return []Tone{{mainsHz, 0.02, from}, {3 * mainsHz, 0.008, from}, {5 * mainsHz, 0.004, from}}
}

// Loose is a sensor that comes loose, and from then on misses the high frequencies.
type Loose struct {
	// Channel is 1 or 2, or 0 if both stay tight.
	Channel int
	From    time.Duration
}

// looseCornerHz is that of each of the two poles of a loose sensor's mount.
const looseCornerHz = 120

// loosen filters a second of samples in place. The second before it settles the filter.
func loosen(samples, before []float64) {
	weight := 1 - math.Exp(-2*math.Pi*looseCornerHz/RateHz)
	var first, second float64
	for _, part := range [][]float64{before, samples} {
		for i, g := range part {
			first += weight * (g - first)
			second += weight * (first - second)
			part[i] = second
		}
	}
}
