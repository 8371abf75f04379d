package dsp

import (
	"cmp"
	"math"
	"slices"
)

const (
	// floorBins is wide enough for the median to lie between the lines.
	floorBins = 32
	// LeastProminence is the power of a line against the floor. Noise in a spectrum of
	// seven segments seldom reaches it.
	LeastProminence = 4
)

// Line is a narrow peak in a spectrum.
type Line struct {
	// Bin is its frequency, in bins from 0 Hz.
	Bin float64 `json:"bin"`
	// Prominence is ln(peak / floor).
	Prominence float64 `json:"prominence"`
}

// Lines returns the most prominent lines of a PSD that starts at bin 1, strongest first.
func Lines(psd []float64, most int) []Line { return AppendLines(nil, psd, most, LeastProminence) }

// AppendLines is Lines for those over a multiple of the floor. It reuses the memory of an empty slice.
func AppendLines(lines []Line, psd []float64, most int, multiple float64) []Line {
	var room [floorBins]float64
	for from := 0; from < len(psd); from += floorBins {
		to := min(from+floorBins, len(psd))
		block := room[:copy(room[:], psd[max(to-floorBins, 0):to])]
		if !standsOut(block, multiple) {
			continue
		}
		floor := selectRank(block, len(block)/2)
		for i := max(from, 1); i < min(to, len(psd)-1); i++ {
			if psd[i] > multiple*floor && psd[i] > psd[i-1] && psd[i] >= psd[i+1] &&
				min(psd[i-1], psd[i+1], floor) > 0 {
				lines = append(lines,
					Line{float64(i+1) + PeakOffset(psd[i-1], psd[i], psd[i+1]), math.Log(psd[i] / floor)})
			}
		}
	}
	slices.SortStableFunc(lines, func(a, b Line) int { return cmp.Compare(b.Prominence, a.Prominence) })
	return lines[:min(len(lines), most)]
}

// standsOut reports whether the highest value is prominent against the median, without a sort.
func standsOut(block []float64, multiple float64) bool {
	highest, lower := 0.0, 0
	for _, power := range block {
		if power > highest {
			highest = power
		}
	}
	for _, power := range block {
		if multiple*power < highest {
			lower++
		}
	}
	return lower > len(block)/2
}

// PeakOffset places a peak between bins, by a parabola through three logarithms.
func PeakOffset(before, at, after float64) float64 {
	rise, fall := math.Log(at/before), math.Log(at/after)
	if rise+fall == 0 {
		return 0
	}
	return (rise - fall) / (2 * (rise + fall))
}

// Range is a stretch of a spectrum's indices, from From up to To.
type Range struct {
	From int `json:"from"`
	To   int `json:"to"`
}

// RangeAround returns the indices within reach of a bin, in a PSD that starts at bin 1.
func RangeAround(bin, reach float64) Range {
	index := func(bin float64) int { return max(int(math.Round(bin))-1, 0) }
	return Range{index(bin - reach), index(bin + reach + 1)}
}

// Of returns the values in the range. It is empty beyond the spectrum's end.
func (r Range) Of(spectrum []float64) []float64 {
	return spectrum[min(r.From, len(spectrum)):min(r.To, len(spectrum))]
}

// Around returns the values of a PSD that starts at bin 1 within reach of a bin.
func Around(psd []float64, bin, reach float64) []float64 { return RangeAround(bin, reach).Of(psd) }

// WithoutLines returns a PSD in which each of these lines, with its skirt, is cut down to
// the floor about it. With no lines, that is the PSD itself and not a copy.
func WithoutLines(psd []float64, lines []Line) []float64 {
	const widestSkirt = floorBins / 2
	if len(lines) == 0 {
		return psd
	}
	cut := slices.Clone(psd)
	for _, line := range lines {
		peak := int(math.Round(line.Bin)) - 1
		floor := psd[peak] / math.Exp(line.Prominence)
		cut[peak] = floor
		for _, side := range [...]int{-1, 1} {
			for i := peak + side; i >= 0 && i < len(psd) && (i-peak)*side <= widestSkirt &&
				psd[i] > 2*floor; i += side {
				cut[i] = floor
			}
		}
	}
	return cut
}
