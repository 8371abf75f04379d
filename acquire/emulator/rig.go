package emulator

import (
	"math"
	"time"

	"gonum.org/v1/gonum/dsp/fourier"

	"edged/acquire"
	"edged/acquire/simrig"
)

const (
	// fineHz is fast enough for cubics between the samples.
	fineHz = 16_000
	// edgeHz is how far under its Nyquist frequency the rig begins to fade.
	edgeHz = 10
)

// Rig is the simulated rig, between its samples too. Its radial and axial
// channels take turns at the sensors.
//
// It holds nothing from the rig's Nyquist frequency up. Any image there would alias onto
// its own original, and add to it or cancel it by the phase of the converter's clock,
// which every reset changes. A machine's vibration is not locked to that clock.
type Rig struct {
	rig   *simrig.Rig
	block acquire.Block
	// Each second is interpolated from a window of two, with it in the middle.
	coarseFFT, fineFFT *fourier.FFT
	window             [simrig.Channels][]float64
	spectrum           []complex128
	// made holds the last even second and the last odd one, since a converter's filter looks back.
	made [2]fineSecond
}

type fineSecond struct {
	second  int64
	windows [simrig.Channels][]float64
}

// NewRig returns the signal of a rig.
func NewRig(rig *simrig.Rig) *Rig {
	return &Rig{
		rig: rig, coarseFFT: fourier.NewFFT(2 * simrig.RateHz), fineFFT: fourier.NewFFT(2 * fineHz),
		spectrum: make([]complex128, fineHz+1), made: [2]fineSecond{{second: -1}, {second: -1}},
	}
}

// G implements Signal. It is quick while time moves forward.
func (r *Rig) G(sensor int, at time.Duration) float64 {
	const step = time.Second / fineHz
	second, within := int64(at/time.Second), at%time.Second
	made := &r.made[second%2]
	if made.second != second {
		r.interpolate(made, second)
	}
	// Lagrange's cubic. A straight line would droop by the phase too.
	y := made.windows[sensor%simrig.Channels][fineHz/2+within/step-1:][:4]
	x := float64(within%step) / float64(step)
	return (x+1)*(x-2)*(y[1]*(x-1)-y[2]*x)/2 + x*(x-1)*(y[3]*(x+1)-y[0]*(x-2))/6
}

// interpolate pads the window's spectrum with zeros.
func (r *Rig) interpolate(dst *fineSecond, second int64) {
	const nyquistHz, binHz = simrig.RateHz / 2, 0.5
	dst.second = second
	r.listen(second)
	for c, window := range r.window {
		bins := r.coarseFFT.Coefficients(r.spectrum[:simrig.RateHz+1], window[simrig.RateHz/2:][:2*simrig.RateHz])
		for i := range bins {
			gain := 1.0
			if left := nyquistHz - binHz*float64(i); left < edgeHz {
				gain = (1 - math.Cos(math.Pi*left/edgeHz)) / 2
			}
			bins[i] *= complex(gain/(2*simrig.RateHz), 0)
		}
		dst.windows[c] = r.fineFFT.Sequence(dst.windows[c], r.spectrum)
	}
}

// listen puts a second of the rig in window, between its two neighbours.
func (r *Rig) listen(second int64) {
	for c := range r.window {
		r.window[c] = r.window[c][:0]
	}
	for s := second - 1; s <= second+1; s++ {
		r.rig.Second(&r.block, max(s, 0))
		for c := range r.window {
			r.window[c] = append(r.window[c], r.block.Samples[c]...)
		}
	}
}
