package diagnosis

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"edged/dsp"
)

const (
	// A segment holds this many periods of the outer race. In longer ones, slip and
	// a wandering speed would only smear the lines.
	segmentPeriods = 400
	// Without a geometry, the spectra reach the defect frequencies of most machines.
	unknownTopHz = 1500
	// A bearing whose spectra end under this may slew. Room for so many times its speed then costs little.
	slowTopHz, slewingRatio = 100, 2.5
	// Only a real blow shakes a machine below this. Above it, a healthy raceway's roughness is heard too.
	lowBandHz = 1000
	// A drive's own lines lie under an eighth of the sample rate, or under 2 kHz.
	cutoffShare, highestCutoffHz = 1.0 / 8, 2000
	// A converter's filter takes the top of the band, and drift the bottom.
	usableShare, bottomShare = 0.95, 0.02
)

// cutoff returns the frequency above which impacts are listened for, where nothing is whitened.
func cutoff(rateHz float64) (hz float64) { return min(cutoffShare*rateHz, highestCutoffHz) }

// EnvelopeRMS returns the RMS above that frequency, from a PSD that starts at bin 1.
func EnvelopeRMS(psd []float64, binHz float64) (g float64) {
	from := int(cutoff(2*binHz*float64(len(psd))) / binHz)
	return math.Sqrt(floats.Sum(psd[from:]) * binHz)
}

// bands returns those to demodulate. Nobody knows beforehand which a defect will ring,
// so each is tested. The first is not whitened, and so is in g.
func bands(rateHz float64) []dsp.Passband {
	lowRateHz := min(rateHz, 2*lowBandHz)
	lowHz, topHz := usableShare*lowRateHz/2, usableShare*rateHz/2
	low := []dsp.Passband{
		{FromHz: cutoff(lowRateHz), ToHz: lowHz},
		{FromHz: bottomShare * lowHz, ToHz: lowHz, Whitened: true},
		{FromHz: lowHz / 2, ToHz: lowHz, Whitened: true},
	}
	if topHz < 1.5*lowHz {
		return low
	}
	high := []dsp.Passband{{FromHz: cutoff(rateHz), ToHz: topHz}}
	// A resonance is lost in a band much wider than an octave.
	toHz := topHz
	for ; toHz == topHz || toHz > 4*lowHz; toHz /= 2 {
		high = append(high, dsp.Passband{FromHz: toHz / 2, ToHz: toHz, Whitened: true})
	}
	if toHz > 2*lowHz {
		high = append(high, dsp.Passband{FromHz: lowHz, ToHz: toHz, Whitened: true})
	}
	return append(high, low...)
}

// Demodulation returns that of a channel of this bearing, with snapshots of so many frames.
// reported says whether the machine publishes its speed.
func (m Mechanics) Demodulation(rateHz float64, frames int, reported bool) dsp.DemodulatorOpts {
	opts := dsp.DemodulatorOpts{RateHz: rateHz, Frames: frames, Bands: bands(rateHz), TopHz: unknownTopHz}
	if m.Diagnosable() {
		f := m.At(m.RPM)
		opts.TopHz = (1 + 2*slip) * max(harmonics*max(f.InnerRace, f.Roller), 2*f.Mesh)
		opts.BinHz = f.OuterRace / segmentPeriods
		opts.Tracks = opts.TopHz < slowTopHz
		if opts.Tracks {
			opts.TopHz = max(opts.TopHz, min(slewingRatio*harmonics*f.InnerRace, slowTopHz))
		}
	}
	opts.Tracks = opts.Tracks || m.HasLines() || m.TachoChannel > 0 || reported
	return opts
}
