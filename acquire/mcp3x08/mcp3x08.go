// Package mcp3x08 drives Microchip's MCP3208 and MCP3008, for the bench. They
// have no sample clock, filter, CRC or ID: the host times every conversion.
// Sections are those of their data sheets, DS21298E and DS21295D.
package mcp3x08

import (
	"errors"
	"fmt"
	"time"

	"periph.io/x/conn/v3/physic"
	"periph.io/x/conn/v3/spi"

	"edged/acquire"
	"edged/acquire/adc"
	"edged/acquire/board"
)

// DefaultSpeed holds for both chips down to 2.7 V. MaxSpeed is the MCP3008's at 5 V.
const (
	DefaultSpeed = physic.MegaHertz
	MaxSpeed     = 3600 * physic.KiloHertz
)

const (
	period = time.Second / adc.RateHz
	// A sample taken later than this would be a wrong one at 700 Hz, so it is missed.
	latest = period / 4
	// singleEnded is the start bit and the mode bit, ahead of the channel's three (§5).
	singleEnded = 0b11000
	// noiseCodes is about what rounding alone leaves.
	noiseCodes = 0.25
	// mostGarbled frames in a row mean that no chip is there.
	mostGarbled = 100
)

// Opts sets up a Dev.
type Opts struct {
	// Bits is 12 for the MCP3208 and 10 for the MCP3008.
	Bits       int
	ReferenceV float64
	Speed      physic.Frequency
}

// Dev is an adc.Converter.
type Dev struct {
	opts    Opts
	board   board.Board
	inputs  []int
	handles board.Handles
	conn    spi.Conn
	// The kernel gets these as bare addresses, so they must not be on a stack.
	out, in [3]byte
	// due is the next frame's deadline. Each follows from the last, so that late
	// wake-ups do not add up.
	due             time.Duration
	missed, garbled int
	frame           []float64
}

// New returns a driver that has not touched the chip yet.
func New(b board.Board, opts Opts) *Dev { return &Dev{opts: opts, board: b} }

func (d *Dev) name() string { return fmt.Sprintf("MCP3%d08", d.opts.Bits-10) }

// Spec implements adc.Converter.
func (d *Dev) Spec() adc.Spec {
	return adc.Spec{Name: "an " + d.name(), Inputs: 8, RateHz: adc.RateHz, MaxV: d.opts.ReferenceV,
		NoiseV: noiseCodes * d.voltsACode()}
}

func (d *Dev) voltsACode() float64 {
	return d.opts.ReferenceV / float64(int(1)<<d.opts.Bits)
}

// Start implements adc.Converter.
func (d *Dev) Start(inputs []int) (notice string, err error) {
	conn, err := d.board.Connect(d.opts.Speed, spi.Mode0)
	if err != nil {
		return "", err
	}
	if err := d.board.Realtime(); err != nil {
		notice = err.Error()
	}
	d.inputs, d.conn, d.handles = inputs, conn, board.Handles{conn}
	d.due, d.missed, d.garbled = d.board.Now()+period, 0, 0
	return notice, nil
}

// Stop implements adc.Converter.
func (d *Dev) Stop() { d.handles.Close() }

// Read implements adc.Converter. A block ends at a gap.
func (d *Dev) Read(b *acquire.Block, frames int) error {
	for b.Missed+b.Frames() < frames {
		d.board.SleepUntil(d.due)
		if late := d.board.Now() - d.due; late > latest {
			skipped := (late-latest)/period + 1
			d.due, d.missed = d.due+skipped*period, d.missed+int(skipped)
		}
		if d.missed > 0 {
			if b.Frames() > 0 {
				return nil
			}
			b.Missed, d.missed = b.Missed+d.missed, 0
			continue
		}
		if err := d.sample(b); err != nil {
			return fmt.Errorf("%s: %w", d.name(), err)
		}
		d.due += period
	}
	return nil
}

func (d *Dev) sample(b *acquire.Block) error {
	codes := 1 << d.opts.Bits
	d.frame = d.frame[:0]
	for _, input := range d.inputs {
		// This lines the result up to end with the third byte. One clock for
		// sampling and a zero bit come between it and the request (§6.1).
		request := (singleEnded | input) << (d.opts.Bits + 2)
		d.out = [3]byte{byte(request >> 16), byte(request >> 8), byte(request)}
		if err := board.Transfer(d.conn, d.out[:], d.in[:]); err != nil {
			return err
		}
		result := int(d.in[1])<<8 | int(d.in[2])
		if zeroBit := result & codes; zeroBit != 0 {
			return d.discard(b)
		}
		d.frame = append(d.frame, float64(result%codes)*d.voltsACode())
	}
	d.garbled = 0
	for c, volts := range d.frame {
		b.Samples[c] = append(b.Samples[c], volts)
	}
	return nil
}

func (d *Dev) discard(b *acquire.Block) error {
	b.Link.CRCErrors++
	d.missed++
	d.garbled++
	if d.garbled > mostGarbled {
		return errors.New("no chip answers (its zero bit reads 1): check its power and the SPI wires")
	}
	return nil
}
