package motion

import (
	"cmp"
	"math"
	"slices"

	"edged/diagnosis"
	"edged/dsp"
)

const (
	// Within steadySpread, a snapshot has one speed and its lines stay sharp enough in time. Beyond
	// variedSpread, the drive's lines smear.
	steadySpread, variedSpread = 0.01, 0.06
	// The envelope's slow swings are taken out over so many seconds, and periods of the outer race at least.
	trendSeconds, trendPeriods = 2, 6
)

// Speed is what one source says of the measured frames. It is 0 if that finds the bearing at rest.
type Speed struct {
	Source Source
	RPM    float64
}

// Summary is what the verdict needs of a snapshot's motion. The zero value turns steadily at an unknown speed.
type Summary struct {
	// Framed is false for a snapshot that is too short to find a rest in.
	Framed bool
	// RestShare is the part of the snapshot in which the bearing stood still.
	RestShare float64
	// Brief is true if it turned too briefly to be measured, and Varied if it did so at several speeds.
	Brief, Varied bool
	// Speeds has the sources that have one, the most trusted first.
	Speeds []Speed
}

// Motion is how a bearing moved during one snapshot.
type Motion struct {
	Summary
	// Turns counts its revolutions, and is 0 without a speed.
	Turns float64

	grid
	// track is the most trusted one, and rpm its speed over the measured frames. longest is the longest stretch of those.
	track    track
	rpm      float64
	measured []int
	longest  stretch
	// edges are the tachometer's within that, if the track is its own and it missed none.
	edges         []float64
	pulsesPerTurn float64
}

// follow notes a source's speed. The first that has one decides which frames are measured.
func (m *Motion) follow(t track, cores []stretch) {
	for _, core := range cores {
		t.smooth(core)
	}
	if m.track.rpms == nil {
		m.measure(cores, func(k int) bool { return known(t.rpms[k]) })
	}
	rpm := t.over(m.measured)
	if rpm == 0 {
		return
	}
	m.Speeds = append(m.Speeds, Speed{t.source, rpm})
	if m.track.rpms != nil {
		return
	}
	m.track, m.rpm = t, rpm
	m.Varied = m.spread() > variedSpread
	// Reports are rounded and late. Following their small steps would only blur the envelope.
	if t.source == FromReports && !m.Varied {
		m.track.rpms = slices.Repeat([]float64{rpm}, m.count)
	}
}

func (m *Motion) measure(cores []stretch, usable func(frame int) bool) {
	m.measured, m.longest = nil, stretch{}
	for _, core := range cores {
		before := len(m.measured)
		for k := core.from; k < core.to; k++ {
			if usable(k) {
				m.measured = append(m.measured, k)
			}
		}
		if own := m.measured[before:]; len(own) > m.longest.to-m.longest.from {
			m.longest = stretch{own[0], own[len(own)-1] + 1}
		}
	}
}

// spread returns the range of the measured frames' speeds, as a share.
func (m *Motion) spread() float64 {
	lowest, highest := math.Inf(1), 0.0
	for _, k := range m.measured {
		lowest, highest = min(lowest, m.relativeSpeed(k)), max(highest, m.relativeSpeed(k))
	}
	return highest - lowest
}

func (m *Motion) relativeSpeed(frame int) float64 {
	if m.rpm == 0 {
		return 1
	}
	return m.track.rpms[frame] / m.rpm
}

// countTurns goes by the pulses if there are any. Otherwise a frame without a speed has that of the
// nearest one measured, less what a ramp takes.
func (m *Motion) countTurns(slews []stretch, t *Tachometer) {
	if t != nil && len(t.edges) > 0 && !t.gapped {
		m.Turns = float64(len(t.edges)) / m.pulsesPerTurn
		if m.track.source == FromTachometer {
			m.edges = slices.Clone(t.between(m.start(m.longest.from), m.start(m.longest.to)))
		}
		return
	}
	for _, s := range slews {
		for k := s.from; k < s.to && m.rpm > 0 && len(m.measured) > 0; k++ {
			at, _ := slices.BinarySearch(m.measured, k)
			if at == len(m.measured) || at > 0 && m.measured[at] >= s.to {
				at--
			}
			share, ramp := 1.0, float64(m.guard())+0.5
			if s.from > 0 {
				share = min(share, (float64(k-s.from)+0.25)/ramp)
			}
			if s.to < m.count {
				share = min(share, (float64(s.to-1-k)+0.25)/ramp)
			}
			m.Turns += share * m.track.rpms[m.measured[at]] / 60 * m.seconds(k, k+1)
		}
	}
}

// Partial reports whether only some frames are measured, or whether they must be told apart by their speeds.
func (m *Motion) Partial() bool {
	return m.count > 1 && len(m.measured) >= fewestMeasured && (m.RestShare > 0 || m.Varied)
}

// Envelopes returns a demodulator's spectra for this snapshot. Unless the bearing turned
// steadily, they are of its longest slew, resampled by angle as if that had been at one speed. The rpm is
// that speed, or 0 where it is the snapshot's own.
func (m *Motion) Envelopes(d *dsp.Demodulator, mechanics diagnosis.Mechanics) (spectra []*dsp.EnvelopeSpectrum, rpm float64) {
	if m.Brief || m.RestShare == 1 {
		return nil, 0
	}
	steady := m.RestShare == 0 && m.spread() <= steadySpread && m.edges == nil
	if steady || m.measured == nil || !d.CanTrack() {
		return d.Spectra(), 0
	}
	marks, rpm := m.marks()
	trend := float64(trendSeconds)
	if mechanics.Diagnosable() {
		trend = max(trend, trendPeriods/mechanics.At(cmp.Or(rpm, mechanics.RPM)).OuterRace)
	}
	return d.SpectraByAngle(marks, trend), rpm
}

// marks returns samples of the longest stretch with the angle at each, and the mean speed between the first and the last.
func (m *Motion) marks() (marks []dsp.Mark, rpm float64) {
	angle := 0.0
	for k := m.longest.from; k <= m.longest.to; k++ {
		marks = append(marks, dsp.Mark{Sample: float64(m.start(k)), Angle: angle})
		if k < m.longest.to {
			angle += m.relativeSpeed(k) * m.seconds(k, k+1)
		}
	}
	rpm = m.rpm * angle / m.seconds(m.longest.from, m.longest.to)
	if len(m.edges) <= len(marks) {
		return marks, rpm
	}
	marks = marks[:0]
	for i, edge := range m.edges {
		marks = append(marks, dsp.Mark{Sample: edge, Angle: float64(i)})
	}
	return marks, 60 * m.rateHz * float64(len(m.edges)-1) / (m.edges[len(m.edges)-1] - m.edges[0]) / m.pulsesPerTurn
}
