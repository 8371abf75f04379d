package health

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"edged/dsp"
)

// Condition says whether a snapshot can be judged. Its value is the published code.
type Condition int

// The conditions. Only Running snapshots reach the HI.
const (
	Running Condition = iota
	Stopped
	OffSpeed
	SensorFault
)

func (c Condition) String() string {
	return [...]string{"running", "stopped", "off_speed", "sensor_fault"}[c]
}

// DefaultStoppedBelowG is the RMS level under which a machine is stopped.
const DefaultStoppedBelowG = 0.005

const (
	// A snapshot holds a start or a stop if one stretch is this much quieter than the rest.
	unsteadyRatio = 3
	// A drive at rest hums at up to ten times the stop threshold, nearly all of it
	// on the first multiples of the mains frequency.
	humRatio     = 10
	humShare     = 0.8
	humHarmonics = 6
)

// regime says whether a snapshot is valid, whether the machine turned, and how fast.
type regime struct {
	condition Condition
	cause     string
	// turned is true if the snapshot adds to the age.
	turned bool
	// measured is true if the drive's speed is this snapshot's, and not an earlier one's.
	measured bool
}

// vibration is the strongest of the channels that work, against the least that is usual for them.
type vibration struct {
	loudest Channel
	// floor is that of the loudest band. The usual values are 0 while unknown.
	floor, usualFloor, usualRMS float64
	faulty                      bool
}

func (t *Tracker) vibrationOf(s Snapshot, channels []analysed, faults []string) (v vibration) {
	for i, c := range s.Channels {
		if faults[i] != "" {
			v.faulty = true
			continue
		}
		if c.steady() > v.loudest.steady() {
			v.loudest = c
		}
		v.floor = max(v.floor, math.Exp(slices.Max(channels[i].measures.floors())))
		if u := t.Baselines[i].slowest(); u.known {
			v.usualRMS = max(v.usualRMS, math.Exp(u.measures[wholeBand]))
			v.usualFloor = max(v.usualFloor, math.Exp(slices.Max(u.floors())))
		}
	}
	return v
}

// regimeOf comes first: spectra are normalised, so silence would look like a large change.
func (t *Tracker) regimeOf(s Snapshot, channels []analysed, faults []string, stoppedBelowG float64) regime {
	if fault := s.SamplingFault(); fault != "" {
		return regime{condition: SensorFault, cause: fault}
	}
	v := t.vibrationOf(s, channels, faults)
	level := v.loudest.steady()
	// Only a channel that is known to hear the machine can say that it has stopped.
	if level < stoppedBelowG && v.faulty && v.usualRMS < stoppedBelowG {
		return regime{condition: SensorFault}
	}
	heard := hear(s, faults)
	if cause := t.whyStopped(s, heard, v, stoppedBelowG); cause != "" {
		t.Unsteady = 0
		return regime{condition: Stopped, cause: cause}
	}
	quietest := v.loudest.QuietestRMS
	atRest := min(max(stoppedBelowG, v.usualRMS/parameters.stoppedRatio), v.loudest.SteadyRMS/unsteadyRatio)
	t.Unsteady = streak(t.Unsteady, quietest < atRest)
	if t.Unsteady > 0 && t.Unsteady <= parameters.limitSnapshots {
		const format = "the machine is starting or stopping: vibration ranged from %.2g to %.2g g RMS"
		return regime{condition: OffSpeed, cause: fmt.Sprintf(format, quietest, level)}
	}
	return t.followSpeed(s, heard)
}

func (t *Tracker) whyStopped(s Snapshot, heard hearing, v vibration, stoppedBelowG float64) string {
	level := v.loudest.steady()
	reportedAtRest := s.RPM != nil && s.RPM.High == 0
	switch {
	case level < stoppedBelowG:
		return fmt.Sprintf("vibration is %.2g g RMS, under the %g g of a turning machine", level, stoppedBelowG)
	case s.RPM != nil && !reportedAtRest:
	// Another machine can be as loud as this one, but it does not bring both this floor and these lines.
	case reportedAtRest && !(v.usualFloor > 0 && v.floor > v.usualFloor/2 && t.Drive.audible(heard, true)):
		return fmt.Sprintf("the reported speed is 0 rpm, and vibration is %.2g g RMS", level)
	case level < v.usualRMS/parameters.stoppedRatio && !t.Drive.audible(heard, false):
		return fmt.Sprintf("vibration is %.2g g RMS against the usual %.2g g, and the drive's lines are gone", level, v.usualRMS)
	case v.floor < v.usualFloor/parameters.stoppedRatio && !t.Drive.audible(heard, false):
		return fmt.Sprintf("the %.2g g RMS of vibration is only tones from elsewhere: the rolling noise and the drive's lines are gone", level)
	case v.usualRMS == 0 && level < humRatio*stoppedBelowG && onlyHum(heard.psd, s.BinHz):
		return fmt.Sprintf("the %.2g g RMS of vibration is only mains hum", level)
	}
	return ""
}

func onlyHum(psd []float64, binHz float64) bool {
	for _, mainsHz := range []float64{50, 60} {
		hum := 0.0
		for harmonic := 1.0; harmonic <= humHarmonics && psd != nil; harmonic++ {
			hum += floats.Sum(dsp.Around(psd, harmonic*mainsHz/binHz, 1))
		}
		if hum > humShare*floats.Sum(psd) {
			return true
		}
	}
	return false
}

// followSpeed takes the speed as it is reported, or else from the drive's lines.
func (t *Tracker) followSpeed(s Snapshot, heard hearing) regime {
	r := regime{turned: true}
	switch {
	case s.RPM == nil || s.RPM.High == 0:
		r.measured = t.Drive.estimate(heard, t.learnedSpeeds())
		if s.RPM != nil {
			r.cause = "the reported speed is 0 rpm, but the vibration is that of a turning machine: check the speed's source"
		}
	case !s.RPM.Steady():
		r.condition, r.turned = OffSpeed, s.RPM.Low > 0
		r.cause = fmt.Sprintf("the speed is changing, between %.3g and %.3g rpm", s.RPM.Low, s.RPM.High)
		if t.Drive.RPM > 0 {
			t.Drive.Speed, r.measured = s.RPM.High/t.Drive.RPM, true
		}
		return r
	default:
		t.Drive.report(s.RPM.Middle())
		r.measured = true
	}
	t.Drive.listen(heard, r.measured)
	return r
}

// learnedSpeeds returns those of every established knot.
func (t *Tracker) learnedSpeeds() (speeds []float64) {
	for _, b := range t.Baselines {
		for _, k := range b.Knots {
			if k.established() {
				speeds = append(speeds, math.Exp(k.LogSpeed))
			}
		}
	}
	return speeds
}

// whyOffSpeed explains a speed beyond the learned range.
func (t *Tracker) whyOffSpeed(b *Baseline, l lesson) string {
	speed, nearest := t.Drive.Speed, math.Exp(b.nearest(l.logSpeed, knot.known).LogSpeed)
	cause := fmt.Sprintf("the speed is %.0f%% of the nearest one learned", 100*speed/nearest)
	if rpm := t.Drive.RPM; rpm > 0 {
		cause = fmt.Sprintf("the speed is %.3g rpm, and the nearest one learned is %.3g", speed*rpm, nearest*rpm)
	}
	if excess := b.unexplained(l); excess > parameters.unexplainedRatio {
		return fmt.Sprintf("%s; vibration is %.1f times as strong or as impulsive as that explains, "+
			"so this may be damage or drag, and is not learned", cause, excess)
	}
	if speed < nearest && t.Alarmed() {
		return cause + "; unless that was intended, the worn bearing may be dragging"
	}
	return cause
}
