// Package health turns spectra into the anti-self-healing health indicator
// (ASH-HI) and a stage. It does no I/O and reads no clock.
//
// Algorithm and section numbers refer to Sensors 25(12):3662, 2025.
package health

import (
	"fmt"
	"slices"
)

// Stage is how far the wear has gone. Its value is the published code.
type Stage int

// The stages. A bearing only ever moves forward through them.
const (
	Learning Stage = iota
	Healthy
	Degrading
	Critical
)

func (s Stage) String() string {
	return [...]string{"learning", "healthy", "degrading", "critical"}[s]
}

// How many running snapshots the Learning stage lasts.
const (
	LeastLearningSnapshots = minBaselineSnapshots + onsetWindow
	MostLearningSnapshots  = maxBaselineSnapshots + onsetWindow
)

// Tracker follows one bearing. The zero value is a new bearing, and its JSON
// form is its whole state.
type Tracker struct {
	Stage      Stage     `json:"stage"`
	Channels   []channel `json:"channels"`
	Onset      onset     `json:"onset"`
	LoudStreak int       `json:"loud_streak"`
	Formula    Formula   `json:"-"`
}

// channel is what the tracker knows of one sensor. Each learns by itself, so
// that any of them can drop out or join late.
type channel struct {
	Baseline  baseline   `json:"baseline,omitzero"`
	Indicator *indicator `json:"indicator"`
	// Held is the channel's part in the HI. While it cannot be measured, it
	// rises with those that can: they then count in full, and nothing jumps.
	Held  float64 `json:"held"`
	Level level   `json:"level"`
}

// Use is what became of one channel's spectrum.
type Use int

// The uses.
const (
	Ignored Use = iota
	Learned
	Measured
)

// Verdict is what one snapshot showed.
type Verdict struct {
	Condition Condition
	// Cause explains a condition other than Running, and names each faulty channel.
	Cause string
	// Faults has a sentence for each channel that was left out, and "" for the others.
	Faults []string
	Uses   []Use
	// RMS is in g, over the channels without a fault.
	RMS float64
	// HI is 0 to 1. It is known once the baseline is learned, while Running.
	HI      float64
	HIKnown bool
	// StageReason is set when this snapshot changed the stage.
	StageReason string
}

// Add takes the next snapshot. All must have the same channels and bins.
func (t *Tracker) Add(s Snapshot, stoppedBelowG float64) Verdict {
	if t.Channels == nil {
		t.Channels = make([]channel, len(s.Channels))
	}
	v := Verdict{Faults: s.faults(stoppedBelowG), Uses: make([]Use, len(s.Channels))}
	v.Condition, v.Cause = t.gate(s, v.Faults, stoppedBelowG)
	rms, usual := t.watchLoudness(s, v.Faults)
	var sound meanSquare
	for i, c := range s.Channels {
		if v.Faults[i] != "" {
			continue
		}
		sound.add(c.RMS)
		if v.Condition == Running {
			v.Uses[i] = t.use(&t.Channels[i], c.RMS)
		}
	}
	v.RMS = sound.root()
	t.learnBaselines(s, v.Uses)
	if v.HIKnown = slices.Contains(v.Uses, Measured); v.HIKnown {
		v.HI = t.measure(s, v.Uses)
	}

	switch {
	case t.Stage < Critical && t.LoudStreak >= violentPersistence:
		t.Stage = Critical
		v.StageReason = fmt.Sprintf("vibration is %.3g g RMS, and has been over %d times the learned %.3g g for %d snapshots",
			rms, violentMultiple, usual, violentPersistence)
	case t.Stage < Degrading && t.Onset.reached():
		t.Stage = Degrading
		v.StageReason = fmt.Sprintf("the spectrum has moved away from its baseline: HI is %.3g, and has been over the onset threshold of %.3g for %d snapshots",
			v.HI, scaleHI(t.Onset.Threshold), onsetPersistence)
	case t.Stage < Healthy && !t.Onset.learning():
		t.Stage = Healthy
		v.StageReason = fmt.Sprintf("learning is complete: the usual vibration is %.3g g RMS and the onset threshold is HI %.3g",
			usual, scaleHI(t.Onset.Threshold))
	}
	return v
}

// Threshold returns the HI at which wear begins, once it has been learned.
func (t *Tracker) Threshold() (hi float64, known bool) {
	return scaleHI(t.Onset.Threshold), !t.Onset.learning()
}

// OnsetReached reports whether the first predicting time has passed. A sudden
// failure can turn critical before the HI has shown it.
func (t *Tracker) OnsetReached() bool { return t.Stage >= Degrading }

// use learns a sound channel's level while that is due, and says what its spectrum is for.
func (t *Tracker) use(c *channel, rms float64) Use {
	if t.LoudStreak == 0 && (t.Onset.learning() || !c.Level.known()) {
		c.Level.learn(rms)
	}
	if c.Indicator == nil {
		return Learned
	}
	return Measured
}

// learnBaselines lets the channels that learn together finish together.
func (t *Tracker) learnBaselines(s Snapshot, uses []Use) {
	settled := true
	for i, use := range uses {
		if use == Learned && !t.Channels[i].Baseline.add(s.Channels[i].PSD) {
			settled = false
		}
	}
	for i, use := range uses {
		if c := &t.Channels[i]; use == Learned && settled {
			c.Indicator, c.Baseline = newIndicator(c.Baseline.Mean), baseline{}
		}
	}
}

func (t *Tracker) measure(s Snapshot, uses []Use) float64 {
	var mean departure
	rise, measured := 0.0, 0.0
	for i, use := range uses {
		if c := &t.Channels[i]; use == Measured {
			d := c.Indicator.add(s.Channels[i].PSD, t.Formula)
			if t.Formula == Held {
				d.held = max(d.held, c.Held)
			}
			rise, c.Held = rise+d.held-c.Held, d.held
			mean.now += d.now
			mean.jitter += d.jitter
			measured++
		}
	}
	mean.now /= measured
	mean.jitter /= measured
	for i, use := range uses {
		c := &t.Channels[i]
		if use != Measured {
			c.Held += rise / measured
		}
		mean.held += c.Held / float64(len(uses))
	}
	t.Onset.add(mean)
	return scaleHI(mean.held)
}
