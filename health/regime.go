package health

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"edged/dsp"
	"edged/motion"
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
	// turned is true if the snapshot adds to the age, and routine if its condition is part of the machine's duty.
	turned, routine bool
	// dispute says how the sources of the speed disagree.
	dispute string
	// measured is true if the drive's speed is this snapshot's, and not an earlier one's.
	measured bool
	// doubtful is true if it is not, and the drive's lines have left the last one.
	doubtful bool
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
	if s.Motion.Brief {
		t.Drive.Lost = true
		const cause = "the machine turned too briefly to be measured"
		return regime{condition: OffSpeed, turned: true, routine: t.Habit.slews(), cause: cause}
	}
	heard := jointSpectrumOf(s, faults)
	if cause := t.whyStopped(s, heard, v, stoppedBelowG); cause != "" {
		t.Unsteady, t.Drive.Lost = 0, true
		return regime{condition: Stopped, cause: cause, routine: t.Habit.rest(s.Span)}
	}
	// Frames can miss a start or a stop, and a short snapshot has none.
	quietest := v.loudest.QuietestRMS
	atRest := min(max(stoppedBelowG, v.usualRMS/parameters.stoppedRatio), v.loudest.SteadyRMS/unsteadyRatio)
	t.Unsteady = streak(t.Unsteady, quietest < atRest)
	if t.Unsteady > 0 && t.Unsteady <= parameters.limitSnapshots {
		cause := fmt.Sprintf("the machine is starting or stopping: vibration ranged from %.2g to %.2g g RMS",
			quietest, level)
		t.Drive.Lost = true
		return regime{condition: OffSpeed, turned: s.Motion.Framed, routine: t.Habit.slews(), cause: cause}
	}
	return t.followSpeed(s, heard)
}

func (t *Tracker) whyStopped(s Snapshot, heard jointSpectrum, v vibration, stoppedBelowG float64) string {
	level, speeds := v.loudest.steady(), s.Motion.Speeds
	if level < stoppedBelowG {
		return fmt.Sprintf("vibration is %.2g g RMS, under the %g g of a turning machine", level, stoppedBelowG)
	}
	if slices.ContainsFunc(speeds, func(s motion.Speed) bool { return s.RPM > 0 && s.Source != motion.FromLines }) {
		return ""
	}
	learned, linesHeard := v.usualFloor > 0, len(speeds) > 0 && speeds[len(speeds)-1].Source == motion.FromLines
	// Another machine can be as loud as this one, but it does not bring both this floor and these lines.
	own := func() bool {
		return v.floor > v.usualFloor/2 && (linesHeard || learned && t.Drive.audible(heard, true))
	}
	linesGone := func() bool { return !t.Drive.audible(heard, false) }
	broadbandG := v.floor * math.Sqrt(s.BinHz*float64(len(v.loudest.PSD)))
	switch {
	case len(speeds) > 0 && speeds[0].RPM == 0 && !own():
		return fmt.Sprintf("the reported speed is 0 rpm, and vibration is %.2g g RMS", level)
	case level < v.usualRMS/parameters.stoppedRatio && linesGone():
		return fmt.Sprintf("vibration is %.2g g RMS against the usual %.2g g, and the drive's lines are gone",
			level, v.usualRMS)
	case s.Motion.RestShare == 1,
		v.floor < v.usualFloor/parameters.stoppedRatio && linesGone(),
		!learned && s.LinesKnown && !linesHeard && broadbandG < stoppedBelowG/motion.RollingRatio:
		return fmt.Sprintf("the %.2g g RMS of vibration is only tones from elsewhere: "+
			"the rolling noise and the drive's lines are gone", level)
	case !learned && level < humRatio*stoppedBelowG && onlyHum(heard.psd, s.BinHz):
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
