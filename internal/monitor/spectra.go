package monitor

import (
	"slices"

	"edged/dsp"
	"edged/health"
)

// Spectra is the evidence behind one reading, for people to look at. Nothing
// changes it once it is made.
type Spectra struct {
	Channels []ChannelSpectra
	// Lines is empty unless the geometry and the speed are known.
	Lines []Line
	// Band is the one in which a defect shows best, or zero.
	Band dsp.Passband
}

// ChannelSpectra is that of one working channel. Value i of its spectra lies at
// i + 1 bins.
type ChannelSpectra struct {
	Number int
	BinHz  float64
	// PSD is in g²/Hz.
	PSD []float64
	// Envelopes has one spectrum for each demodulation band, and none without a geometry.
	Envelopes []*dsp.EnvelopeSpectrum
}

// Envelope returns the spectrum of the envelope in g, in the band that shows the defect if there is one.
func (s *Spectra) Envelope(c ChannelSpectra) (g []float64, binHz float64) {
	if len(c.Envelopes) == 0 {
		return nil, 0
	}
	shown := c.Envelopes[max(slices.IndexFunc(c.Envelopes, func(e *dsp.EnvelopeSpectrum) bool {
		return e.Passband == s.Band
	}), 0)]
	return shown.Amplitudes(), shown.BinHz
}

// Line is a frequency at which a part shows.
type Line struct {
	// Part is "rotation", or a value of a reading's fault.
	Part string  `json:"part"`
	Hz   float64 `json:"hz"`
}

func (b *Bearing) spectra(f *Features, snapshot health.Snapshot, verdict health.Verdict) *Spectra {
	spectra := &Spectra{Lines: []Line{}}
	for i, c := range snapshot.Channels {
		if verdict.Faults[i] != "" {
			continue
		}
		envelopes := f.Envelopes[Listener{b.Settings.Name, c.Number}]
		spectra.Channels = append(spectra.Channels, ChannelSpectra{c.Number, snapshot.BinHz, c.PSD, envelopes})
	}
	return spectra
}
