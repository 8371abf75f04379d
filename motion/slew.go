package motion

import (
	"cmp"
	"slices"

	"edged/diagnosis"
	"edged/dsp"
)

// The envelope's slow swings are taken out over so many seconds, and periods of the outer race at least.
const trendSeconds, trendPeriods = 2, 6

// A shaft keeps its acceleration for this long, so what the pulses say beyond that is jitter.
const jitterSeconds = 0.1

// Slew is the measured part of one movement.
type Slew struct {
	// From and To are samples of the snapshot.
	From, To int
	// RPM is the mean speed, or 0 if no source has one.
	RPM float64
	// Varied is true if the speed changed enough to smear the drive's lines.
	Varied bool

	marks []dsp.Mark
}

// Envelopes returns the slew's spectra, resampled by angle as if it had been at one speed.
// The demodulator has heard the snapshot from the sample first on.
func (s Slew) Envelopes(d *dsp.Demodulator, first int, mechanics diagnosis.Mechanics) []*dsp.EnvelopeSpectrum {
	trend := float64(trendSeconds)
	if mechanics.Diagnosable() {
		trend = max(trend, trendPeriods/mechanics.At(cmp.Or(s.RPM, mechanics.RPM)).OuterRace)
	}
	marks := make([]dsp.Mark, len(s.marks))
	for i, mark := range s.marks {
		marks[i] = dsp.Mark{Sample: mark.Sample - float64(first), Angle: mark.Angle}
	}
	return d.SpectraByAngle(marks, trend)
}

// Steadied resamples the slew's part of a snapshot by angle, and returns that with the steady slew that it holds.
func (s Slew) Steadied(snapshot []float32, rateHz float64) ([]float32, Slew) {
	samples := dsp.ResampleByAngle(snapshot, s.marks, int(jitterSeconds*rateHz))
	marks := []dsp.Mark{{}, {Sample: float64(len(samples)), Angle: 1}}
	return samples, Slew{To: len(samples), RPM: s.RPM, marks: marks}
}

// Slews returns up to so many, the longest first, each cut off after mostSamples.
// It returns none if the bearing turned steadily, too briefly or not at all.
func (m *Motion) Slews(most, mostSamples int) (slews []Slew) {
	steady := m.RestShare == 0 && m.spread(m.measured) <= steadySpread && m.edges == nil
	if steady || m.Brief {
		return nil
	}
	for _, s := range m.stretches[:min(most, len(m.stretches))] {
		s.to = min(s.to, s.from+mostSamples/m.length+1)
		marks, rpm := m.marks(s)
		first, _ := slices.BinarySearch(m.measured, s.from)
		end, _ := slices.BinarySearch(m.measured, s.to)
		varied := m.spread(m.measured[first:end]) > variedSpread
		slews = append(slews, Slew{From: m.start(s.from), To: m.start(s.to), RPM: rpm, Varied: varied, marks: marks})
	}
	return slews
}

// Envelopes returns a demodulator's spectra for this snapshot. Unless the bearing turned steadily,
// they are of its longest slew. The rpm is that slew's, or 0 where it is the snapshot's own.
func (m *Motion) Envelopes(
	d *dsp.Demodulator, mechanics diagnosis.Mechanics,
) (spectra []*dsp.EnvelopeSpectrum, rpm float64) {
	if m.Brief || m.RestShare == 1 {
		return nil, 0
	}
	slews := m.Slews(1, m.samples)
	if slews == nil || !d.CanTrack() {
		return d.Spectra(), 0
	}
	return slews[0].Envelopes(d, 0, mechanics), slews[0].RPM
}

// marks returns samples of a stretch with the angle at each, and the mean speed between the first and the last.
func (m *Motion) marks(s stretch) (marks []dsp.Mark, rpm float64) {
	angle := 0.0
	for k := s.from; k <= s.to; k++ {
		marks = append(marks, dsp.Mark{Sample: float64(m.start(k)), Angle: angle})
		if k < s.to {
			angle += m.relativeSpeed(k) * m.seconds(k, k+1)
		}
	}
	edges := between(m.edges, m.start(s.from), m.start(s.to))
	if len(edges) <= len(marks) {
		return marks, m.rpm * angle / m.seconds(s.from, s.to)
	}
	marks = marks[:0]
	for i, edge := range edges {
		marks = append(marks, dsp.Mark{Sample: edge, Angle: float64(i)})
	}
	return marks, 60 * m.rateHz * float64(len(edges)-1) / (edges[len(edges)-1] - edges[0]) / m.pulsesPerTurn
}
