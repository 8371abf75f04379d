package dsp

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"
)

const (
	// The floor is the median over this many steps of the resolution: enough for its
	// own scatter to add few false alarms, and for lines to leave it alone.
	floorSteps = 64
	// Half-overlapped Hann segments are worth this much of as many independent ones.
	overlapWorth = 0.95
)

// EnvelopeSpectrum is how the power in one band swings, against its mean. Nothing
// changes it once it is made.
type EnvelopeSpectrum struct {
	Passband
	// RMS is that of the signal in the band.
	RMS float64
	// Power holds the square of the modulation depth at each multiple of BinHz, from 0 Hz.
	// A depth of 1 swings from nothing to twice the mean, and sharp impacts reach 2.
	Power []float64
	// ResolutionHz is the inverse of a segment's length. Bins lie closer than that.
	BinHz, ResolutionHz float64

	// floors holds the mean of the noise in each stretch of floorBins.
	floors    []float64
	floorBins int
	// averages is the shape of the gamma distribution that noise has about its floor.
	averages float64
}

// findFloor goes by medians, which lines do not move.
func (s *EnvelopeSpectrum) findFloor(segments int) {
	s.floorBins = min(int(floorSteps*s.ResolutionHz/s.BinHz), len(s.Power))
	stride := max(int(s.ResolutionHz/s.BinHz+0.5), 1) // nearer bins repeat each other
	var powers []float64
	spread := 0.0
	for from := 0; from < len(s.Power); from += s.floorBins {
		powers = powers[:0]
		for i := min(from+s.floorBins, len(s.Power)) - 1; i > 0 && len(powers)*stride < s.floorBins; i -= stride {
			powers = append(powers, s.Power[i])
		}
		median := selectRank(powers, len(powers)/2)
		low := selectRank(powers[:len(powers)/2+1], len(powers)/6)
		s.floors = append(s.floors, median)
		spread += 1 - math.Cbrt(low/median)
	}
	// Where a few knocks carry the average, it scatters as much as that of fewer segments.
	// The cube root of a gamma variable is about normal, with a deviation of 1/(3√shape).
	spread /= float64(len(s.floors))
	s.averages = max(min(overlapWorth*float64(segments), 1/(9*spread*spread)), 1)
	root := 1 - 1/(9*s.averages) // of the median, against the mean
	floats.Scale(1/(root*root*root), s.floors)
}

// TopHz returns the highest frequency that the spectrum reaches.
func (s *EnvelopeSpectrum) TopHz() float64 { return float64(len(s.Power)-1) * s.BinHz }

// At returns the Power in the bin nearest to a frequency, or 0 beyond the spectrum.
func (s *EnvelopeSpectrum) At(hz float64) float64 {
	if bin := int(hz/s.BinHz + 0.5); bin >= 0 && bin < len(s.Power) {
		return s.Power[bin]
	}
	return 0
}

// Floor returns the mean Power of the noise about a frequency.
func (s *EnvelopeSpectrum) Floor(hz float64) float64 {
	place := min(max(hz/s.BinHz/float64(s.floorBins)-0.5, 0), float64(len(s.floors)-1))
	below := int(place)
	above := min(below+1, len(s.floors)-1)
	return s.floors[below] + (place-float64(below))*(s.floors[above]-s.floors[below])
}

// Surprise returns −ln of the chance that noise reaches this multiple of its floor in one bin.
func (s *EnvelopeSpectrum) Surprise(multiple float64) float64 {
	// A floor that was measured too low makes noise look surprising, as in any CFAR detector.
	const floorSamples = floorSteps / 3
	return floorSamples * math.Log1p(GammaSurprise(s.averages, s.averages*multiple)/floorSamples)
}

// Scatter returns the standard deviation of noise in one bin, against its floor.
func (s *EnvelopeSpectrum) Scatter() float64 { return 1 / math.Sqrt(s.averages) }

// Amplitude returns the swing of the envelope itself, in the signal's unit, that a Power stands for.
func (s *EnvelopeSpectrum) Amplitude(power float64) float64 { return s.RMS * math.Sqrt(power) / 2 }

// Amplitudes returns that of each bin, from bin 1.
func (s *EnvelopeSpectrum) Amplitudes() []float64 {
	all := make([]float64, len(s.Power)-1)
	for i, power := range s.Power[1:] {
		all[i] = s.Amplitude(power)
	}
	return all
}

// GammaSurprise returns −ln of the chance that a gamma variable of this shape and scale 1 exceeds x.
func GammaSurprise(shape, x float64) float64 {
	if !(x > 0) {
		return 0
	}
	const leastChance = 1e-300
	return -math.Log(max(mathext.GammaIncRegComp(shape, min(x, 1e9)), leastChance))
}
