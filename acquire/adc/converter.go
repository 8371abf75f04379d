// Package adc makes an acquire.Source of any converter. It turns volts into g at
// one rate, checks the sensors and the rate, and restarts a converter that fails.
package adc

import (
	"time"

	"edged/acquire"
)

// RateHz is the rate that a converter's samples are brought to by default.
const RateHz = 2000

// Spec describes a converter.
type Spec struct {
	// Name fits into a sentence, as in "an ADS131M04".
	Name   string
	Inputs int
	// RateHz is at least that of the Source.
	RateHz int
	// RateHint says what to do about another rate.
	RateHint string
	// MinV and MaxV are where it clips.
	MinV, MaxV float64
	// NoiseV is its own RMS noise, or 0 if that is unknown.
	NoiseV float64
	// PowersSensors is true if it is its own front end.
	PowersSensors bool
	// CouplingHz is the corner of its own AC coupling, if it has one.
	CouplingHz float64
	// Response is its filter's gain at a fraction of the rate; nil if flat.
	Response func(fraction float64) float64
}

// Converter is a driver. It is used by one goroutine, and its errors say what to
// do about them. After one, it is stopped and started again.
type Converter interface {
	Spec() Spec
	// Start begins sampling the inputs, counted from 0. A notice is a warning.
	Start(inputs []int) (notice string, err error)
	// Read appends volts to the empty b, one slice for each of those inputs, and
	// sets its Missed, Link and Notice. It returns within about the time that the
	// frames take, perhaps with fewer or none.
	Read(b *acquire.Block, frames int) error
	// Stop releases the hardware, whether or not Start succeeded.
	Stop()
}

// Resumer is a Converter whose samples an earlier run may have read.
type Resumer interface {
	// Resume is told how many snapshots the store holds, before the first Start.
	// Reads then leave out those that came from the same samples.
	Resume(stored int64, snapshot time.Duration)
}

// Supplier is a Converter that powers a sensor on each input that it samples.
type Supplier interface {
	// LeaveUnpowered exempts an input, counted from 0. It is called before the first Start.
	LeaveUnpowered(input int)
}

// Int24 decodes a big-endian two's-complement sample of three bytes.
func Int24(b []byte) int32 { return int32(int8(b[0]))<<16 | int32(b[1])<<8 | int32(b[2]) }
