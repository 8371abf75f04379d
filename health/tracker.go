// Package health turns spectra into the anti-self-healing health indicator
// (ASH-HI) and a stage. It does no I/O and reads no clock.
//
// Algorithm and section numbers refer to Sensors 25(12):3662, 2025.
package health

import "fmt"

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
	Stage      Stage        `json:"stage"`
	Baseline   baseline     `json:"baseline,omitzero"`
	Indicators []*indicator `json:"indicators"`
	Onset      onset        `json:"onset"`
	Loudness   loudness     `json:"loudness"`
}

// Verdict is what one snapshot showed.
type Verdict struct {
	Condition Condition
	// Cause explains a condition other than Running.
	Cause string
	// HI is 0 to 1. It is known once the baseline is learned, while Running.
	HI      float64
	HIKnown bool
	// StageReason is set when this snapshot changed the stage.
	StageReason string
}

// Add takes the next snapshot. All must have the same channels and bins.
func (t *Tracker) Add(s Snapshot, stoppedBelowG float64) Verdict {
	var v Verdict
	v.Condition, v.Cause = s.gate(stoppedBelowG)
	rms := s.RMS()
	violent := t.Loudness.watch(rms)
	if v.Condition == Running {
		if t.Onset.learning() {
			t.Loudness.learn(rms)
		}
		if t.Indicators == nil {
			t.learnBaseline(s)
		} else {
			v.HI, v.HIKnown = t.measure(s), true
		}
	}

	switch {
	case t.Stage < Critical && violent:
		t.Stage = Critical
		v.StageReason = fmt.Sprintf("vibration is %.3g g RMS, and has been over %d times the learned %.3g g for %d snapshots",
			rms, violentMultiple, t.Loudness.usualRMS(), violentPersistence)
	case t.Stage < Degrading && t.Onset.reached():
		t.Stage = Degrading
		v.StageReason = fmt.Sprintf("the spectrum has moved away from its baseline: HI is %.3g, and has been over the onset threshold of %.3g for %d snapshots",
			v.HI, scaleHI(t.Onset.Threshold), onsetPersistence)
	case t.Stage < Healthy && !t.Onset.learning():
		t.Stage = Healthy
		v.StageReason = fmt.Sprintf("learning is complete: the usual vibration is %.3g g RMS and the onset threshold is HI %.3g",
			t.Loudness.usualRMS(), scaleHI(t.Onset.Threshold))
	}
	return v
}

// Threshold returns the HI at which wear begins, once it has been learned.
func (t *Tracker) Threshold() (hi float64, known bool) {
	return scaleHI(t.Onset.Threshold), !t.Onset.learning()
}

// OnsetReached reports whether the first predicting time has passed.
func (t *Tracker) OnsetReached() bool { return t.Onset.reached() }

func (t *Tracker) learnBaseline(s Snapshot) {
	spectra := make([][]float64, len(s.Channels))
	for i, c := range s.Channels {
		spectra[i] = c.PSD
	}
	if !t.Baseline.add(spectra) {
		return
	}
	for _, mean := range t.Baseline.Mean {
		t.Indicators = append(t.Indicators, newIndicator(mean))
	}
	t.Baseline = baseline{}
}

func (t *Tracker) measure(s Snapshot) float64 {
	var mean departure
	weight := 1 / float64(len(s.Channels))
	for i, c := range s.Channels {
		d := t.Indicators[i].add(c.PSD)
		mean.held += weight * d.held
		mean.now += weight * d.now
		mean.jitter += weight * d.jitter
	}
	t.Onset.add(mean)
	return scaleHI(mean.held)
}
