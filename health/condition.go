package health

import (
	"fmt"

	"gonum.org/v1/gonum/floats"

	"edged/dsp"
)

// Condition says whether a snapshot can be judged. Its value is the published code.
type Condition int

// The conditions. Only Running snapshots reach the baseline and the HI.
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
	// A machine at under a fifth of its usual level, and without its lines, has stopped.
	stoppedRatio = 5
	// A snapshot holds a start or a stop if one stretch is this much quieter than the rest.
	unsteadyRatio = 3
	// More such snapshots in a row are a machine that pauses in each of its cycles.
	mostUnsteady = 3
	// A drive at rest hums at up to ten times the stop threshold, nearly all of it
	// on the first multiples of the mains frequency.
	humRatio     = 10
	humShare     = 0.8
	humHarmonics = 6
)

// motion is what the gate makes of a snapshot.
type motion struct {
	condition Condition
	cause     string
	// turned is true if the snapshot adds to the age.
	turned bool
	// ratio is the speed against the first one learned, and 0 if it was not measured.
	ratio float64
}

// gate decides whether the snapshot can be judged. Spectra are normalised, so
// silence or another speed would otherwise look like a large change.
func (t *Tracker) gate(s Snapshot, faults []string, stoppedBelowG float64) motion {
	if fault := s.SamplingFault(); fault != "" {
		return motion{condition: SensorFault, cause: fault}
	}
	var loudest Channel
	usual, faulty := 0.0, false
	for i, c := range s.Channels {
		if faults[i] != "" {
			faulty = true
			continue
		}
		if usual = max(usual, t.usualRMS(i)); c.steady() > loudest.steady() {
			loudest = c
		}
	}
	level := loudest.steady()
	// Only a channel that is known to hear the machine can say that it has stopped.
	if level < stoppedBelowG && faulty && usual < stoppedBelowG {
		return motion{condition: SensorFault}
	}
	heard := hear(s, faults)
	if cause := t.whyStopped(s, heard, level, usual, stoppedBelowG); cause != "" {
		t.Unsteady = 0
		return motion{condition: Stopped, cause: cause}
	}
	if quietest := loudest.QuietestRMS; quietest >= min(max(stoppedBelowG, usual/stoppedRatio), loudest.SteadyRMS/unsteadyRatio) {
		t.Unsteady = 0
	} else if t.Unsteady++; t.Unsteady <= mostUnsteady {
		return motion{condition: OffSpeed, cause: fmt.Sprintf("the machine is starting or stopping: vibration ranged from %.2g to %.2g g RMS", quietest, level)}
	}
	return t.followSpeed(s, heard, faults)
}

func (t *Tracker) whyStopped(s Snapshot, heard hearing, level, usual, stoppedBelowG float64) string {
	switch {
	case level < stoppedBelowG:
		return fmt.Sprintf("vibration is %.2g g RMS, under the %g g of a turning machine", level, stoppedBelowG)
	case s.RPM != nil && s.RPM.High == 0:
		return fmt.Sprintf("the reported speed is 0 rpm, and vibration is %.2g g RMS", level)
	case s.RPM != nil:
	case level < usual/stoppedRatio && t.Drive.bestMatch(heard.lines, 1/widestRatio, widestRatio).share < leastMatch:
		return fmt.Sprintf("vibration is %.2g g RMS against the usual %.2g g, and the drive's lines are gone", level, usual)
	case usual == 0 && level < humRatio*stoppedBelowG && onlyHum(heard.psd, s.BinHz):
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
