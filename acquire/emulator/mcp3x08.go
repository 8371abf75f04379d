package emulator

import (
	"time"

	"periph.io/x/conn/v3/physic"
	"periph.io/x/conn/v3/spi"
)

// mcpNoiseCodes is the RMS noise of the chip and its supply: a guess.
const mcpNoiseCodes = 0.3

// MCP3x08 emulates an MCP3208 or MCP3008 bit by bit, as in section 5 of their
// data sheets. Its front end centres the vibration on half the reference.
type MCP3x08 struct {
	// Bits is 12 or 10.
	Bits       int
	ReferenceV float64

	board *Board
}

func (c *MCP3x08) accepts(speed physic.Frequency, mode spi.Mode) bool {
	fastest := 2 * physic.MegaHertz
	if c.Bits == 10 {
		fastest = 3600 * physic.KiloHertz
	}
	return (mode == spi.Mode0 || mode == spi.Mode3) && speed <= fastest
}

func (c *MCP3x08) powerOn(b *Board) { c.board = b }

func (c *MCP3x08) transfer(mosi, miso []byte, _ time.Duration) {
	// Counted from the start bit: the mode, three bits of channel, a clock that
	// samples, and the zero that comes before the result.
	const lastRequestBit, zeroBit = 4, 6
	sinceStart, request, code := -1, 0, 0
	for bit := range 8 * len(mosi) {
		in := int(mosi[bit/8] >> (7 - bit%8) & 1)
		if sinceStart >= 0 || in == 1 {
			sinceStart++
		}
		out := 1 // the output floats
		switch sent := sinceStart - zeroBit; {
		case sinceStart <= lastRequestBit:
			request = request<<1 | in
		case sent < 0:
			code = c.convert(request&0b1000 != 0, request&0b111)
		case sent <= c.Bits:
			out = code >> (c.Bits - sent) & 1
		default: // again from the low end, and then zeros
			out = code >> (sent - c.Bits) & 1
		}
		miso[bit/8] |= byte(out << (7 - bit%8))
	}
}

func (c *MCP3x08) convert(singleEnded bool, input int) int {
	volts := c.volts(input)
	if !singleEnded {
		volts -= c.volts(input ^ 1)
	}
	codes := int32(1) << c.Bits
	return int(quantise(volts/c.ReferenceV*float64(codes)+mcpNoiseCodes*c.board.rng.NormFloat64(), 0, codes-1))
}

func (c *MCP3x08) volts(input int) float64 {
	volts := c.board.front.volts(input, c.board.now, boardCouplingHz)
	for _, s := range c.board.front.sensors {
		if s.Channel == input+1 && s.pulses == nil {
			volts += c.ReferenceV / 2
		}
	}
	return volts
}
