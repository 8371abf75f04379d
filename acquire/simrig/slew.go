package simrig

import "math"

// progress is how far the rig has come.
type progress struct {
	// clock and turning are in seconds.
	clock, turning float64
	// revolutions count both ways, while the angle, also in turns, goes back in reverse.
	revolutions, angle float64
}

// slew is one movement: a ramp up, a plateau on which the speed may swing, and a ramp down.
type slew struct {
	start, seconds   float64
	rampUp, rampDown float64
	// speed is 1 at UsualRPM, and direction is 1 or -1.
	speed, direction float64
	// swing is a share of the speed, and swingRate is in radians a second.
	swing, swingRate  float64
	backlashG, brakeG float64
	// loaded is the part of its angle, from 0 to 1, in which the defect is under load.
	loaded span
	before progress
}

func (s *slew) end() float64     { return s.start + s.seconds }
func (s *slew) plateau() float64 { return s.seconds - s.rampUp - s.rampDown }

// split returns how much of each of its parts has passed at a time.
func (s *slew) split(seconds float64) (up, plateau, down float64) {
	since := seconds - s.start
	up = min(max(since, 0), s.rampUp)
	plateau = min(max(since-s.rampUp, 0), s.plateau())
	down = min(max(since-s.rampUp-s.plateau(), 0), s.rampDown)
	return up, plateau, down
}

func (s *slew) speedAt(seconds float64) float64 {
	if seconds <= s.start || seconds >= s.end() {
		return 0
	}
	up, plateau, down := s.split(seconds)
	return s.speed * (up/s.rampUp + s.swing*math.Sin(s.swingRate*plateau) - down/s.rampDown)
}

// turnsAt is the integral of speedAt, in turns since its start.
func (s *slew) turnsAt(seconds float64) float64 {
	up, plateau, down := s.split(seconds)
	atFullSpeed := up*up/(2*s.rampUp) + plateau + down - down*down/(2*s.rampDown)
	if s.swing != 0 {
		atFullSpeed += s.swing * (1 - math.Cos(s.swingRate*plateau)) / s.swingRate
	}
	return rotationHz * s.speed * atFullSpeed
}

func (s *slew) angleAt(seconds float64) float64 {
	return s.before.angle + s.direction*s.turnsAt(seconds)
}

func (s *slew) progressAt(seconds float64) progress {
	up, plateau, down := s.split(seconds)
	return progress{
		clock:       seconds,
		turning:     s.before.turning + up + plateau + down,
		revolutions: s.before.revolutions + s.turnsAt(seconds),
		angle:       s.angleAt(seconds),
	}
}

// reaches returns when the slew has made so many turns, between two times that enclose that.
func (s *slew) reaches(turns, from, to float64) float64 {
	const halvings = 24 // a second comes down to 60 ns
	for range halvings {
		if middle := (from + to) / 2; s.turnsAt(middle) < turns {
			from = middle
		} else {
			to = middle
		}
	}
	return to
}
