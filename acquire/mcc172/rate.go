package mcc172

import (
	"time"

	"periph.io/x/conn/v3/physic"

	"edged/acquire/adc"
)

const (
	// clockHz over a whole divisor is the board's rate. It is alias-free to 0.453 of that.
	clockHz = 51200
	// No divisor gives the default rate, so that is resampled from this one. It is alias-free
	// to 1450 Hz, which the resampler needs, and leaves the board's buffer 7.7 s deep.
	oversampledHz = clockHz / 16
	// busMultiple is how much faster than its samples the bus must be, to catch up after a stall.
	busMultiple = 3
)

// Rates lists the rates that can be had, in Hz. All but the default are the board's own.
// Its top rate is left out: the buffer would then ride out less than half a second.
var Rates = []int{adc.RateHz, clockHz / 10, clockHz / 8, clockHz / 5, clockHz / 4, clockHz / 2}

func boardRateHz(wantedHz int) int { return max(wantedHz, oversampledHz) }

// LeastSpeed returns the slowest bus that keeps up with one of Rates.
func LeastSpeed(rateHz int) physic.Frequency {
	return physic.Frequency(busMultiple*8*frameBytes*boardRateHz(rateHz)) * physic.Hertz
}

// clockSetting is the divisor, less one.
func (d *Dev) clockSetting() byte { return byte(clockHz/d.rateHz - 1) }

func (d *Dev) duration(frames int) time.Duration {
	return time.Duration(frames) * time.Second / time.Duration(d.rateHz)
}
