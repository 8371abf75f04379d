package diagnosis

import (
	"math"

	"edged/dsp"
)

const (
	// harmonics of a frequency are tested, or as many as the spectrum reaches.
	harmonics = 4
	// Noise has this surprise in one bin of a hundred.
	visible = 4.6
)

// Series is a frequency and its harmonics in one envelope spectrum: the mark of something that repeats.
type Series struct {
	Spectrum *dsp.EnvelopeSpectrum
	Hz       float64
	// Depths holds each harmonic's modulation depth, less what noise could add.
	Depths [harmonics]float64
	// depthError is the standard error of a depth.
	depthError float64
	// surprises holds −ln of the chance that noise reaches each, for the count that were tested.
	surprises [harmonics]float64
	count     int
	// tries counts the frequencies among which it was the best.
	tries float64
}

// bestSeries searches from one frequency to another for the one whose harmonics stand out most.
func bestSeries(s *dsp.EnvelopeSpectrum, fromHz, toHz float64) Series {
	middle := (fromHz + toHz) / 2
	count := min(int(s.TopHz()/toHz), harmonics)
	// A window's skirt spreads the mean over the first bins.
	if count == 0 || fromHz < 2*s.ResolutionHz {
		return Series{Spectrum: s, Hz: middle}
	}
	var floors [harmonics]float64
	for n := range count {
		floors[n] = floorOf(s, float64(n+1)*middle, middle)
	}
	best, bestScore, step := Series{Spectrum: s, Hz: middle, count: count}, 0.0, s.BinHz/float64(count)
	// From the middle outwards, so that of equals the nearest wins.
	for offset := 0.0; offset <= toHz-middle; offset += step {
		for _, hz := range [...]float64{middle - offset, middle + offset} {
			score := 1.0
			for n, floor := range floors[:count] {
				score *= 1 + s.At(float64(n+1)*hz)/floor
			}
			if score > bestScore {
				best.Hz, bestScore = hz, score
			}
		}
	}
	best.depthError = math.Sqrt(s.Floor(best.Hz)/2) * s.Scatter()
	best.tries = 1 + (toHz-fromHz)*float64(count)/s.ResolutionHz
	for n, floor := range floors[:count] {
		power := s.At(float64(n+1) * best.Hz)
		best.surprises[n] = s.Surprise(power / floor)
		best.Depths[n] = math.Sqrt(max(power-floor*(1+s.Scatter()), 0))
	}
	return best
}

// seriesNear searches within reach of a frequency, and as far as the resolution blurs it.
func seriesNear(s *dsp.EnvelopeSpectrum, hz, reach float64) Series {
	return bestSeries(s, hz-reach-s.ResolutionHz/2, hz+reach+s.ResolutionHz/2)
}

// floorOf returns the noise about one harmonic. Slow swings of the load make a hump near
// 0 Hz that a median does not follow, so there a line must also rise above its valleys.
func floorOf(s *dsp.EnvelopeSpectrum, hz, spacingHz float64) float64 {
	const humpSteps = 64
	floor := max(s.Floor(hz), math.SmallestNonzeroFloat32)
	if hz < humpSteps*s.ResolutionHz {
		floor = max(floor, math.Sqrt(s.At(hz-spacingHz/2)*s.At(hz+spacingHz/2)))
	}
	return floor
}

// Resolved reports whether the spectrum is long enough for it, and reaches it.
func (s Series) Resolved() bool { return s.count > 0 }

// Testable reports whether it also reaches a harmonic, without which a tone would pass for impacts.
func (s Series) Testable() bool { return s.count > 1 }

// amplitude returns the envelope's swing in g, or 0 in a whitened band.
func (s Series) amplitude() float64 {
	if s.Spectrum.Whitened {
		return 0
	}
	depth := s.Depth()
	if s.surprises[0] < visible {
		depth = s.Depths[0] // harmonics without their fundamental are another part's
	}
	return s.Spectrum.Amplitude(depth * depth)
}

// Depth returns the modulation depth of all its harmonics together.
func (s Series) Depth() float64 {
	squares := 0.0
	for _, depth := range s.Depths {
		squares += depth * depth
	}
	return math.Sqrt(squares)
}

// Harmonics counts those that stand out.
func (s Series) Harmonics() (count int) {
	for _, surprise := range s.surprises {
		if surprise > visible {
			count++
		}
	}
	return count
}

// hasSidebands reports whether its impacts swell and fade at this rate. A load zone
// of half the ring gives sidebands of twice the share that is asked for.
func (s Series) hasSidebands(spacingHz float64) bool {
	const leastShare = 0.4
	below := seriesNear(s.Spectrum, s.Hz-spacingHz, slip*spacingHz)
	above := seriesNear(s.Spectrum, s.Hz+spacingHz, slip*spacingHz)
	return (below.Depths[0]+above.Depths[0])/2 > leastShare*s.Depths[0]
}

// weight ranks series. A sum favours a whole one over one that borrows another's line.
func (s Series) weight() (sum float64) {
	for n, depth := range s.Depths {
		sum += depth / math.Sqrt(float64(n+1))
	}
	return sum
}

// surprise returns −ln of the chance that the best of so many searches finds as much, in
// noise or beside one steady tone. The harmonics are joined by Fisher's method.
func (s Series) surprise(searches int) float64 {
	if !s.Testable() || s.surprises[0] < visible {
		return 0
	}
	var all, strongest float64
	for _, surprise := range s.surprises {
		all, strongest = all+surprise, max(strongest, surprise)
	}
	againstNoise := dsp.GammaSurprise(float64(s.count), all) - math.Log(s.tries*float64(searches))
	// The strongest line has fixed the frequency, to within its width.
	againstTone := dsp.GammaSurprise(float64(s.count-1), all-strongest) - math.Log(float64(s.count))
	return max(min(againstNoise, againstTone), 0)
}
