package analysis

import (
	"cmp"
	"fmt"

	"edged/diagnosis"
	"edged/dsp"
	"edged/health"
	"edged/internal/recording"
	"edged/motion"
)

// With no stopped_below_g, the threshold is at most this share of the recording's RMS, so that a quiet one turns.
const stoppedShare = 0.2

var sourceKeys = map[motion.Source]string{motion.FromTachometer: "tachometer", motion.FromLines: "lines", "": "given"}

// Motion is how the bearing moved during a recording.
type Motion struct {
	// SpeedSource says where the Result's RPM is from: one of sourceKeys.
	SpeedSource    *string `json:"speed_source"`
	TurningSeconds float64 `json:"turning_seconds"`
	// FromSeconds and ToSeconds bound the stretch whose envelope was tested.
	FromSeconds float64 `json:"from_seconds"`
	ToSeconds   float64 `json:"to_seconds"`

	// byAngle is true if that stretch is a slew, and not the whole recording.
	rested, byAngle bool
	// source is "" for the given speed.
	source motion.Source
	// doubts has a sentence for each source of speed that was passed over.
	doubts []string
}

// follow finds the motion in the measured channels, and notes it.
func (r *Result) follow(signal *recording.Signal, m diagnosis.Mechanics, stoppedBelowG float64) *motion.Motion {
	opts := motion.Opts{Mechanics: m}
	var working []bool
	loudestG := 0.0
	for _, c := range r.working() {
		opts.Channels, working = append(opts.Channels, c.sensor), append(working, true)
		loudestG = max(loudestG, c.sensor.Level.RMS())
	}
	opts.StoppedBelowG = cmp.Or(stoppedBelowG, min(stoppedShare*loudestG, health.DefaultStoppedBelowG))
	if signal.Tacho != nil {
		opts.Tachometer = new(motion.Tachometer)
		feed(signal.Tacho, opts.Tachometer.Add)
	}
	moved := motion.NewFollower(opts).Take(working, nil)
	r.TurningSeconds, r.rested = dsp.FourDigits((1-moved.RestShare)*r.Seconds), moved.RestShare > 0
	r.doubts = doubts(moved, signal.Tacho != nil)
	return moved
}

// trustedSpeed returns that of the first source that has one, or the zero value.
func trustedSpeed(moved *motion.Motion) motion.Speed {
	for _, s := range moved.Speeds {
		if s.RPM > 0 {
			return s
		}
	}
	return motion.Speed{}
}

// doubts reports a tachometer that has no speed, or is contradicted.
func doubts(moved *motion.Motion, hasTacho bool) (all []string) {
	trusted := trustedSpeed(moved)
	measured := !moved.Brief && moved.RestShare < 1
	if hasTacho && measured && trusted.Source != motion.FromTachometer {
		all = append(all, "The tachometer gave no speed: check --tacho-channel and its pulses.")
	}
	for _, s := range moved.Speeds {
		if s.RPM > 0 && max(s.RPM/trusted.RPM, trusted.RPM/s.RPM) > health.DisputedRatio {
			all = append(all, fmt.Sprintf("The speed is %.4g rpm from %s, but %.4g from %s: "+
				"check --tacho-pulses-per-turn and --drive-hz.", trusted.RPM, trusted.Source, s.RPM, s.Source))
		}
	}
	return all
}
