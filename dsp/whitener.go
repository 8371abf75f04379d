package dsp

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// A cell of the spectrum is the widest of these. Narrower ones would also flatten
// the harmonics of the impacts themselves.
const (
	cellHz    = 16
	cellShare = 1.0 / 64 // of its frequency
	cellBins  = 8
)

// whitener gives each cell of a spectrum the gain that makes all equally strong, by
// their power so far. Tones and loud resonances then no longer drown quiet bands.
type whitener struct {
	edges   []int // of the cells, in bins
	power   []float64
	gains   []float64
	samples int
}

func newWhitener(bins int, binHz float64) *whitener {
	w := &whitener{edges: []int{0}, power: make([]float64, bins), gains: make([]float64, bins)}
	for at := 0; at < bins; {
		width := int(max(cellHz/binHz, cellShare*float64(at), cellBins))
		at += width
		if at+width/2 > bins {
			at = bins
		}
		w.edges = append(w.edges, at)
	}
	return w
}

// add takes the transform of so many samples, and renews the gains.
func (w *whitener) add(spectrum []complex128, samples int) {
	w.samples += samples
	for i, c := range spectrum {
		w.power[i] += real(c)*real(c) + imag(c)*imag(c)
	}
	// From one cell's middle to the next, the gain changes evenly, which keeps the filter short.
	at, before := 0, 0.0
	for i := 1; i < len(w.edges); i++ {
		cell := w.power[w.edges[i-1]:w.edges[i]]
		gain := math.Sqrt(float64(w.samples*len(cell)) / (floats.Sum(cell) + math.SmallestNonzeroFloat32))
		if i == 1 {
			before = gain
		}
		gains := w.gains[at : w.edges[i]-len(cell)/2]
		ratio := math.Pow(gain/before, 1/float64(len(gains)))
		for k := range gains {
			before *= ratio
			gains[k] = before
		}
		at += len(gains)
	}
	for k := at; k < len(w.gains); k++ {
		w.gains[k] = before
	}
}

// meanSquare returns the signal's within a range of bins, before any gain.
func (w *whitener) meanSquare(from, to int) float64 {
	return floats.Sum(w.power[from:to]) / float64(len(w.power)*w.samples)
}

func (w *whitener) reset() {
	clear(w.power)
	w.samples = 0
}
