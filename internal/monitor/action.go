package monitor

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"edged/health"
)

// Kind is what a technician can do to a bearing. Its value is the `to` of the event.
type Kind string

// The kinds. The three after Ack are resets.
const (
	Ack           Kind = "acknowledged"
	Failed        Kind = "failed"
	ReplacedEarly Kind = "replaced_early"
	Remounted     Kind = "remounted"
	Undo          Kind = "undone"
)

const (
	maxWhoLength, maxWhyLength = 100, 1000
	// maxHoursRun is a century.
	maxHoursRun = 876_600
)

// Action is a technician's word on a bearing.
type Action struct {
	Kind Kind `json:"kind"`
	// Bearing may be empty if the gateway has only one.
	Bearing string `json:"bearing"`
	Who     string `json:"who"`
	Why     string `json:"why"`
	// Hours is how long a new bearing has already run.
	Hours float64 `json:"hours"`
}

// NewLife reports whether the bearing was replaced.
func (k Kind) NewLife() bool { return k == Failed || k == ReplacedEarly }

// Check returns an error that names the flag at fault.
func (a Action) Check() error {
	oneLine := func(text string, most int) bool {
		return utf8.RuneCountInString(text) <= most && !strings.ContainsFunc(text, unicode.IsControl)
	}
	switch {
	case !a.Kind.NewLife() && a.Kind != Ack && a.Kind != Remounted && a.Kind != Undo:
		return fmt.Errorf("%q is no action", a.Kind)
	case strings.TrimSpace(a.Who) == "" || !oneLine(a.Who, maxWhoLength):
		return fmt.Errorf("--who: give a name of one line and at most %d characters", maxWhoLength)
	case a.Kind == Ack && strings.TrimSpace(a.Why) == "" || !oneLine(a.Why, maxWhyLength):
		return fmt.Errorf("--why: say what was found, in one line of at most %d characters", maxWhyLength)
	case a.Hours != 0 && !a.Kind.NewLife():
		return errors.New("--hours is only for a new bearing, with --failed or --replaced-early")
	case !(a.Hours >= 0 && a.Hours <= maxHoursRun):
		return fmt.Errorf("--hours %g: must be from 0 to %d", a.Hours, maxHoursRun)
	}
	return nil
}

// Reset is what undoing one needs.
type Reset struct {
	Kind   Kind
	Before State
}

// Apply carries out an action that has passed Check. last is the newest reset that
// has not been undone, or nil. Afterwards the Forecaster must be made anew.
func (b *Bearing) Apply(a Action, now time.Time, last *Reset) ([]Event, error) {
	s, name := &b.State, b.Settings.Name
	stage, changed := s.Health.Stage, WasReset
	var reason, stageReason string
	switch a.Kind {
	case Ack:
		if !s.Health.Alarmed() {
			return nil, fmt.Errorf("%s is %s, so there is no alarm to acknowledge", name, stage)
		}
		changed, stageReason = Acknowledged, s.Health.Acknowledge()
		reason = "its cause has gone"
		if stageReason == "" {
			reason = fmt.Sprintf("the stage stays %s until the machine runs without its cause", stage)
		}
	case Remounted:
		s.Health.Remount(len(b.Settings.Channels))
		s.Memory.carryOver(s.Health.Alarmed() || s.OnsetHours != nil)
		s.Diagnosis.Remount()
		reason = "a new baseline is being learned; age, HI, onset and stage carry over"
	case Undo:
		if last == nil {
			return nil, fmt.Errorf("%s has no reset to undo", name)
		}
		s.undo(*last)
		reason = fmt.Sprintf("the reset as %s is taken back, and life %d goes on with its baseline", last.Kind, s.Life)
	default:
		reason = fmt.Sprintf("life %d ended after %.1f running hours, and life %d begins at %g",
			s.Life, s.Age.Hours(), s.Lives+1, a.Hours)
		*s = State{
			Seq: s.Seq, Life: s.Lives + 1, Lives: s.Lives + 1, Age: time.Duration(a.Hours * float64(time.Hour)),
			Condition: s.Condition, Announced: s.Announced, Faulty: s.Faulty,
		}
	}
	s.dateOnset()

	r := Reading{Header: b.header(now)}
	events := []Event{r.event(changed, stage.String(), string(a.Kind), reason)}
	if s.Health.Stage != stage {
		if stageReason == "" {
			stageReason = reason
		}
		events = append(events, r.event(StageChanged, stage.String(), r.Stage, stageReason))
	}
	for i := range events {
		events[i].Who, events[i].Why = &a.Who, known(a.Why)
	}
	return events, nil
}

// undo goes back to the state before a reset. The bearing has run on meanwhile,
// so that time counts, and an alarm that came stands.
func (s *State) undo(reset Reset) {
	since, before := *s, reset.Before
	if reset.Kind.NewLife() {
		*s = before
		s.Seq, s.Lives, s.Condition, s.Faulty = since.Seq, since.Lives, since.Condition, since.Faulty
		s.Age, s.Unobserved = s.Age+since.Health.Turned, s.Unobserved+since.Unobserved
		s.Announced, s.Revolutions = since.Announced, s.Revolutions+since.Revolutions
		s.Health.Watched, s.Health.Turned = s.Health.Watched+since.Health.Watched, s.Health.Turned+since.Health.Turned
	} else {
		s.Health, s.Memory.Carried = before.Health, before.Memory.Carried
		s.Diagnosis.MeshDepth, s.Diagnosis.MeshCount = before.Diagnosis.MeshDepth, before.Diagnosis.MeshCount
		s.Health.Watched, s.Health.Turned = since.Health.Watched, since.Health.Turned
	}
	if since.Health.Stage > max(s.Health.Stage, health.Healthy) {
		s.Health.Standing, s.Health.Acknowledged = since.Health.Standing, false
	}
}
