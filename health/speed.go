package health

import (
	"fmt"
	"math"
	"slices"

	"edged/motion"
)

// DisputedRatio is that beyond which sources of the speed disagree.
const DisputedRatio = 1.1

// followSpeed takes the speed from its most trusted source, or else from the lines that were learned.
// Vibration outranks a speed of 0.
func (t *Tracker) followSpeed(s Snapshot, heard jointSpectrum) regime {
	d, r := &t.Drive, regime{turned: true, dispute: dispute(s.Motion.Speeds)}
	d.Lost = d.Lost || s.Motion.RestShare > 0
	learned := t.learnedSpeeds()
	r.measured = d.follow(s.Motion, heard, learned)
	d.Disputes, r.cause = streak(d.Disputes, r.dispute != ""), r.dispute
	d.Lost, r.doubtful = d.Lost && !r.measured, !r.measured && d.departed(heard.psd)
	// After a rest, a machine of one speed is back at it. One that has a range can be anywhere in that.
	if d.Lost && t.Habit.slews() && learned != nil && slices.Max(learned) > 2*slices.Min(learned) {
		d.Speed = slices.Max(learned)
		r.condition, r.routine, r.cause = OffSpeed, true, "the speed of this slew cannot be told"
		return r
	}
	if !s.Motion.Varied {
		d.listen(heard, r.measured)
	}
	return r
}

// dispute says how the sources disagree of a machine that is heard to turn, or returns "".
func dispute(speeds []motion.Speed) string {
	for _, s := range speeds {
		if s.RPM == 0 {
			return fmt.Sprintf("%s gives 0 rpm, but the vibration is that of a turning machine", s.Source)
		}
		if first := speeds[0]; max(s.RPM/first.RPM, first.RPM/s.RPM) > DisputedRatio {
			return fmt.Sprintf("the speed is %.3g rpm by %s, but %.3g by %s", first.RPM, first.Source, s.RPM, s.Source)
		}
	}
	return ""
}

// SpeedDisputed reports whether its sources have disagreed for a while.
func (t *Tracker) SpeedDisputed() bool { return t.Drive.Disputes >= parameters.lastingSnapshots }

// RPM returns the last speed. Until a source has given one, the usual speed is taken to be usualRPM, which may be 0.
func (t *Tracker) RPM(usualRPM float64) float64 {
	if t.Drive.RPM > 0 {
		return t.Drive.Speed * t.Drive.RPM
	}
	return usualRPM * t.Drive.Speed / t.Drive.Usual
}

// learnedSpeeds returns those of every knot that is in use.
func (t *Tracker) learnedSpeeds() (speeds []float64) {
	for _, b := range t.Baselines {
		for _, k := range b.Knots {
			if k.known() {
				speeds = append(speeds, math.Exp(k.LogSpeed))
			}
		}
	}
	return speeds
}

// whyOffSpeed explains a speed beyond the learned range. On a machine that slews, learning one is routine.
func (t *Tracker) whyOffSpeed(b *Baseline, o observation) (cause string, routine bool) {
	speed, nearest := t.Drive.Speed, math.Exp(b.nearest(o.logSpeed, knot.known).LogSpeed)
	cause = fmt.Sprintf("the speed is %.0f%% of the nearest one learned", 100*speed/nearest)
	if rpm := t.Drive.RPM; rpm > 0 {
		cause = fmt.Sprintf("the speed is %.3g rpm, and the nearest one learned is %.3g", speed*rpm, nearest*rpm)
	}
	if excess := b.unexplained(o); excess > parameters.unexplainedRatio {
		return fmt.Sprintf("%s; vibration is %.1f times as strong or as impulsive as that explains, "+
			"so this may be damage or drag, and is not learned", cause, excess), false
	}
	if speed < nearest && t.Alarmed() && !t.Habit.slews() {
		return cause + "; unless that was intended, the worn bearing may be dragging", false
	}
	return cause, t.Habit.slews()
}
