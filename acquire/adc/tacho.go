package adc

import (
	"math"

	"edged/acquire"
	"edged/dsp"
)

// tacho passes on the volts of a tachometer's input. It is never judged: its pulses
// may sit at a rail, and stand still for as long as the machine does.
type tacho struct {
	spec Spec
	// input is its place in the converter's block.
	input int
	// resampler is the same as the sensors', so that both are delayed alike. It is nil at the right rate.
	resampler *dsp.FIR
	lastV     float64
}

// convert appends the tachometer's part of raw to dst.
func (t *tacho) convert(dst []float64, raw *acquire.Block) []float64 {
	samples := raw.Samples[t.input]
	for i, volts := range samples {
		if !math.IsNaN(volts) {
			t.lastV = min(max(volts, t.spec.MinV), t.spec.MaxV)
		}
		samples[i] = t.lastV
	}
	return resample(dst, samples, t.resampler)
}
