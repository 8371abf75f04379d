package plant

import (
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

	// Stuck is true while learning makes no progress, and Disputed while the speed's sources disagree.
	Stuck, Disputed bool
	// Tones counts the foreign ones.
	Tones int

	standing        health.Standing
	hours, progress float64
	fault           string
}

// PresentOf copies what it needs of a state.
func PresentOf(s *monitor.State) Present {
	return Present{
		Seq: s.Seq, Life: s.Life, Resting: s.Condition != s.Announced,
		Stuck: s.Health.Stuck(), Disputed: s.Health.SpeedDisputed(), Tones: s.Tones,
		standing: s.Health.Standing, hours: s.Age.Hours(), progress: s.Health.Learning.Progress,
		fault: string(s.Diagnosis.Fault),
	}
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
