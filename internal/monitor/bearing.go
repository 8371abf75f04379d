package monitor

import (
	"cmp"
	"math"
	"slices"
	"time"

	"edged/acquire"
	"edged/diagnosis"
	"edged/dsp"
	"edged/health"
	"edged/infer/modelinput"
	"edged/internal/modelbundle"
)

// Identity says where readings come from.
type Identity struct{ Gateway, Source, Stream, Origin string }

// MachineName names a bearing's place in a bundle's manifest. It outlasts a new
// bearing and a new store. All replays share their names, so they go by their signal.
func (i Identity) MachineName(bearing string) string {
	if i.Source == acquire.Recorded {
		return i.Origin
	}
	return i.Gateway + "/" + bearing
}

// Settings describes one bearing.
type Settings struct {
	acquire.Bearing
	health.Settings
	// SpeedTopic is where the machine reports its speed, or "".
	SpeedTopic string
	// Machine is the same for bearings that hear each other.
	Machine   string
	Mechanics diagnosis.Mechanics
	// ExpectedLife is the median running life of such a bearing in such a place, or 0.
	ExpectedLife time.Duration
}

// State is all that a bearing remembers, apart from its closed model steps.
// Its JSON form is stored, so a change to it needs one of the store's stateMigrations.
type State struct {
	Seq  int64 `json:"seq"`
	Life int   `json:"life"`
	// Lives is the highest Life so far, which after an undo is not the present one.
	Lives      int           `json:"lives"`
	Age        time.Duration `json:"age_ns"`
	Unobserved time.Duration `json:"unobserved_ns"`
	// Revolutions counts those at a known speed.
	Revolutions float64          `json:"revolutions"`
	OnsetHours  *float64         `json:"onset_hours"`
	Condition   health.Condition `json:"condition"`
	// Announced is the condition that the last event told of. Ordinary rests make none.
	Announced health.Condition `json:"announced"`
	// Faulty lists the channels that were out when the bearing was last watched.
	Faulty []int `json:"faulty_channels"`
	// Tones counts the foreign ones that the last event told of.
	Tones  int            `json:"tones"`
	Health health.Tracker `json:"health"`
	Memory Memory         `json:"model_memory"`
	// AddedPower is the recent vibration above the usual, in g².
	AddedPower   float64         `json:"added_power"`
	LikelySource string          `json:"likely_source"`
	Diagnosis    diagnosis.State `json:"diagnosis,omitzero"`
}

// Outcome is everything that came of one snapshot of one bearing.
type Outcome struct {
	Reading Reading
	Events  []Event
	// Channels is nil if too little was sampled to tell.
	Channels []Channel
	// Spectra is nil for a sensor fault.
	Spectra *Spectra
	// BandSpectra is nil for a sensor fault.
	BandSpectra []float64
	// Observation is nil unless the reading has an HI.
	Observation *modelinput.Observation
	// ClosedStep is the model's input, if this snapshot closed a step.
	ClosedStep []float32
	// Diagnosis holds the evidence for the reading's Fault.
	Diagnosis diagnosis.State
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
func NewBearing(identity Identity, settings Settings, bundle *modelbundle.Bundle) *Bearing {
	b := &Bearing{Settings: settings, State: State{Life: 1, Lives: 1}, identity: identity}
	b.Forecaster, _ = NewForecaster(bundle, settings.ExpectedLife, &b.State.Memory, nil) // with no past, nothing runs
	return b
}

// Assess takes the next snapshot.
func (b *Bearing) Assess(f *Features) Outcome { return b.assess(f, nil) }

// assess is given all the gateway's bearings, if there may be others.
func (b *Bearing) assess(f *Features, all []*Bearing) Outcome {
	s, snapshot := &b.State, f.of(b.Settings)
	before := s.told()
	verdict := s.Health.Assess(snapshot, b.Settings.Settings)
	s.count(f, verdict)

	out := Outcome{Channels: describeChannels(f, snapshot, verdict)}
	if s.Condition != health.SensorFault {
		out.BandSpectra, out.Spectra = modelinput.BandSpectra(snapshot, verdict), b.spectra(f, snapshot, verdict)
	}
	rpm := b.rpm(verdict)
	s.countTurns(f.Motions[b.Settings.Name].Turns, verdict, s.Health.RPM(b.Settings.Mechanics.RPM))
	defects := b.diagnose(f, &out, rpm, verdict.RMS, all)
	verdict.Evidence.Defect = s.defect(defects)
	stageReason := s.Health.Restage(verdict)
	s.dateOnset()

	out.Observation = modelinput.Observe(verdict, s.Memory.Carried)
	out.Reading, out.Diagnosis = b.reading(f, verdict), s.Diagnosis
	out.ClosedStep = b.Forecaster.Add(&s.Memory, MomentOf(&out.Reading, out.Observation))
	out.Reading.setForecast(b.Forecaster.Latest)
	if out.Observation != nil {
		out.ModelErr = b.Forecaster.Latest.Err
	}
	out.Reading.Defects, out.Reading.RPM = defects, known(dsp.FourDigits(rpm))
	out.Reading.ChannelFigures = b.measureChannels(f, snapshot, verdict)
	out.Reading.ISOZone = b.zone(out.Reading.ChannelFigures, snapshot, rpm)
	out.Events = b.events(out, verdict, stageReason, before)
	out.Reading.LatencyMS = float64(time.Since(f.Arrived).Microseconds()) / 1000
	return out
}

// count adds a snapshot to the bearing's totals.
func (s *State) count(f *Features, verdict health.Verdict) {
	s.Seq++
	s.Condition = verdict.Condition
	s.Unobserved += f.Unobserved
	if s.Condition == health.SensorFault {
		s.Unobserved += f.Span
	}
	s.Age += verdict.Turning
	if verdict.LevelRatio > 0 && s.Condition != health.Stopped {
		s.AddedPower += (max(verdict.AddedPower, 0) - s.AddedPower) / addedSnapshots
	}
}

// countTurns takes those that were counted, or else goes by the last speed.
func (s *State) countTurns(turns float64, verdict health.Verdict, rpm float64) {
	if verdict.Turning > 0 {
		s.Revolutions += cmp.Or(turns, rpm*verdict.Turning.Minutes())
	}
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

// dateOnset follows the HI's first predicting time. A sudden failure can turn critical before
// the HI has shown it. Only a bearing that has gone back to healthy loses the date.
func (s *State) dateOnset() {
	if s.Health.Stage == health.Critical {
		s.Health.HI.OnsetReached = true
	}
	if !s.Health.HI.OnsetReached {
		s.OnsetHours = nil
	} else if s.OnsetHours == nil {
		s.OnsetHours = new(s.Age.Hours())
	}
}

func (b *Bearing) header(at time.Time) Header {
	s := &b.State
	return Header{
		Schema: Schema, Gateway: b.identity.Gateway, Bearing: b.Settings.Name,
		Source: b.identity.Source, Stream: b.identity.Stream, Seq: s.Seq, Life: s.Life,
		Time: at.UTC().Format(timeLayout), RunningHours: s.Age.Hours(),
		Stage: s.Health.Stage.String(), StageCode: int(s.Health.Stage),
		Condition: s.Condition.String(), ConditionCode: int(s.Condition),
	}
}

func (b *Bearing) reading(f *Features, verdict health.Verdict) Reading {
	s := &b.State
	r := Reading{
		Header: b.header(f.End), ClockSynced: f.ClockSynced, Acknowledged: s.Health.Acknowledged,
		Cause: known(verdict.Cause),
		Figures: Figures{LevelRatio: known(verdict.LevelRatio), SpeedRatio: known(verdict.SpeedRatio),
			Fault: known(string(s.Diagnosis.Fault))},
		Model:        known(b.Forecaster.model),
		ModelAdapted: b.Forecaster.adaptedTo(b.identity.MachineName(b.Settings.Name)), OnsetHours: s.OnsetHours,
		FaultyChannels: len(verdict.Faults), Coverage: f.Coverage, Sampling: f.Sampling,
		UnobservedHours: s.Unobserved.Hours(),
	}
	if verdict.HIKnown {
		r.HI = &verdict.HI
	}
	r.Revolutions = known(math.Round(100*s.Revolutions) / 100)
	r.HIThreshold, r.LearningProgress = known(s.Health.HI.ThresholdValue()), dsp.FourDigits(s.Health.Learning.Progress)
	if s.Condition == health.SensorFault {
		return r
	}
	r.RMSG, r.Kurtosis = &verdict.RMS, known(verdict.Kurtosis)
	r.FaultyChannels = len(slices.DeleteFunc(slices.Clone(verdict.Faults), func(fault string) bool {
		return fault == ""
	}))
	if len(verdict.TonesHz) > 0 {
		r.ForeignToneHz = new(dsp.FourDigits(verdict.TonesHz[0]))
	}
	return r
}
