package monitor

import (
	"errors"
	"math"
	"slices"

	"edged/health"
	"edged/infer"
	"edged/internal/hours"
	"edged/internal/modelinput"
)

// Memory is what the models' inputs are made from, apart from the closed steps.
// Any bundle can go on from it.
type Memory struct {
	Pool  modelinput.Pool  `json:"pool"`
	Trace modelinput.Trace `json:"trace"`
	Pace  hours.Pace       `json:"pace"`
	Stage health.Stage     `json:"stage"`
	// Estimate is the last one given, which limits how fast the next may rise.
	Estimate hours.Estimate `json:"estimate"`
	// Carried is the change that damage had brought before a remount, or nil.
	Carried *modelinput.Observation `json:"carried"`
}

// carryOver keeps a damaged bearing's change, for the inputs that follow a remount.
func (m *Memory) carryOver(damaged bool) {
	m.Carried = nil
	if damaged {
		m.Carried = &modelinput.Observation{Bands: m.Pool.Bands, Level: m.Pool.Level}
	}
}

// Forecast is what the models say. A value is nil if its model is absent or failed.
type Forecast struct {
	RULHIWSAN, RULASH *float32
	// HIEncoder is Distance, scaled into 0..1.
	HIEncoder *float64
	Distance  float64
	// Evidence is nil before both the onset and an alarm. Hours needs an alarm, and a calibration.
	Evidence *hours.Evidence
	Hours    *hours.Interval
	Err      error
}

// Forecaster runs a bundle's models on one bearing's observations.
type Forecaster struct {
	// Latest stands until the next observation, as while the machine is stopped.
	Latest Forecast
	bundle *infer.Bundle
	model  string
	stream *infer.Stream
}

// NewForecaster returns one that goes on from a memory and its closed steps.
// With a nil bundle it only keeps the memory.
func NewForecaster(bundle *infer.Bundle, m *Memory, steps [][]float32) (*Forecaster, error) {
	f := &Forecaster{bundle: bundle}
	if bundle != nil {
		if f.model = bundle.ID(); bundle.Manifest.HIWSAN != nil {
			f.stream = bundle.NewStream()
		}
	}
	if m.Pool.Count == 0 {
		return f, nil
	}
	closed := m.Pool.StepStart == m.Pool.Count && len(steps) > 0
	if closed {
		steps = steps[:len(steps)-1] // the forecast below takes it
	}
	if f.stream != nil {
		if _, err := f.stream.Rebuild(steps); err != nil {
			return nil, err
		}
	}
	f.forecast(m, m.Pool.Input(), closed)
	return f, f.Latest.Err
}

// Add takes the next observation, with the age in hours, the stage and the onset as they are
// after it. It returns the step that it closed, if any.
func (f *Forecaster) Add(m *Memory, o *modelinput.Observation, age float64, stage health.Stage, onsetReached bool) (closedStep []float32) {
	if stage < m.Stage {
		// A technician has found that the alarm's cause is gone.
		m.Pool.ForgetPeak(o.Level)
		m.Pace.ForgetPeak(o.Loudness)
		m.Estimate = hours.Estimate{}
	}
	m.Stage = stage
	m.Pace.Add(o, age)
	m.Trace.Add(o.HI, onsetReached)
	closes, input := m.Pool.Add(o), m.Pool.Input()
	if f.forecast(m, input, closes); closes {
		return input
	}
	return nil
}

// Prepare takes work off the next Add. Call it while no reading is waiting.
func (f *Forecaster) Prepare() {
	if f.stream != nil {
		_ = f.stream.Prepare() // Add meets the same error
	}
}

func (f *Forecaster) forecast(m *Memory, input []float32, closes bool) {
	var now Forecast
	if f.stream != nil {
		var step infer.Output
		if step, now.Err = f.stream.Step(input, closes); now.Err == nil {
			// The paper's exponential scaling, without the largest distance, which lies in the future.
			now.HIEncoder = new(-math.Expm1(-step.Distance / f.bundle.Manifest.HIWSAN.DistanceScale))
			now.RULHIWSAN, now.Distance = &step.RUL, step.Distance
		}
	}
	switch {
	case f.bundle == nil || f.bundle.Manifest.ASH == nil:
	case m.Trace.ToOnset == nil:
		now.RULASH = new(float32(1))
	default:
		rul, err := f.bundle.ASH(m.Trace.Input(m.Pool.Rise))
		if now.Err = errors.Join(now.Err, err); err == nil {
			now.RULASH = &rul
		}
	}
	alarmed := m.Stage >= health.Degrading
	if f.bundle != nil && (alarmed || m.Trace.ToOnset != nil) && now.Err == nil {
		now.Evidence = new(m.Pace.Evidence(now.RULHIWSAN, now.RULASH))
		if c := f.bundle.Manifest.Hours; c != nil && alarmed {
			m.Estimate = c.Next(m.Estimate, *now.Evidence)
			now.Hours = c.Interval(m.Estimate)
		}
	}
	f.Latest = now
}

// adaptedTo reports whether the bundle has learned from a machine, or nil without a bundle.
func (f *Forecaster) adaptedTo(machine string) *bool {
	if f.bundle == nil {
		return nil
	}
	return new(slices.Contains(f.bundle.Manifest.AdaptedTo, machine))
}
