package emulator

import (
	"math"
	"time"

	"edged/acquire"
	"edged/acquire/simrig"
	"edged/dsp"
)

// Signal is the machine's vibration.
type Signal interface {
	// G returns the acceleration at a sensor, counted from 0.
	G(sensor int, at time.Duration) float64
}

// Tone is a sine at every sensor, as from a calibration shaker.
type Tone struct{ Hz, PeakG float64 }

// G implements Signal.
func (t Tone) G(_ int, at time.Duration) float64 {
	return t.PeakG * math.Sin(2*math.Pi*t.Hz*at.Seconds())
}

// fineHz is fast enough for straight lines between the samples.
const fineHz = 16_000

// Rig is the simulated rig, between its samples too. Its radial and axial
// channels take turns at the sensors.
type Rig struct {
	rig       *simrig.Rig
	block     acquire.Block
	upsampler [simrig.Channels]*dsp.FIR
	// fine holds the seconds from first up to next.
	fine        [simrig.Channels][]float64
	first, next int64
}

// NewRig returns the signal of a rig.
func NewRig(rig *simrig.Rig) *Rig {
	r := &Rig{rig: rig}
	for c := range r.upsampler {
		r.upsampler[c] = dsp.NewResampler(simrig.RateHz, fineHz)
	}
	return r
}

// G implements Signal. It is quick while time moves forward.
func (r *Rig) G(sensor int, at time.Duration) float64 {
	const step = time.Second / fineHz
	index := int64(at / step)
	if second := index / fineHz; second < r.first || second > r.next {
		r.first, r.next = second, second
	}
	for index+1 >= r.next*fineHz {
		r.extend()
	}
	pair := r.fine[sensor%simrig.Channels][index-r.first*fineHz:]
	return pair[0] + (pair[1]-pair[0])*float64(at%step)/float64(step)
}

// extend adds a second, and keeps the one before it.
func (r *Rig) extend() {
	r.rig.Second(&r.block, r.next)
	kept := min(r.next-r.first, 1)
	for c, fine := range r.fine {
		fine = append(fine[:0], fine[len(fine)-int(kept)*fineHz:]...)
		r.fine[c] = r.upsampler[c].Filter(fine, r.block.Samples[c])
	}
	r.first, r.next = r.next-kept, r.next+1
}
