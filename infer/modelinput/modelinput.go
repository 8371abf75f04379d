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
const Recipe = "sorted-log-segments-64/log-time-32/spread-200"

// Bands is the number of equal bands from 0 Hz to the Nyquist frequency.
const Bands = 64

// An Observation is one snapshot against the baseline. Its JSON keys are stored, and must not change.
type Observation struct {
	// Bands holds ln(power / healthy power) of the HI's segments, spread over so many, and averaged over the channels.
	Bands [Bands]float64
	// Level is ln(RMS / healthy RMS) of those segments.
	Level float64
	HI    float64
	// LogLevelRatio is the logarithm of the level that the alarms go by, against the usual.
	LogLevelRatio float64 `json:"Loudness"`
	// Healthy is as in health.Verdict.
	Healthy bool `json:"Sound"`
}

// Flatten returns the observation's values for storing, or nil for none.
func (o *Observation) Flatten() []float64 {
	if o == nil {
		return nil
	}
	healthy := 0.0
	if o.Healthy {
		healthy = 1
	}
	return append(o.Bands[:], o.Level, o.HI, o.LogLevelRatio, healthy)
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

// Observe returns a snapshot against the HI's healthy spectra, or nil if the HI did not measure it.
// carried is the change that damage had already brought when those were learned, or nil.
func Observe(v health.Verdict, carried *Observation) *Observation {
	if v.Changes == nil {
		return nil
	}
	o := &Observation{HI: v.HI, LogLevelRatio: math.Log(cmp.Or(v.LevelRatio, 1)), Healthy: v.Healthy}
	var power, healthyPower float64
	for _, c := range v.Changes {
		for i := range o.Bands {
			o.Bands[i] += math.Log(c.Segments[i*len(c.Segments)/Bands]) / float64(len(v.Changes))
		}
		power, healthyPower = power+c.Power, healthyPower+c.HealthyPower
	}
	o.Level = math.Log(power/healthyPower) / 2
	if carried != nil {
		floats.Add(o.Bands[:], carried.Bands[:])
		o.Level += carried.Level
	}
	return o
}
