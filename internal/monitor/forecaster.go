package monitor

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"edged/health"
	"edged/infer"
	"edged/infer/modelinput"
	"edged/internal/hours"
	"edged/internal/modelbundle"
)

// Memory is what the models' inputs are made from, apart from the closed steps.
// Any bundle can go on from it.
type Memory struct {
	Pool   modelinput.Pool  `json:"pool"`
	Trace  modelinput.Trace `json:"trace"`
	Growth hours.Growth     `json:"growth"`
	// Observed is the growth at the last observation, from which a restart gets the networks' answers again.
	Observed hours.Growth `json:"observed"`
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

// Moment is what the models are given of one snapshot.
type Moment struct {
	// Hours is the age, and with the Stage and the onset is as the snapshot left it.
	Hours        float64
	Stage        health.Stage
	OnsetReached bool
	Kurtosis     float64
	// Observation is nil unless the reading has an HI.
	Observation *modelinput.Observation
}

// MomentOf returns that of a reading.
func MomentOf(r *Reading, o *modelinput.Observation) Moment {
	m := Moment{Hours: r.RunningHours, Stage: health.Stage(r.StageCode), Observation: o}
	m.OnsetReached = r.OnsetHours != nil
	if r.Kurtosis != nil {
		m.Kurtosis = *r.Kurtosis
	}
	return m
}

// Damaged reports whether there was evidence of damage.
func (m Moment) Damaged() bool { return m.Stage >= health.Degrading }

// Sample returns the part that tells of the damage's growth.
func (m Moment) Sample() hours.Sample {
	s := hours.Sample{Age: m.Hours, Stage: m.Stage, Kurtosis: m.Kurtosis}
	if o := m.Observation; o != nil {
		s.Measured, s.Level, s.Healthy = true, o.Level, o.Healthy
	}
	return s
}

// Forecast is what the models say. A value is nil if its model is absent or failed.
type Forecast struct {
	RULHIWSAN, RULASH *float32
	// HIEncoder is Distance, scaled into 0..1.
	HIEncoder *float64
	Distance  float64
	Hours     *hours.Estimate
	Err       error
}

// setForecast gives a reading all of it that its condition allows.
func (r *Reading) setForecast(f Forecast) {
	if r.HI != nil {
		r.HIEncoder = f.HIEncoder
	}
	if r.ConditionCode == int(health.SensorFault) {
		return
	}
	r.RULHIWSAN, r.RULASH = f.RULHIWSAN, f.RULASH
	if left := f.Hours; left != nil {
		r.RULHours, r.RULHoursLow, r.RULHoursHigh, r.RULBasis = &left.Hours, &left.Low, &left.High, &left.Basis
	}
}

// CheckExpectedLife returns an error unless it is 0, for none, or a life that a bearing can have.
func CheckExpectedLife(life time.Duration) error {
	if life != 0 && (life < time.Minute || life.Hours() > maxHoursRun) {
		return fmt.Errorf("must be from 1m to %dh", maxHoursRun)
	}
	return nil
}

// Forecaster runs a bundle's models on one bearing's snapshots.
type Forecaster struct {
	// Latest holds the networks' answers until the next observation, as while the machine is stopped.
	Latest Forecast
	bundle *modelbundle.Bundle
	model  string
	stream *infer.Stream
	// remainingLife is nil if the bundle gives no hours.
	remainingLife *hours.Model
	// expectedLife is the user's in hours, and medianLife that or else the bundle's. Either may be 0.
	expectedLife, medianLife float64
}

// NewForecaster returns one that goes on from a memory and its closed steps. The expected
// life may be 0. With a nil bundle it only keeps the memory.
func NewForecaster(
	bundle *modelbundle.Bundle, expectedLife time.Duration, m *Memory, steps [][]float32,
) (*Forecaster, error) {
	f := &Forecaster{bundle: bundle, model: bundle.ID(), expectedLife: expectedLife.Hours()}
	if bundle == nil {
		return f, nil
	}
	if bundle.Manifest.HIWSAN != nil {
		f.stream = bundle.NewStream()
	}
	f.remainingLife, f.medianLife = bundle.RemainingLife(), f.expectedLife
	if f.remainingLife != nil && f.expectedLife == 0 {
		f.medianLife = f.remainingLife.MedianHours
	}
	if m.Pool.Count == 0 {
		return f, nil
	}
	closed := m.Pool.StepStart == m.Pool.Count && len(steps) > 0
	if closed {
		steps = steps[:len(steps)-1] // the networks take it below
	}
	if f.stream != nil {
		if _, err := f.stream.Rebuild(steps); err != nil {
			return nil, err
		}
	}
	f.runNetworks(m, m.Pool.Input(), closed)
	return f, f.Latest.Err
}

// Add takes the next snapshot. It returns the step that this closed, if any.
func (f *Forecaster) Add(m *Memory, now Moment) (closedStep []float32) {
	m.Growth.Add(now.Sample())
	if o := now.Observation; o != nil {
		if now.Stage < m.Observed.Stage {
			m.Pool.ForgetPeak(o.Level) // a technician has found that the alarm's cause is gone
		}
		m.Observed = m.Growth
		m.Trace.Add(o.HI, now.OnsetReached)
		closes := m.Pool.Add(o)
		input := m.Pool.Input()
		f.runNetworks(m, input, closes)
		if closes {
			closedStep = input
		}
	}
	if latest := &f.Latest; f.remainingLife != nil && latest.Err == nil {
		latest.Hours = f.remainingLife.Estimate(hours.Evidence{
			Growth: m.Growth, ExpectedLife: f.expectedLife, HIWSAN: latest.RULHIWSAN, ASH: latest.RULASH,
		})
	}
	return closedStep
}

// Prepare takes work off the next Add. Call it while no reading is waiting.
func (f *Forecaster) Prepare() {
	if f.stream != nil {
		_ = f.stream.Prepare() // Add meets the same error
	}
}

// Warm brings the bundle into the processor's caches, for an Add that is about to come.
func (f *Forecaster) Warm() {
	if f.bundle != nil {
		f.bundle.Warm()
	}
}

func (f *Forecaster) runNetworks(m *Memory, input []float32, closes bool) {
	var now Forecast
	evidence := m.Observed.NetworkInput(f.medianLife)
	if f.stream != nil {
		var step infer.Output
		step, now.Err = f.stream.Step(slices.Concat(input, evidence[:]), closes)
		if now.Err == nil {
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
		rul, err := f.bundle.ASH(m.Trace.Input(m.Pool.Rise, evidence))
		now.Err = errors.Join(now.Err, err)
		if err == nil {
			now.RULASH = &rul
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
