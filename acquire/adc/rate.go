package adc

import (
	"math"
	"slices"
	"time"
)

const (
	rateWindow = 2 * time.Second
	// A stall spoils two measurements, so the median of seven ignores it.
	rateMeasurements = 7
	// rateTolerance tells 2000 Hz from its likely mix-ups: 1953, 1969 and 2048.
	rateTolerance = 0.01
)

// rateMeter measures a converter's rate against the host's clock. Frames can
// only arrive late, so each window is marked by the one that came soonest.
type rateMeter struct {
	nominalHz float64
	frames    int64
	// marks holds the windows' marks, newest first; that one is still open.
	marks   [3]mark
	windows int
	closes  time.Duration
	ratesHz [rateMeasurements]float64
	// measured counts the rates, and hz is their median, or 0 before the first.
	measured int
	hz       float64
}

type mark struct {
	at     time.Duration
	frames int64
}

func (m *rateMeter) add(frames int, at time.Duration) {
	m.frames += int64(frames)
	now := mark{at, m.frames}
	if m.windows > 0 && at < m.closes {
		if open := m.marks[0]; float64(now.frames-open.frames) > m.nominalHz*(at-open.at).Seconds() {
			m.marks[0] = now
		}
		return
	}
	if m.windows >= len(m.marks) {
		// Neighbouring marks can be too close together to give a rate.
		m.measure(m.marks[2], m.marks[0])
	}
	m.marks = [3]mark{now, m.marks[0], m.marks[1]}
	m.windows, m.closes = m.windows+1, at+rateWindow
}

func (m *rateMeter) measure(from, to mark) {
	m.ratesHz[m.measured%rateMeasurements] = float64(to.frames-from.frames) / (to.at - from.at).Seconds()
	m.measured++
	rates := m.ratesHz
	known := rates[:min(m.measured, rateMeasurements)]
	slices.Sort(known)
	m.hz = known[len(known)/2]
}

func (m *rateMeter) right() bool { return math.Abs(m.hz/m.nominalHz-1) <= rateTolerance }

// wrong is slower to be sure than right is.
func (m *rateMeter) wrong() bool { return m.measured > rateMeasurements/2 && !m.right() }
