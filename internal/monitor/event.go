package monitor

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"edged/diagnosis"
	"edged/health"
)

// What an Event can report a change of.
const (
	StageChanged     = "stage"
	ConditionChanged = "condition"
	ChannelChanged   = "channel"
	SourceChanged    = "likely_source"
	FaultChanged     = "fault"
	ToneChanged      = "tone"
	LearningChanged  = "learning"
	SpeedChanged     = "speed"
	Acknowledged     = "ack"
	WasReset         = "reset"
)

// ChannelOK is the state of a channel that is not in sensor_fault.
const ChannelOK = "ok"

// What the events of tones, of learning and of the speed go from and to.
const (
	NoTone      = "none"
	TonePresent = "present"
	Progressing = "progressing"
	Stuck       = "stuck"
	Agreed      = "agreed"
	Disputed    = "disputed"
)

// Event reports a change. Its Header and Figures are those of the reading which
// first showed it; for an action, the Header is as that left it.
type Event struct {
	Header
	Changed string `json:"changed"`
	// Channel is set for a change of one channel.
	Channel *int   `json:"channel"`
	From    string `json:"from"`
	To      string `json:"to"`
	Reason  string `json:"reason"`
	// Who is set for an action, and Why if they said.
	Who *string `json:"who"`
	Why *string `json:"why"`
	Figures
}

func (r Reading) event(changed, from, to, reason string) Event {
	return Event{Header: r.Header, Figures: r.Figures, Changed: changed, From: from, To: to, Reason: reason}
}

// told is the part of a state whose changes are events.
type told struct {
	stage           health.Stage
	fault           diagnosis.Part
	stuck, disputed bool
}

func (s *State) told() told {
	return told{s.Health.Stage, s.Diagnosis.Fault, s.Health.Stuck(), s.Health.SpeedDisputed()}
}

// events reports what a snapshot has changed.
func (b *Bearing) events(out Outcome, v health.Verdict, stageReason string, before told) (events []Event) {
	r, now := out.Reading, b.State.told()
	if v.Condition != b.State.Announced && !v.Routine {
		reason := v.Cause
		if v.Condition == health.Running {
			reason = fmt.Sprintf("vibration is %.3g g RMS", v.RMS)
		}
		events = append(events, r.event(ConditionChanged, b.State.Announced.String(), r.Condition, reason))
		b.State.Announced = v.Condition
	}
	if v.Condition != health.SensorFault {
		events = append(events, b.channelEvents(r, out.Channels)...)
	}
	if now.stage != before.stage {
		if r.Fault != nil {
			stageReason += "; " + b.State.DescribeFault()
		}
		events = append(events, r.event(StageChanged, before.stage.String(), r.Stage, stageReason))
	}
	if now.fault != before.fault {
		from, to := cmp.Or(string(before.fault), NoFault), cmp.Or(string(now.fault), NoFault)
		events = append(events, r.event(FaultChanged, from, to, b.State.DescribeFault()))
	}
	if now.stuck != before.stuck {
		events = append(events, b.learningEvent(r, v))
	}
	if now.disputed && !before.disputed {
		events = append(events, r.event(SpeedChanged, Agreed, Disputed, v.Dispute))
	} else if before.disputed && !now.disputed {
		events = append(events, r.event(SpeedChanged, Disputed, Agreed, "the sources of the speed agree again"))
	}
	if v.Condition == health.Running {
		events = append(events, b.toneEvents(r, v.TonesHz)...)
	}
	return events
}

func (b *Bearing) learningEvent(r Reading, v health.Verdict) Event {
	percent := math.Floor(100 * r.LearningProgress)
	if !b.State.Health.Stuck() {
		return r.event(LearningChanged, Stuck, Progressing, fmt.Sprintf("learning goes on from %.0f%%", percent))
	}
	reason := fmt.Sprintf("learning has stood at %.0f%% for %.0f h", percent, b.State.Health.Learning.Idle.Hours())
	if v.Cause != "" {
		reason += fmt.Sprintf(", and the condition is %s: %s", v.Condition, v.Cause)
	}
	return r.event(LearningChanged, Progressing, Stuck, reason)
}

// toneEvents reports the first foreign tone to come, and the last to go.
func (b *Bearing) toneEvents(r Reading, tonesHz []float64) []Event {
	was, is := b.State.Tones > 0, len(tonesHz) > 0
	b.State.Tones = len(tonesHz)
	switch {
	case is && !was:
		const listed = 5
		hz := strings.Trim(fmt.Sprintf("%.4g", tonesHz[:min(len(tonesHz), listed)]), "[]")
		reason := fmt.Sprintf(
			"a new steady tone has come at %s Hz. That is no sign of damage, and is kept out of the HI",
			strings.ReplaceAll(hz, " ", ", "))
		return []Event{r.event(ToneChanged, NoTone, TonePresent, reason)}
	case was && !is:
		return []Event{r.event(ToneChanged, TonePresent, NoTone, "the foreign tones have gone")}
	}
	return nil
}

// channelEvents reports the channels that have dropped out or come back.
func (b *Bearing) channelEvents(r Reading, channels []Channel) (events []Event) {
	states := map[bool]string{false: ChannelOK, true: health.SensorFault.String()}
	before := b.State.Faulty
	b.State.Faulty = faultyOf(channels)
	for _, c := range channels {
		was, is := slices.Contains(before, c.Number), c.Fault != nil
		if is != was {
			e := r.event(ChannelChanged, states[was], states[is], c.Summary())
			e.Channel = &c.Number
			events = append(events, e)
		}
	}
	return events
}

func faultyOf(channels []Channel) (numbers []int) {
	for _, c := range channels {
		if c.Fault != nil {
			numbers = append(numbers, c.Number)
		}
	}
	return numbers
}

// Summary returns an ack or a reset as a sentence for people.
func (e Event) Summary() string {
	why := ""
	if e.Why != nil {
		why = fmt.Sprintf(" (%q)", *e.Why)
	}
	return fmt.Sprintf("%s: %s %s by %s at %s%s: %s.", e.Bearing,
		map[string]string{Acknowledged: e.From, WasReset: "reset"}[e.Changed], actionWords[Kind(e.To)], *e.Who, e.Time,
		why, e.Reason)
}

var actionWords = map[Kind]string{
	Ack: "acknowledged", Failed: "as failed", ReplacedEarly: "as replaced early", Remounted: "as remounted",
	Undo: "undone",
}
