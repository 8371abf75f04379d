package monitor

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"edged/acquire"
	"edged/health"
	"edged/infer"
	"edged/internal/modelinput"
)

// Identity says where readings come from.
type Identity struct{ Gateway, Source, Stream string }

// Settings describes one bearing.
type Settings struct {
	acquire.Bearing
	// StoppedBelowG is health.DefaultStoppedBelowG if 0.
	StoppedBelowG float64
}

// State is all that a bearing remembers, apart from its closed model steps.
// Its JSON form is stored, so a change to it needs a store migration.
type State struct {
	Seq        int64            `json:"seq"`
	Life       int              `json:"life"`
	Age        time.Duration    `json:"age_ns"`
	Unobserved time.Duration    `json:"unobserved_ns"`
	OnsetHours *float64         `json:"onset_hours"`
	Condition  health.Condition `json:"condition"`
	// Faulty lists the channels that were out when the bearing was last watched.
	Faulty   []int               `json:"faulty_channels"`
	Health   health.Tracker      `json:"health"`
	Baseline modelinput.Baseline `json:"input_baseline"`
	Memory   Memory              `json:"model_memory"`
}

// Outcome is everything that came of one snapshot of one bearing.
type Outcome struct {
	Reading Reading
	Events  []Event
	// Channels is nil if too little was sampled to tell.
	Channels []Channel
	// BandSpectra is nil for a sensor fault.
	BandSpectra []float64
	// Observation is nil unless the reading has an HI.
	Observation *modelinput.Observation
	// ClosedStep is the model's input, if this snapshot closed a step.
	ClosedStep []float32
	// ModelErr says why a reading with an HI has no RUL.
	ModelErr error
}

// Bearing turns one bearing's features into readings.
type Bearing struct {
	Settings Settings
	State    State

	// Forecaster must have been made from State.Memory.
	Forecaster *Forecaster

	identity Identity
}

// NewBearing returns the monitor of a new bearing. With a nil bundle, as when
// the trainer collects its inputs, readings have no RUL.
func NewBearing(identity Identity, settings Settings, bundle *infer.Bundle) *Bearing {
	settings.StoppedBelowG = cmp.Or(settings.StoppedBelowG, health.DefaultStoppedBelowG)
	b := &Bearing{Settings: settings, State: State{Life: 1}, identity: identity}
	b.Forecaster, _ = NewForecaster(bundle, &b.State.Memory, nil) // with no past, nothing runs
	return b
}

// Assess takes the next snapshot.
func (b *Bearing) Assess(f *Features) Outcome {
	s, snapshot := &b.State, f.of(b.Settings.Channels)
	stageBefore, conditionBefore := s.Health.Stage, s.Condition
	verdict := s.Health.Add(snapshot, b.Settings.StoppedBelowG)

	var out Outcome
	s.Seq++
	s.Condition = verdict.Condition
	s.Unobserved += f.Unobserved
	if s.Condition == health.SensorFault {
		s.Unobserved += f.Span
	} else {
		out.BandSpectra = modelinput.BandSpectra(snapshot, verdict)
	}
	if s.Condition == health.Running {
		s.Age += f.Span
		if out.Observation = s.Baseline.Observe(snapshot, out.BandSpectra, verdict); out.Observation != nil {
			out.ClosedStep = b.Forecaster.Add(&s.Memory, out.Observation, s.Health.OnsetReached())
			out.ModelErr = b.Forecaster.Latest.Err
		}
	}
	if s.OnsetHours == nil && s.Health.OnsetReached() {
		s.OnsetHours = new(s.Age.Hours())
	}

	out.Channels = describeChannels(f, snapshot, verdict)
	out.Reading = b.reading(f, verdict)
	header := out.Reading.Header
	if s.Condition != conditionBefore {
		reason := verdict.Cause
		if s.Condition == health.Running {
			reason = fmt.Sprintf("vibration is %.3g g RMS", verdict.RMS)
		}
		out.Events = append(out.Events, Event{header, ConditionChanged, nil, conditionBefore.String(), header.Condition, reason})
	}
	if s.Condition != health.SensorFault {
		out.Events = append(out.Events, b.channelEvents(header, out.Channels)...)
	}
	if s.Health.Stage != stageBefore {
		out.Events = append(out.Events, Event{header, StageChanged, nil, stageBefore.String(), header.Stage, verdict.StageReason})
	}
	out.Reading.LatencyMS = float64(time.Since(f.Arrived).Microseconds()) / 1000
	return out
}

func describeChannels(f *Features, snapshot health.Snapshot, verdict health.Verdict) (all []Channel) {
	if snapshot.SamplingFault() != "" {
		return nil
	}
	for i, c := range snapshot.Channels {
		described := Channel{Number: c.Number, RMSG: &c.RMS}
		if verdict.Faults[i] != "" {
			described.RMSG, described.Fault = nil, &verdict.Faults[i]
		}
		if bias, measured := f.BiasV[c.Number]; measured {
			described.BiasV = &bias
		}
		all = append(all, described)
	}
	return all
}

// channelEvents reports the channels that have dropped out or come back.
func (b *Bearing) channelEvents(header Header, channels []Channel) (events []Event) {
	states := map[bool]string{false: ChannelOK, true: health.SensorFault.String()}
	before := b.State.Faulty
	b.State.Faulty = nil
	for _, c := range channels {
		was, is := slices.Contains(before, c.Number), c.Fault != nil
		if is {
			b.State.Faulty = append(b.State.Faulty, c.Number)
		}
		if is != was {
			events = append(events, Event{header, ChannelChanged, &c.Number, states[was], states[is], c.Summary()})
		}
	}
	return events
}

func (b *Bearing) reading(f *Features, verdict health.Verdict) Reading {
	s, forecast := &b.State, b.Forecaster.Latest
	r := Reading{
		Header: Header{
			Schema: Schema, Gateway: b.identity.Gateway, Bearing: b.Settings.Name,
			Source: b.identity.Source, Stream: b.identity.Stream, Seq: s.Seq, Life: s.Life,
			Time: f.End.UTC().Format(timeLayout), RunningHours: s.Age.Hours(),
			Stage: s.Health.Stage.String(), StageCode: int(s.Health.Stage),
			Condition: s.Condition.String(), ConditionCode: int(s.Condition),
		},
		Model: b.Forecaster.model, OnsetHours: s.OnsetHours,
		FaultyChannels: len(verdict.Faults), Coverage: f.Coverage, Sampling: f.Sampling, UnobservedHours: s.Unobserved.Hours(),
	}
	if verdict.Cause != "" {
		r.Cause = &verdict.Cause
	}
	if verdict.HIKnown {
		r.HI, r.HIEncoder = &verdict.HI, forecast.HIEncoder
	}
	if threshold, known := s.Health.Threshold(); known {
		r.HIThreshold = &threshold
	}
	if s.Condition != health.SensorFault {
		r.RULHIWSAN, r.RULASH, r.RMSG = forecast.RULHIWSAN, forecast.RULASH, &verdict.RMS
		r.FaultyChannels = len(slices.DeleteFunc(slices.Clone(verdict.Faults), func(fault string) bool { return fault == "" }))
	}
	return r
}
