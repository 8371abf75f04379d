// Package modelinput is the recipe that turns snapshots into a model's input,
// for the trainer and the gateway alike. Inputs are relative to the bearing's
// own baseline and to the Nyquist frequency, so one bundle takes any rate, gain
// and channel count.
package modelinput

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"edged/dsp"
	"edged/health"
)

// Recipe names the steps of this package in a bundle's recipe. A change to them
// also needs a store migration that rebuilds the stored steps.
const Recipe = "sorted-log-bands-64/log-time-32/spread-200"

// Bands is the number of equal bands from 0 Hz to the Nyquist frequency.
const Bands = 64

// An Observation is one snapshot against the baseline.
type Observation struct {
	// Bands holds ln(power / baseline power), averaged over the channels.
	Bands [Bands]float64
	// Level is ln(RMS / baseline RMS).
	Level float64
	HI    float64
	// Loudness is the logarithm of the level that the alarms go by, against the usual.
	Loudness float64
	// Sound is as in health.Verdict.
	Sound bool
}

// Flatten returns the observation's values for storing, or nil for none.
func (o *Observation) Flatten() []float64 {
	if o == nil {
		return nil
	}
	sound := 0.0
	if o.Sound {
		sound = 1
	}
	return append(o.Bands[:], o.Level, o.HI, o.Loudness, sound)
}

// Unflatten undoes Flatten.
func Unflatten(values []float32) (*Observation, error) {
	if len(values) == 0 {
		return nil, nil
	}
	wide := Convert[float64](values)
	if sum := floats.Sum(wide); len(wide) != Bands+4 || math.IsNaN(sum) || math.IsInf(sum, 0) || wide[Bands+1] < 0 {
		return nil, errors.New("its observation has the wrong length, or impossible values")
	}
	return &Observation{[Bands]float64(wide), wide[Bands], wide[Bands+1], wide[Bands+2], wide[Bands+3] > 0}, nil
}

// BandSpectra returns the mean PSD in each band, channel after channel, and NaN
// for a channel with a fault.
func BandSpectra(s health.Snapshot, v health.Verdict) []float64 {
	spectra := slices.Repeat([]float64{math.NaN()}, len(s.Channels)*Bands)
	for c, channel := range s.Channels {
		if v.Faults[c] == "" {
			dsp.BandMeans(spectra[c*Bands:(c+1)*Bands], channel.PSD)
		}
	}
	return spectra
}

// Baseline holds, for each channel, the mean of the snapshots from which the HI
// learned one of its own.
type Baseline struct {
	Channels []channelBaseline `json:"channels"`
	// Carried is the change that wear had already brought when it was learned.
	Carried *Observation `json:"carried"`
}

type channelBaseline struct {
	Count int            `json:"count"`
	Bands [Bands]float64 `json:"bands"`
	Level float64        `json:"level"`
}

// Observe learns from the channels that the HI learned from, and compares those
// that it measured with their baselines. It returns nil if there were none.
func (b *Baseline) Observe(s health.Snapshot, spectra []float64, v health.Verdict) *Observation {
	if b.Channels == nil {
		b.Channels = make([]channelBaseline, len(s.Channels))
	}
	o := &Observation{HI: v.HI, Loudness: math.Log(cmp.Or(v.LevelRatio, 1)), Sound: v.Sound}
	var measured, power, usualPower float64
	for c, use := range v.Uses {
		base, rms := &b.Channels[c], s.Channels[c].RMS
		switch bands := spectra[c*Bands:][:Bands]; use {
		case health.Learned:
			base.Count++
			base.addChange(&base.Bands, 1/float64(base.Count), bands, rms)
			base.Level += (math.Log(rms) - base.Level) / float64(base.Count)
		case health.Measured:
			base.addChange(&o.Bands, 1, bands, rms)
			measured, power, usualPower = measured+1, power+rms*rms, usualPower+math.Exp(2*base.Level)
		}
	}
	if measured == 0 {
		return nil
	}
	floats.Scale(1/measured, o.Bands[:])
	if o.Level = math.Log(power/usualPower) / 2; b.Carried != nil {
		floats.Add(o.Bands[:], b.Carried.Bands[:])
		o.Level += b.Carried.Level
	}
	return o
}

// addChange adds each band's ln(power / baseline power), times weight, to dst.
func (b *channelBaseline) addChange(dst *[Bands]float64, weight float64, bands []float64, rms float64) {
	// An empty band counts as this far below the rest, whatever the gain.
	floor := 1e-18 * rms * rms
	for i, power := range bands {
		dst[i] += weight * (math.Log(power+floor) - b.Bands[i])
	}
}
