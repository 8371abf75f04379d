package board

import (
	"io"

	"periph.io/x/conn/v3/gpio"
)

// Outputs are the GPIO lines that a host can drive. Their errors say what to do about them.
type Outputs interface {
	// Drive takes a line at a level, and shows no other on the way. periph's own
	// pins go low first, which would bounce a relay.
	Drive(pin string, level gpio.Level) (Output, error)
	// Probe finds out whether Drive would work, and changes no level.
	Probe(pin string) error
}

// Output is a line that is driven. Once it is closed, or its owner dies, its level is up to the
// kernel: Raspberry Pi OS keeps it, and a mainline kernel on the same board makes it an input.
type Output interface {
	io.Closer
	Out(gpio.Level) error
}
