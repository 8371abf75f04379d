package simrig

import (
	"math"
	"time"
)

const (
	// UsualRPM is the speed on the test stand.
	UsualRPM = 60 * rotationHz
	// TachoChannel carries the pulses, with Opts.Tacho.
	TachoChannel = Channels + 1
	// TachoPulses come in each turn of the bearing: one for each turn of the motor.
	TachoPulses = motorHz / rotationHz
	// TachoHighV is the level of a pulse. Between pulses, which is half of the time, it is 0.
	TachoHighV = 5
)

// RPM returns the true speed at a moment, in either direction.
func (r *Rig) RPM(at time.Duration) float64 {
	switch {
	case at >= r.opts.Life:
		return 0
	case r.schedule == nil:
		return UsualRPM * r.operation(int64(at/time.Second)).speed
	}
	move := r.schedule.at(at.Seconds())
	return UsualRPM * move.speedAt(at.Seconds())
}

// Turned returns the true turning time up to a moment, ramps included, and the revolutions
// in both directions. Without a Duty, it goes through every second until then.
func (r *Rig) Turned(until time.Duration) (turning time.Duration, revolutions float64) {
	until = min(until, r.opts.Life)
	if r.schedule != nil {
		move := r.schedule.at(until.Seconds())
		made := move.progressAt(until.Seconds())
		return time.Duration(made.turning * float64(time.Second)), made.revolutions
	}
	for at := time.Duration(0); at < until; at += time.Second {
		if rpm := r.RPM(at); rpm > 0 {
			length := min(time.Second, until-at)
			turning += length
			revolutions += rpm * length.Minutes()
		}
	}
	return turning, revolutions
}

// TachoV returns the tachometer's output at any moment, with or without Opts.Tacho.
func (r *Rig) TachoV(at time.Duration) float64 {
	seconds := min(at, r.opts.Life).Seconds()
	return pulseV(r.shaft(int64(seconds))(seconds))
}

func (r *Rig) fillTacho(samples []float64, second int64) {
	life := r.opts.Life.Seconds()
	angleAt := r.shaft(min(second, int64(life)))
	for i := range samples {
		samples[i] = pulseV(angleAt(min(float64(second)+float64(i)/RateHz, life)))
	}
}

// shaft returns the angle in turns at the times within one second. In service it
// jumps when the speed steps, as the phase of the lines does.
func (r *Rig) shaft(second int64) func(seconds float64) float64 {
	if r.schedule != nil {
		move := r.schedule.at(float64(second))
		return move.angleAt
	}
	hz := rotationHz * r.operation(second).speed
	return func(seconds float64) float64 { return hz * seconds }
}

func pulseV(angle float64) float64 {
	halfPeriods := int64(math.Floor(2 * TachoPulses * angle))
	return TachoHighV * float64(halfPeriods&1)
}
