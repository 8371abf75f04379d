// Package hours is the model of remaining useful life (RUL), in running hours. It is a
// delay-time model: until there is evidence of damage, the RUL follows a life distribution,
// given the age. From then on it is log-normal, with a median that follows the damage.
package hours

import (
	"errors"

	"gonum.org/v1/gonum/floats"
)

// Tail is the share of the true values that lie beyond each end of the interval.
const Tail = 0.1

// Basis says what an estimate rests on.
type Basis string

// The bases.
const (
	// OnExpectedLife is the age against the expected life that the user gave.
	OnExpectedLife Basis = "expected_life"
	// OnFailedLives is the age against the failed lives that the bundle was fitted on.
	OnFailedLives Basis = "failed_lives"
	// OnDamage is how far and how fast the damage has grown.
	OnDamage Basis = "damage"
)

// Model is a bundle's, fitted to lives that ended in failure.
type Model struct {
	Life Life `json:"life"`
	// MedianHours is that of the user's own failed lives, or 0.
	MedianHours float64 `json:"median_hours"`
	Damage      Damage  `json:"damage"`
	// Lives counts the bearings that it rests on.
	Lives int `json:"lives"`
}

// Evidence is what is known at one reading.
type Evidence struct {
	Growth
	// ExpectedLife is the user's, in hours, or 0.
	ExpectedLife float64
	// HIWSAN and ASH are the networks' fractions of life, or nil.
	HIWSAN, ASH *float32
}

// Estimate is the median RUL with its 80% interval.
type Estimate struct {
	Hours, Low, High float64
	Basis            Basis
}

// Estimate returns nil before damage, unless it is known how long such a bearing lasts.
func (m *Model) Estimate(e Evidence) *Estimate {
	switch {
	case e.Damaged():
		return estimate(m.Damage.remaining(e), OnDamage)
	case e.ExpectedLife > 0:
		return estimate(m.Life.remaining(e, e.ExpectedLife), OnExpectedLife)
	case m.MedianHours > 0:
		return estimate(m.Life.remaining(e, m.MedianHours), OnFailedLives)
	}
	return nil
}

// distribution gives the RUL that is not reached with a probability.
type distribution interface{ Quantile(p float64) float64 }

func estimate(d distribution, basis Basis) *Estimate {
	return &Estimate{d.Quantile(0.5), d.Quantile(Tail), d.Quantile(1 - Tail), basis}
}

// Check returns an error for a model that no fit gives.
func (m *Model) Check() error {
	const mostShape, mostHours, mostLog = 100, 1e7, 100
	within := func(value, least, most float64) bool { return value >= least && value <= most }
	life, damage := m.Life, m.Damage
	if within(life.Shape, 1, mostShape) && within(life.Delay, 0, 0.9) && within(life.Acceleration, 0, 10) &&
		(m.MedianHours == 0 || within(m.MedianHours, 1/mostHours, mostHours)) &&
		within(damage.FailureLevel, 0, mostLog) && within(damage.FailureSpread, 1.0/mostLog, mostLog) &&
		within(damage.Spread, 0, mostLog) && within(floats.Norm(damage.Weights[:], 1), 0, mostLog) {
		return nil
	}
	return errors.New("its model of remaining life has impossible values")
}
