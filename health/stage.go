package health

import "fmt"

// Stage is how far the damage has gone. Its value is the published code.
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

// Finding is what one kind of evidence says of a snapshot. The zero value says nothing.
type Finding struct {
	// Reason is set while it calls for an alarm, and gives the figures.
	Reason string
	// Gone is true once a running machine has been clear of it for a while.
	Gone bool
}

// Evidence holds each kind's finding. None depends on another, or on the stage.
type Evidence struct {
	// Defect is a part's defect frequency, which the caller finds in the envelope.
	Defect Finding
	// Growth is that of broadband or impulsive energy, and Warning a level that the user set.
	Growth, Warning Finding
	// Violent and Tonal are levels that are critical in any bearing, and Severe one that is in a damaged one.
	Violent, Tonal, Severe Finding
	// Learned says what was, once learning is complete.
	Learned string
}

// transition raises the stage from one or a higher one, on a finding.
type transition struct {
	Finding
	from, to Stage
	// after is how many snapshots the stage must have stood, stops apart.
	after int
}

// transitions is the stage table. The first row that applies is taken.
func (e Evidence) transitions() []transition {
	return []transition{
		{e.Violent, Learning, Critical, 0},
		{e.Tonal, Learning, Critical, 0},
		{e.Severe, Degrading, Critical, parameters.lastingSnapshots},
		{e.Defect, Learning, Degrading, 0},
		{e.Growth, Learning, Degrading, 0},
		{e.Warning, Learning, Degrading, 0},
		{Finding{Reason: e.Learned}, Learning, Healthy, 0},
	}
}

// Standing is the stage, with what its table remembers.
type Standing struct {
	Stage Stage `json:"stage"`
	// Lasted counts its snapshots, stops apart.
	Lasted int `json:"lasted"`
	// Supported is the highest stage whose evidence has not gone.
	Supported Stage `json:"supported"`
	// Acknowledged lets the stage fall to that.
	Acknowledged bool `json:"acknowledged"`
	// Damaged is true if Critical came by way of Degrading, and so goes back by it.
	Damaged bool `json:"damaged"`
	// WornAtStart is true if a defect was found while learning, so that the usual level holds damage.
	WornAtStart bool `json:"worn_at_start"`
}

// Alarmed reports whether the stage is Degrading or Critical.
func (s *Standing) Alarmed() bool { return s.Stage >= Degrading }

// Restage takes a snapshot's verdict with all its evidence, and returns the reason if the stage has changed.
func (t *Tracker) Restage(v Verdict) (reason string) {
	if v.Condition != Stopped {
		t.Lasted++
	}
	t.Supported = Learning
	for _, row := range v.Evidence.transitions() {
		if !row.Gone {
			t.Supported = max(t.Supported, row.to)
		}
		if reason == "" && row.Reason != "" && t.Stage >= row.from && t.Stage < row.to && t.Lasted >= row.after {
			reason = row.Reason
			// Damage that a new baseline hears from its start is older than that.
			t.WornAtStart = t.WornAtStart || t.Stage == Learning && row.Finding == v.Evidence.Defect && t.young()
			t.enter(row.to)
		}
	}
	if reason != "" {
		return reason
	}
	return t.release()
}

func (s *Standing) enter(stage Stage) {
	s.Damaged = stage == Degrading || stage == Critical && s.Damaged
	s.Stage, s.Lasted, s.Acknowledged = stage, 0, false
}

// Acknowledge lets a Degrading or Critical stage fall once its cause has gone,
// and returns the reason if that is now.
func (t *Tracker) Acknowledge() (reason string) {
	t.Acknowledged = t.Alarmed()
	return t.release()
}

func (t *Tracker) release() (reason string) {
	if !t.Acknowledged || t.Supported >= t.Stage {
		return ""
	}
	reason = fmt.Sprintf("it was acknowledged, and vibration has been under %.0f%% of every limit for %d snapshots",
		100*parameters.releaseShare, parameters.lastingSnapshots)
	if t.Stage == Critical && (t.Damaged || t.Supported == Degrading) {
		t.enter(Degrading)
		return reason
	}
	t.HI.withdrawOnset()
	t.Standing = Standing{Stage: Healthy}
	if t.HI.Threshold == 0 {
		t.Stage = Learning
	}
	return reason + ", with no defect frequency and no growth"
}
