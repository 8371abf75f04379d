package health

import "fmt"

// Stage is how far the wear has gone. Its value is the published code.
type Stage int

// The stages. They rise by themselves, and fall only after Acknowledge.
const (
	Learning Stage = iota
	Healthy
	Degrading
	Critical
)

func (s Stage) String() string {
	return [...]string{"learning", "healthy", "degrading", "critical"}[s]
}

// evidence holds a snapshot's reasons for Critical and for Degrading, where it has them.
type evidence struct{ alarm, wear string }

// restage returns the reason if the stage has changed.
func (t *Tracker) restage(e evidence, usualG float64) (reason string) {
	t.Worn = t.Worn || e.wear != ""
	switch {
	case t.Stage < Critical && e.alarm != "":
		t.Stage, t.Acknowledged = Critical, false
		return e.alarm
	case t.Stage < Degrading && e.wear != "":
		t.Stage, t.Sound = Degrading, 0
		return e.wear
	case t.Stage < Healthy && t.Threshold > 0:
		t.Stage = Healthy
		return fmt.Sprintf("learning is complete: the usual vibration is %.3g g RMS and the onset threshold is HI %.3g", usualG, scaleHI(t.Threshold))
	}
	return t.release()
}

// Acknowledge lets a Degrading or Critical stage fall once its cause has gone,
// and returns the reason if that is now.
func (t *Tracker) Acknowledge() (reason string) {
	t.Acknowledged = t.Stage >= Degrading
	return t.release()
}

func (t *Tracker) release() (reason string) {
	if !t.Acknowledged || t.Alarm.Calm < releaseSnapshots {
		return ""
	}
	reason = fmt.Sprintf("it was acknowledged, and vibration has been under %.0f%% of every limit for %d snapshots", 100*releaseShare, t.Alarm.Calm)
	// A burst while the baseline is being learned leaves no spectrum to judge by.
	sound := t.Sound >= releaseSnapshots || t.Held == 0
	switch {
	case t.Stage == Critical && (t.Worn || !sound):
		t.Stage, t.Acknowledged = Degrading, false
		return reason
	case !sound:
		return ""
	}
	for _, s := range t.Speeds {
		if p := s.Profile; p != nil && !p.Onset.learning() {
			p.Onset.rearm(p.held())
			t.Threshold = max(t.Threshold, p.Onset.Threshold)
		}
	}
	if t.Stage, t.Acknowledged, t.Worn = Healthy, false, false; t.Threshold == 0 {
		t.Stage = Learning
	}
	return fmt.Sprintf("%s, with no band over %g times its baseline power", reason, goneGrowth)
}
