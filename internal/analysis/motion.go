package analysis

import (
	"cmp"
	"fmt"
	"math"

	"edged/diagnosis"
	"edged/dsp"
	"edged/health"
	"edged/internal/recording"
	"edged/motion"
)

const (
	// With no stopped_below_g, the threshold is at most this share of the recording's RMS, so that a quiet one turns.
	stoppedShare = 0.5
	// Two sources' speeds that differ by more than this share are reported.
	speedTolerance = 0.05
	givenSpeed     = "given"
)

var sourceKeys = map[motion.Source]string{motion.FromTachometer: "tachometer", motion.FromLines: "lines"}

// Motion is how the bearing moved during a recording.
type Motion struct {
	// SpeedSource says where the Result's RPM is from: one of sourceKeys, or givenSpeed.
	SpeedSource    *string `json:"speed_source"`
	TurningSeconds float64 `json:"turning_seconds"`
	// FromSeconds and ToSeconds bound the stretch whose envelope was tested.
	FromSeconds float64 `json:"from_seconds"`
	ToSeconds   float64 `json:"to_seconds"`

	// tracked is true if that stretch was resampled by angle.
	rested, tracked bool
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
	r.weighSpeeds(moved.Speeds, signal.Tacho != nil)
	return moved
}

// weighSpeeds takes the first source that has a speed, and doubts a tachometer that has none or is contradicted.
func (r *Result) weighSpeeds(speeds []motion.Speed, hasTacho bool) {
	var trusted motion.Speed
	for _, s := range speeds {
		if trusted.RPM == 0 && s.RPM > 0 {
			trusted, r.SpeedSource = s, new(sourceKeys[s.Source])
		} else if s.RPM > 0 && math.Abs(s.RPM/trusted.RPM-1) > speedTolerance {
			r.doubts = append(r.doubts, fmt.Sprintf("The speed is %.4g rpm from %s, but %.4g from %s: "+
				"check --tacho-pulses-per-turn and --drive-hz.", trusted.RPM, trusted.Source, s.RPM, s.Source))
		}
	}
	if hasTacho && trusted.Source != motion.FromTachometer {
		r.doubts = append(r.doubts, "The tachometer gave no speed: check --tacho-channel and its pulses.")
	}
}
