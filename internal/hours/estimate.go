package hours

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
)

// Tail is the share of the true values that lie beyond each end of the interval.
const Tail = 0.1

const (
	// An estimate rises by at most half an hour in each running hour.
	fastestRise = 0.5
	// While the bearing seems to heal, it does not rise until it has been outlived four times.
	outlivedShare = 0.25
)

// Terms are 1, the log of the level's pace against the HI's, the log of how far the
// HI falls short of a worn bearing's, and both models' shares.
type Terms [5]float64

// Evidence is what is known at one reading.
type Evidence struct {
	// Now is the age in hours, and LogPace the log of the HI's pace.
	Now, LogPace float64
	Terms        Terms
	// Healing is the hours since the level's peak, if it has fallen since.
	Healing float64
}

// Calibration is a bundle's rule for hours.
type Calibration struct {
	// Weights of the Terms give the log of the hours left against the HI's pace.
	Weights Terms `json:"weights"`
	// Low and High are the logs of the interval's ends against the estimate.
	Low  float64 `json:"low"`
	High float64 `json:"high"`
	// Lives counts the left-out bearings that it rests on.
	Lives int `json:"lives"`
}

// Check returns an error for a calibration that no fit gives.
func (c *Calibration) Check() error {
	const mostLog = 20
	if !(c.Low <= 0 && c.High >= 0 && c.High-c.Low < mostLog && floats.Norm(c.Weights[:], 1) < mostLog) {
		return errors.New("its calibration of hours has impossible values")
	}
	return nil
}

// Estimate is the hours left at an age. The zero value is none.
type Estimate struct {
	Hours float64 `json:"hours"`
	At    float64 `json:"at"`
}

// Next returns the estimate that follows another.
func (c *Calibration) Next(before Estimate, e Evidence) Estimate {
	next := Estimate{math.Exp(e.LogPace + floats.Dot(c.Weights[:], e.Terms[:])), e.Now}
	if before.Hours > 0 {
		next.Hours = min(next.Hours, before.Hours+fastestRise*(e.Now-before.At))
		if e.Healing > 0 {
			next.Hours = min(next.Hours, max(before.Hours, outlivedShare*e.Healing))
		}
	}
	return next
}

// Interval is an estimate with its 80% interval, in running hours.
type Interval struct{ Hours, Low, High float64 }

// Interval returns the one around an estimate.
func (c *Calibration) Interval(e Estimate) *Interval {
	return &Interval{e.Hours, e.Hours * math.Exp(c.Low), e.Hours * math.Exp(c.High)}
}
