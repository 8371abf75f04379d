// Package modelinput is the recipe that turns snapshots into a model's input,
// for the trainer and the gateway alike. Inputs are relative to the bearing's
// own baseline and to the Nyquist frequency, so one bundle takes any rate, gain
// and channel count.
package modelinput

import (
	"math"

	"edged/dsp"
	"edged/health"
)

// Recipe names this recipe in manifests. Any change to the inputs needs a new
// name, and a store migration that rebuilds the stored steps.
const Recipe = "sorted-log-bands-64/log-time-32"

// Bands is the number of equal bands from 0 Hz to the Nyquist frequency.
const Bands = 64

// An Observation is one snapshot against the baseline.
type Observation struct {
	// Bands holds ln(power / baseline power), averaged over the channels.
	Bands [Bands]float64
	// Level is ln(RMS / baseline RMS).
	Level float64
	HI    float64
}

// BandSpectra returns the mean PSD in each band, channel after channel.
func BandSpectra(s health.Snapshot) []float64 {
	spectra := make([]float64, len(s.Channels)*Bands)
	for c, channel := range s.Channels {
		dsp.BandMeans(spectra[c*Bands:(c+1)*Bands], channel.PSD)
	}
	return spectra
}

// Baseline is the mean of the snapshots from which the HI learned its own.
type Baseline struct {
	Count int            `json:"count"`
	Bands [Bands]float64 `json:"bands"`
	Level float64        `json:"level"`
}

// Learn adds a snapshot's band spectra and RMS to the baseline.
func (b *Baseline) Learn(spectra []float64, rms float64) {
	o := b.Observe(spectra, rms, 0)
	b.Count++
	for i, change := range o.Bands {
		b.Bands[i] += change / float64(b.Count)
	}
	b.Level += o.Level / float64(b.Count)
}

// Observe compares a snapshot with the baseline.
func (b *Baseline) Observe(spectra []float64, rms, hi float64) Observation {
	// An empty band counts as this far below the rest, whatever the gain.
	floor := 1e-18 * rms * rms
	o := Observation{Level: math.Log(rms) - b.Level, HI: hi}
	perChannel := float64(Bands) / float64(len(spectra))
	for i, power := range spectra {
		o.Bands[i%Bands] += perChannel * (math.Log(power+floor) - b.Bands[i%Bands])
	}
	return o
}
