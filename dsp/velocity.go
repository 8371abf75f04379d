package dsp

import "math"

// Gravity is 1 g, in m/s².
const Gravity = 9.80665

// VelocityRMS returns the RMS velocity in mm/s within a band, from a PSD of
// acceleration in g²/Hz that starts at bin 1. A bin on an edge counts in part.
func VelocityRMS(psd []float64, binHz, lowHz, highHz float64) float64 {
	low, high, sum := lowHz/binHz, highHz/binHz, 0.0
	first := max(int(low+0.5), 1)
	last := min(int(high+0.5), len(psd))
	for k := first; k <= last; k++ {
		bin := float64(k)
		power := psd[k-1] / (bin * bin)
		if k == first || k == last {
			power *= min(bin+0.5, high) - max(bin-0.5, low)
		}
		sum += power
	}
	return 1000 * Gravity / (2 * math.Pi) * math.Sqrt(sum/binHz)
}
