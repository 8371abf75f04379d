package emulator

import (
	"math"
	"time"
)

// Signal is the machine's vibration.
type Signal interface {
	// G returns the acceleration at a sensor, counted from 0.
	G(sensor int, at time.Duration) float64
}

// Tone is a sine at every sensor, as from a calibration shaker.
type Tone struct{ Hz, PeakG float64 }

// G implements Signal.
func (t Tone) G(_ int, at time.Duration) float64 {
	return t.PeakG * math.Sin(2*math.Pi*t.Hz*at.Seconds())
}
