package emulator

import (
	"math"
	"time"
)

const (
	biasV = 10
	// supplyV is where a current source goes with nothing to drive.
	supplyV = 24
	// boardCouplingHz is the corner of the front end in docs/guides/commission.md.
	boardCouplingHz = 0.15
	// couplingStep is how often a coupling capacitor is followed, unless the converter is faster.
	couplingStep = 500 * time.Microsecond
)

// Sensor is an IEPE accelerometer and its front end, which has no anti-alias filter.
type Sensor struct {
	// Channel is the converter's input, counted from 1.
	Channel      int
	MVPerG, Gain float64
	// BiasChannel is the input that gets its DC level times BiasGain, or 0.
	BiasChannel int
	BiasGain    float64
}

// Tacho is a tachometer's output on an input, behind the divider of docs/guides/commission.md.
type Tacho struct {
	// Channel is the converter's input, counted from 1.
	Channel int
	// Volts is its output at a moment.
	Volts func(at time.Duration) float64
}

const tachoGain = 0.2

type wiredSensor struct {
	Sensor
	// pulses is set if it is a tachometer, and no accelerometer.
	pulses func(at time.Duration) float64
	// capacitorV is the coupling capacitor's voltage at the time chargedAt.
	capacitorV float64
	chargedAt  time.Duration
	// unpowered is true while a converter that supplies the sensor does not.
	unpowered bool
}

type frontEnd struct {
	signal  Signal
	sensors []wiredSensor
	faults  faults
	// step must be short enough for the signal, which would otherwise alias into the capacitor.
	step time.Duration
}

// volts returns the voltage at an input, counted from 0, behind a coupling with
// the given corner. Time may go back by no more than a converter's filter is long.
func (f *frontEnd) volts(input int, at time.Duration, couplingHz float64) float64 {
	for i := range f.sensors {
		switch s := &f.sensors[i]; input + 1 {
		case s.Channel:
			if s.pulses != nil && couplingHz == boardCouplingHz {
				return f.cableV(i, at) // only a converter's own coupling is in a tachometer's way
			}
			// After a long pause, only the last few time constants matter.
			s.chargedAt = max(s.chargedAt, at-time.Minute)
			for ; s.chargedAt+f.step/2 < at; s.chargedAt += f.step {
				fraction := 2 * math.Pi * couplingHz * f.step.Seconds()
				s.capacitorV += fraction / (1 + fraction/2) * (f.cableV(i, s.chargedAt+f.step/2) - s.capacitorV)
			}
			return s.Gain * (f.cableV(i, at) - s.capacitorV)
		case s.BiasChannel:
			return s.BiasGain * f.cableV(i, at)
		}
	}
	return 0
}

func (f *frontEnd) cableV(sensor int, at time.Duration) float64 {
	s := &f.sensors[sensor]
	switch {
	case s.pulses != nil && s.unpowered:
		return tachoGain * s.pulses(max(at, 0))
	case s.pulses != nil:
		return supplyV // a current source swamps the divider
	case s.unpowered || f.faults.active(Short, at, s.Channel) != nil:
		return 0
	case f.faults.active(Unplug, at, s.Channel) != nil:
		return supplyV
	}
	g := f.signal.G(sensor, max(at, 0))
	if shake := f.faults.active(Shake, at, s.Channel); shake != nil {
		g *= shake.Amount
	}
	return min(max(biasV+g*s.MVPerG/1000, 0), supplyV)
}

// quantise returns the nearest of the codes from lowest to highest.
func quantise(codes float64, lowest, highest int32) int32 {
	return int32(min(max(math.Round(codes), float64(lowest)), float64(highest)))
}
