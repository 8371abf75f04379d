package health

import (
	"fmt"
	"math"
	"strings"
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

const (
	// minCoverage is the share of a snapshot that must have been sampled.
	minCoverage = 0.5
	// maxBridged is the share of filled-in samples that still leaves the spectrum's shape alone.
	maxBridged = 0.05
	// maxClipped lets a single knock pass.
	maxClipped = 0.001
	// flatBelowG is the rounding error that filters leave on a constant.
	flatBelowG = 1e-9
	// No two live sensors on one bearing differ by this much.
	silentRatio = 20
)

// Channel is what one sensor measured over one snapshot.
type Channel struct {
	// Number is the channel as its user counts it, from 1.
	Number int
	// PSD is in g²/Hz, from the first bin above 0 Hz to the Nyquist frequency.
	PSD []float64
	// RMS is in g, about the mean.
	RMS float64
	// Clipped is the share of the samples at either end of the converter's range.
	Clipped float64
	// Fault is what the source found wrong, worded to follow "channel 2".
	Fault string
	// SilentBelowG is the RMS under which only the converter's own noise is heard.
	SilentBelowG float64
}

// fault says what is wrong with the channel, taken by itself.
func (c Channel) fault() string {
	switch {
	case c.Fault != "":
		return c.Fault
	case math.IsNaN(c.RMS) || math.IsInf(c.RMS, 0):
		return "has samples that are not finite"
	case c.RMS < flatBelowG:
		return "is a flat line"
	case c.overloaded():
		return fmt.Sprintf("is clipping on %.3g%% of its samples", 100*c.Clipped)
	case c.RMS < c.SilentBelowG:
		return fmt.Sprintf("is silent: %.2g g RMS is only the converter's own noise", c.RMS)
	}
	return ""
}

// overloaded reports whether the channel clips for no electrical reason that is known.
func (c Channel) overloaded() bool { return c.Fault == "" && c.Clipped > maxClipped }

// Snapshot is what one bearing's sensors measured.
type Snapshot struct {
	Channels []Channel
	// Coverage is the share of the snapshot that the spectra rest on.
	Coverage float64
	// Bridged is the share that was missed in short gaps, and filled in.
	Bridged float64
	// Outage is the source's reason for the long gaps, if it gave one.
	Outage string
}

// faults returns a sentence for each channel that cannot be trusted, and "" for the others.
func (s Snapshot) faults(stoppedBelowG float64) []string {
	faults := make([]string, len(s.Channels))
	var loudest Channel
	for i, c := range s.Channels {
		if fault := c.fault(); fault != "" {
			faults[i] = fmt.Sprintf("channel %d %s", c.Number, fault)
		} else if c.RMS > loudest.RMS {
			loudest = c
		}
	}
	for i, c := range s.Channels {
		// A loose cable picks up hum, so it need not be as quiet as the converter.
		if faults[i] == "" && loudest.RMS >= stoppedBelowG && c.RMS < min(stoppedBelowG, loudest.RMS/silentRatio) {
			faults[i] = fmt.Sprintf("channel %d is silent: %.2g g RMS, while channel %d has %.2g", c.Number, c.RMS, loudest.Number, loudest.RMS)
		}
	}
	return faults
}

// SamplingFault says why too little of the snapshot was sampled, or "".
func (s Snapshot) SamplingFault() string {
	switch {
	case s.Coverage < minCoverage && s.Outage != "":
		return s.Outage
	case s.Bridged > maxBridged:
		return fmt.Sprintf("%.0f%% of the samples were missed, and at most %.0f%% can be filled in", 100*s.Bridged, 100*maxBridged)
	case s.Coverage < minCoverage:
		return fmt.Sprintf("only %.0f%% of the snapshot was sampled without a break", 100*s.Coverage)
	}
	return ""
}

// gate returns the snapshot's condition and what is amiss, if anything. Spectra
// are normalised, so silence would otherwise look like a large change.
func (t *Tracker) gate(s Snapshot, faults []string, stoppedBelowG float64) (Condition, string) {
	if fault := s.SamplingFault(); fault != "" {
		return SensorFault, fault
	}
	var causes []string
	loudest, usuallyLoudest := 0.0, 0.0
	for i, c := range s.Channels {
		if faults[i] != "" {
			causes = append(causes, faults[i])
		} else {
			loudest, usuallyLoudest = max(loudest, c.RMS), max(usuallyLoudest, t.Channels[i].Level.usualRMS())
		}
	}
	condition := Running
	if loudest < stoppedBelowG {
		// Only a channel that is known to hear the machine can say that it has stopped.
		if len(causes) > 0 && usuallyLoudest < stoppedBelowG {
			condition = SensorFault
		} else {
			condition = Stopped
			causes = append(causes, fmt.Sprintf("vibration is %.2g g RMS, under the %g g of a turning machine", loudest, stoppedBelowG))
		}
	}
	return condition, strings.Join(causes, "; ")
}
