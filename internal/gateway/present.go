package gateway

import (
	"slices"
	"strings"

	"edged/health"
	"edged/internal/monitor"
)

// Present is how a bearing stands now. An ack or a reset changes that at once, and the
// readings only with the next snapshot.
type Present struct {
	// Seq is that of the newest reading.
	Seq  int64
	Life int
	// Resting is true while its condition is a part of the machine's duty, of which no event tells.
	Resting bool

	standing        health.Standing
	hours, progress float64
	fault           string
	stuck, disputed bool
	tones           int
}

func (g *Gateway) notePresent() {
	for _, b := range g.bearings {
		s := &b.State
		b.present.Store(&Present{
			Seq: s.Seq, Life: s.Life, Resting: s.Condition != s.Announced,
			standing: s.Health.Standing, hours: s.Age.Hours(), progress: s.Health.Learning.Progress,
			fault: string(s.Diagnosis.Fault), stuck: s.Health.Stuck(), disputed: s.Health.SpeedDisputed(),
			tones: s.Tones,
		})
	}
}

// Present returns that of one of the gateway's bearings. Any goroutine may call it.
func (g *Gateway) Present(bearing string) Present {
	return *g.bearings[slices.Index(g.names(), bearing)].present.Load()
}

// Update returns the newest reading as the actions since have left it.
func (p Present) Update(r monitor.Reading) monitor.Reading {
	if r.Seq != p.Seq {
		return r // the next is being stored
	}
	if r.Life != p.Life {
		r.Figures, r.Defects, r.OnsetHours, r.ISOZone = monitor.Figures{}, monitor.Defects{}, nil, nil
	}
	if r.Stage != p.standing.Stage.String() {
		r.RULHours, r.RULHoursLow, r.RULHoursHigh = nil, nil, nil
		if r.ConditionCode == int(health.Stopped) {
			r.Cause = nil // it speaks of the stage
		}
	}
	r.Life, r.RunningHours, r.LearningProgress = p.Life, p.hours, p.progress
	r.Stage, r.StageCode = p.standing.Stage.String(), int(p.standing.Stage)
	r.Acknowledged, r.Fault = p.standing.Acknowledged, nil
	if p.fault != "" {
		r.Fault = &p.fault
	}
	return r
}

// Advice says what to do about a reading, in the journal's words if that has any.
func (p Present) Advice(r monitor.Reading) string {
	advice := mostUrgent(r).advice
	if mayBeSeized(r.Header) && !p.Resting {
		advice += seizureGuidance.advice
	}
	switch {
	case advice != "":
		return strings.TrimSpace(advice)
	case r.Fault != nil:
		return "Keep the machine in service, and look at the part that is named at the next inspection."
	case p.stuck || p.disputed:
		return "Check how the bearing is monitored: see below."
	case r.StageCode == int(health.Learning):
		return "Run the machine as usual, while its healthy vibration is learned."
	}
	return "No action is needed."
}

// Notices tell of what stands beside the stage, each with what to do.
func (p Present) Notices() (notices []string) {
	if p.stuck {
		notices = append(notices, "Learning has long made no progress."+guidances[monitor.Stuck].advice)
	}
	if p.disputed {
		notices = append(notices, "One source of the speed disagrees with another."+guidances[monitor.Disputed].advice)
	}
	if p.tones > 0 {
		notices = append(notices, "A foreign tone is heard, which is no damage."+guidances[monitor.TonePresent].advice)
	}
	return notices
}
