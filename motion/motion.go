package motion

import (
	"math"
	"slices"
)

// Within steadySpread, a snapshot has one speed and its lines stay sharp enough in time. Beyond
// variedSpread, the drive's lines smear.
const steadySpread, variedSpread = 0.01, 0.06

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
	// track is the most trusted one, and rpm its speed over the measured frames.
	track    track
	rpm      float64
	measured []int
	// stretches has the measured part of each slew, the longest first.
	stretches []stretch
	// edges are the tachometer's, if the track is its own and it missed none.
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
	if m.track.rpms != nil {
		// It may know only some of the slews, so it is compared where it does.
		shared := slices.DeleteFunc(slices.Clone(m.measured), func(k int) bool { return !known(t.rpms[k]) })
		m.Speeds = append(m.Speeds, Speed{t.source, rpm * m.rpm / m.track.over(shared)})
		return
	}
	m.Speeds = append(m.Speeds, Speed{t.source, rpm})
	m.track, m.rpm = t, rpm
	m.Varied = m.spread(m.measured) > variedSpread
	// Reports are rounded and late. Following their small steps would only blur the envelope.
	if t.source == FromReports && !m.Varied {
		m.track.rpms = slices.Repeat([]float64{rpm}, m.count)
	}
}

func (m *Motion) measure(cores []stretch, usable func(frame int) bool) {
	m.measured, m.stretches = nil, nil
	for _, core := range cores {
		before := len(m.measured)
		for k := core.from; k < core.to; k++ {
			if usable(k) {
				m.measured = append(m.measured, k)
			}
		}
		if own := m.measured[before:]; len(own) > 0 {
			m.stretches = append(m.stretches, stretch{own[0], own[len(own)-1] + 1})
		}
	}
	slices.SortStableFunc(m.stretches, func(a, b stretch) int { return (b.to - b.from) - (a.to - a.from) })
}

// spread returns the range of some frames' speeds, as a share.
func (m *Motion) spread(frames []int) float64 {
	lowest, highest := math.Inf(1), 0.0
	for _, k := range frames {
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
			m.edges = slices.Clone(t.edges)
		}
		return
	}
	for _, s := range slews {
		for k := s.from; k < s.to && m.rpm > 0 && len(m.measured) > 0; k++ {
			at, _ := slices.BinarySearch(m.measured, k)
			if at == len(m.measured) || at > 0 && m.measured[at] >= s.to {
				at--
			}
			share, ramp := 1.0, float64(m.guard())+0.25
			if s.from > 0 {
				share = min(share, (float64(k-s.from)+0.4)/ramp)
			}
			if s.to < m.count {
				share = min(share, (float64(s.to-1-k)+0.4)/ramp)
			}
			m.Turns += share * m.track.rpms[m.measured[at]] / 60 * m.seconds(k, k+1)
		}
	}
}

// Partial reports whether only some frames are measured, or whether they must be told apart by their speeds.
func (m *Motion) Partial() bool {
	return m.count > 1 && len(m.measured) >= fewestMeasured && (m.RestShare > 0 || m.Varied)
}
