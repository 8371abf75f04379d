package diagnosis

import (
	"cmp"
	"math"
	"slices"

	"edged/dsp"
)

// mostPeaks of each spectrum are tried as the first of a series.
const mostPeaks = 40

// Repetitions returns the strongest series in envelope spectra, whatever makes them,
// leaving out any that is a harmonic of another. It needs no geometry.
func Repetitions(spectra []*dsp.EnvelopeSpectrum, most int) (found []Series) {
	var candidates []Series
	for _, s := range spectra {
		for _, hz := range strongestPeaks(s) {
			series := seriesNear(s, hz, 0)
			// Any step of any spectrum could have been picked.
			searches := len(spectra) * int(s.TopHz()/s.ResolutionHz+1)
			if series.surprise(searches) >= -math.Log(FalseAlarmRate) {
				candidates = append(candidates, series)
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b Series) int { return cmp.Compare(b.weight(), a.weight()) })
	for _, series := range candidates {
		// A harmonic can outweigh its own fundamental, by borrowing another series' line.
		outranked := slices.ContainsFunc(candidates, func(slower Series) bool {
			multiple := series.multipleOf(slower)
			return multiple > 1 && multiple <= harmonics && slower.Depths[0] > series.Depths[0]/2
		})
		listed := slices.ContainsFunc(found, func(other Series) bool {
			multiple := other.multipleOf(series)
			return series.multipleOf(other) > 0 || multiple > 0 && multiple <= harmonics
		})
		if len(found) < most && !outranked && !listed {
			found = append(found, series)
		}
	}
	return found
}

// multipleOf returns which harmonic of another series it is, or 0.
func (s Series) multipleOf(other Series) float64 {
	const wander = 0.002
	multiple := math.Round(s.Hz / other.Hz)
	if math.Abs(s.Hz-multiple*other.Hz) > s.Spectrum.ResolutionHz+wander*s.Hz {
		return 0
	}
	return multiple
}

func strongestPeaks(s *dsp.EnvelopeSpectrum) (hz []float64) {
	const leastMultiple = 2
	for i := 1; i < len(s.Power)-1; i++ {
		at := float64(i) * s.BinHz
		if s.Power[i] > s.Power[i-1] && s.Power[i] >= s.Power[i+1] && s.Power[i] > leastMultiple*s.Floor(at) {
			hz = append(hz, at)
		}
	}
	slices.SortStableFunc(hz, func(a, b float64) int { return cmp.Compare(s.At(b)-s.Floor(b), s.At(a)-s.Floor(a)) })
	return hz[:min(len(hz), mostPeaks)]
}
