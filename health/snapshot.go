package health

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"gonum.org/v1/gonum/floats"

	"edged/motion"
)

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
	// Snapshots of a second or more have bins this fine.
	coarsestBinHz = 10
)

// Channel is what one sensor measured over one snapshot.
type Channel struct {
	// Number is the channel as its user counts it, from 1.
	Number int
	// PSD is in g²/Hz, from the first bin above 0 Hz to the Nyquist frequency.
	PSD []float64
	// RMS is in g, about the mean.
	RMS float64
	// QuietestRMS and SteadyRMS are those of dsp.Level's Spread.
	QuietestRMS, SteadyRMS float64
	Kurtosis               float64
	// Clipped is the share of the samples at either end of the converter's range.
	Clipped float64
	// Fault is what the source found wrong, worded to follow "channel 2".
	Fault string
	// SilentBelowG is the RMS under which only the converter's own noise is heard.
	SilentBelowG float64
}

// Trouble says what is wrong with the channel, taken by itself, or returns "".
func (c Channel) Trouble() string {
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

// steady is the level without knocks.
func (c Channel) steady() float64 { return cmp.Or(c.SteadyRMS, c.RMS) }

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
	// Span is the time that the snapshot stands for.
	Span time.Duration
	// BinHz is the spacing of the PSD.
	BinHz float64
	// Motion says how the bearing moved. If it rested, the Channels are of its moving frames.
	Motion motion.Summary
	// LinesKnown is true if the user has said where the drive's lines lie.
	LinesKnown bool
}

// resolvesLines reports whether a drive's lines can be told from resonances.
func (s Snapshot) resolvesLines() bool { return s.BinHz > 0 && s.BinHz <= coarsestBinHz }

// jointPSD returns the sum of the spectra of the channels without a fault.
func (s Snapshot) jointPSD(faults []string) []float64 {
	sum := make([]float64, len(s.Channels[0].PSD))
	for i, c := range s.Channels {
		if faults[i] == "" {
			floats.Add(sum, c.PSD)
		}
	}
	return sum
}

// faults returns a sentence for each channel that cannot be trusted, and "" for the others.
func (s Snapshot) faults(stoppedBelowG float64) []string {
	faults := make([]string, len(s.Channels))
	var loudest Channel
	for i, c := range s.Channels {
		if fault := c.Trouble(); fault != "" {
			faults[i] = fmt.Sprintf("channel %d %s", c.Number, fault)
		} else if c.RMS > loudest.RMS {
			loudest = c
		}
	}
	for i, c := range s.Channels {
		// A loose cable picks up hum, so it need not be as quiet as the converter.
		if faults[i] == "" && loudest.RMS >= stoppedBelowG && c.RMS < min(stoppedBelowG, loudest.RMS/silentRatio) {
			faults[i] = fmt.Sprintf("channel %d is silent: %.2g g RMS, while channel %d has %.2g",
				c.Number, c.RMS, loudest.Number, loudest.RMS)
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
		return fmt.Sprintf("%.0f%% of the samples were missed, and at most %.0f%% can be filled in",
			100*s.Bridged, 100*maxBridged)
	case s.Coverage < minCoverage:
		return fmt.Sprintf("only %.0f%% of the snapshot was sampled without a break", 100*s.Coverage)
	}
	return ""
}
