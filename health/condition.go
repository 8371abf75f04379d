package health

import (
	"fmt"
	"math"
)

// Condition says whether a snapshot can be judged. Its value is the published code.
type Condition int

// The conditions. Only Running snapshots reach the baseline and the HI.
const (
	Running Condition = iota
	Stopped
	OffSpeed
	SensorFault
)

func (c Condition) String() string {
	return [...]string{"running", "stopped", "off_speed", "sensor_fault"}[c]
}

// DefaultStoppedBelowG is the RMS level under which a machine is stopped.
const DefaultStoppedBelowG = 0.005

// minCoverage is the share of a snapshot that must have been sampled.
const minCoverage = 0.5

// Channel is what one sensor measured over one snapshot.
type Channel struct {
	// Number is the channel as its user counts it, from 1.
	Number int
	// PSD is in g²/Hz, from the first bin above 0 Hz to the Nyquist frequency.
	PSD []float64
	// RMS is in g, about the mean.
	RMS float64
}

// Snapshot is what one bearing's sensors measured.
type Snapshot struct {
	Channels []Channel
	// Coverage is the share of the snapshot that the spectra rest on.
	Coverage float64
}

// RMS returns the level in g over the channels that carry a signal, or 0.
func (s Snapshot) RMS() float64 {
	power, live := 0.0, 0.0
	for _, c := range s.Channels {
		if c.RMS > 0 && !math.IsInf(c.RMS, 0) {
			power += c.RMS * c.RMS
			live++
		}
	}
	return math.Sqrt(power / max(live, 1))
}

// gate returns the snapshot's condition and, unless it is Running, the cause.
// Spectra are normalised, so silence would otherwise look like a large change.
func (s Snapshot) gate(stoppedBelowG float64) (Condition, string) {
	if s.Coverage < minCoverage {
		return SensorFault, fmt.Sprintf("only %.0f%% of the snapshot was sampled without a break", 100*s.Coverage)
	}
	loudest := 0.0
	for _, c := range s.Channels {
		switch {
		case c.RMS == 0:
			return SensorFault, fmt.Sprintf("channel %d is a flat line", c.Number)
		case math.IsNaN(c.RMS) || math.IsInf(c.RMS, 0):
			return SensorFault, fmt.Sprintf("channel %d has samples that are not finite", c.Number)
		}
		loudest = max(loudest, c.RMS)
	}
	if loudest < stoppedBelowG {
		return Stopped, fmt.Sprintf("vibration is %.2g g RMS, under the %g g of a turning machine", loudest, stoppedBelowG)
	}
	return Running, ""
}
