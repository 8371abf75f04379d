package emulator

import "time"

// Kind is a kind of Fault.
type Kind string

// The kinds.
const (
	// Unplug opens a sensor's cable, and Short shorts it.
	Unplug Kind = "unplug"
	Short  Kind = "short"
	// Shake multiplies the vibration by Amount.
	Shake Kind = "shake"
	// Stall freezes the host.
	Stall Kind = "stall"
	// Preempt makes a fraction Amount of the host's wake-ups 1 to 2 ms late.
	Preempt Kind = "preempt"
	// Corrupt flips a bit in a fraction Amount of the SPI transfers.
	Corrupt Kind = "corrupt"
	// Reset returns the converter to its power-on state, and Dead cuts its power.
	Reset Kind = "reset"
	Dead  Kind = "dead"
	// Clock multiplies the converter's clock by Amount.
	Clock Kind = "clock"
)

// Fault is something that goes wrong, by the Board's clock.
type Fault struct {
	Kind Kind
	// For is 0 for a fault that never clears.
	At, For time.Duration
	// Channel picks one sensor, or with 0 all of them.
	Channel int
	Amount  float64
}

type faults []Fault

func (all faults) active(kind Kind, at time.Duration, channel int) *Fault {
	for i := range all {
		f := &all[i]
		if at >= f.At && (f.For == 0 || at < f.At+f.For) && f.Kind == kind && (f.Channel == 0 || f.Channel == channel) {
			return f
		}
	}
	return nil
}
