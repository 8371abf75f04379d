package emulator

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"time"

	"periph.io/x/conn/v3/physic"
	"periph.io/x/conn/v3/spi"
)

// From the maker's specification.
const (
	mccClockHz    = 51200
	mccFIFO       = 49152
	mccCouplingHz = 0.78
	mccVoltsACode = 10.0 / (1 << 24)
)

// The firmware is closed, so these are guesses.
const (
	mccReplyDelay = 150 * time.Microsecond
	mccSyncTime   = 200 * time.Millisecond
	// mccNoiseDensity is in volts for each root of a hertz.
	mccNoiseDensity = 0.5e-6
	// mccChunk is odd, so that a host cannot count on reading whole frames.
	mccChunk = 1021
)

// Statuses of a reply.
const (
	mccOK = iota
	mccBadProtocol
	mccBadParameter
	mccBusy
	mccNotReady
)

// The errors of the emulated converters, which the EEPROM's record corrects.
var (
	mccSlopes  = [2]float64{1.021, 0.983}
	mccOffsets = [2]float64{1800, -2400}
)

// MCC172 emulates an MCC 172 at address 0, as its maker's library expects it to
// answer. It takes the signal to lie below its filter's edge, and has no trigger.
type MCC172 struct {
	BlankEEPROM bool
	// Preamble comes before each reply's start byte, and Surplus after its data. The library takes both.
	Preamble, Surplus []byte

	board     *Board
	reply     []byte
	repliesAt time.Duration

	iepe, clockSource, divisor byte
	syncedAt                   time.Duration

	scanned           byte
	running, overrun  bool
	nextSample        time.Duration
	fifo              []int32
	read, scanSamples int
}

func (*MCC172) accepts(speed physic.Frequency, mode spi.Mode) bool {
	return mode == spi.Mode1 && speed <= 18*physic.MegaHertz
}

func (c *MCC172) powerOn(b *Board) {
	*c = MCC172{BlankEEPROM: c.BlankEEPROM, Preamble: c.Preamble, Surplus: c.Surplus, board: b}
	c.power(0)
}

func (*MCC172) eeprom() []byte {
	return fmt.Appendf(nil,
		`{"serial":"00000000","calibration":{"date":"1970-01-01","slopes":[%g,%g],"offsets":[%g,%g]}}`,
		mccSlopes[0], mccSlopes[1], mccOffsets[0], mccOffsets[1])
}

func (c *MCC172) power(iepe byte) {
	c.iepe = iepe
	for i := range c.board.front.sensors {
		s := &c.board.front.sensors[i]
		c.board.front.volts(s.Channel-1, c.board.now, mccCouplingHz) // charged under the old supply until now
		s.unpowered = iepe>>(s.Channel-1)&1 == 0
	}
}

func (c *MCC172) transfer(mosi, miso []byte, end time.Duration) {
	for _, pin := range [...]string{"GPIO12", "GPIO13", "GPIO26"} {
		if !slices.Contains(c.board.low, pin) {
			return
		}
	}
	if c.board.now >= c.repliesAt {
		c.reply = c.reply[:copy(c.reply, c.reply[copy(miso, c.reply):])]
	}
	if len(mosi) < 4 || mosi[0] != 0xDB {
		return
	}
	c.sampleUntil(end)
	c.reply, c.repliesAt = append(c.reply[:0], 0xDB, mosi[1], mccBadProtocol, 0, 0), end+mccReplyDelay
	if data := mosi[4:]; len(data) == int(mosi[2])|int(mosi[3])<<8 {
		status := c.obey(mosi[1], data)
		c.reply = append(c.reply, c.Surplus...)
		length := len(c.reply) - 5
		c.reply[2], c.reply[3], c.reply[4] = status, byte(length), byte(length>>8)
	}
	c.reply = slices.Insert(c.reply, 0, c.Preamble...)
}

// obey carries out a command, and appends any data to the reply.
func (c *MCC172) obey(command byte, data []byte) (status byte) {
	synced := c.board.now >= c.syncedAt
	switch is := func(code byte, length int) bool { return command == code && len(data) == length }; {
	case is(0x41, 0):
		c.reply = append(c.reply, 0x45, 0x01, 0x01, 0x01)
	case is(0x43, 0):
		c.reply = append(c.reply, c.iepe)
	case is(0x15, 0):
		c.reply = append(c.reply, c.clockSource|flag(synced, 0x80), c.divisor)
	case is(0x12, 0):
		available, readable := len(c.fifo), c.readable()
		c.reply = append(c.reply, flag(c.running, 0x01)|flag(c.overrun, 0x02)|flag(c.scanned != 0, 0x04),
			byte(available), byte(available>>8), byte(readable), byte(readable>>8))
	case is(0x13, 2):
		return c.send(int(data[0]) | int(data[1])<<8)
	case is(0x14, 0):
		c.running = false
	case c.running && (is(0x44, 1) || is(0x16, 2) || is(0x11, 6)):
		return mccBusy
	case is(0x44, 1):
		c.power(data[0] & 3)
	case is(0x16, 2):
		c.clockSource, c.divisor, c.syncedAt = data[0]&3, data[1], c.board.now+mccSyncTime
		c.board.front.step = min(couplingStep, time.Duration(float64(time.Second)/c.rateHz()))
	case is(0x11, 6) && !synced:
		return mccNotReady
	case is(0x11, 6) && data[4] >= 1 && data[4] <= 3:
		frames := int(data[0]) | int(data[1])<<8 | int(data[2])<<16 | int(data[3])<<24
		c.scanned, c.scanSamples = data[4], frames*bits.OnesCount8(data[4])
		c.running, c.overrun, c.fifo, c.read, c.nextSample = true, false, c.fifo[:0], 0, c.board.now
	default:
		return mccBadParameter
	}
	return mccOK
}

func flag(set bool, bit byte) byte {
	if set {
		return bit
	}
	return 0
}

func (c *MCC172) readable() int { return min(len(c.fifo), mccChunk, mccFIFO-c.read%mccFIFO) }

func (c *MCC172) send(count int) (status byte) {
	if count > c.readable() {
		return mccBadParameter
	}
	for _, code := range c.fifo[:count] {
		c.reply = append(c.reply, byte(code>>16), byte(code>>8), byte(code))
	}
	c.fifo, c.read = c.fifo[:copy(c.fifo, c.fifo[count:])], c.read+count
	return mccOK
}

func (c *MCC172) rateHz() float64 { return mccClockHz / (float64(c.divisor) + 1) }

func (c *MCC172) sampleUntil(until time.Duration) {
	noiseV := mccNoiseDensity * math.Sqrt(c.rateHz()/2)
	for ; c.running && c.nextSample <= until; c.nextSample += c.board.clockPeriod(1/c.rateHz(), c.nextSample) {
		for input := range 2 {
			if c.scanned>>input&1 == 1 {
				volts := c.board.front.volts(input, c.nextSample, mccCouplingHz) + noiseV*c.board.rng.NormFloat64()
				c.fifo = append(c.fifo,
					quantise(volts/mccVoltsACode/mccSlopes[input]+mccOffsets[input], -1<<23, 1<<23-1))
			}
		}
		c.overrun = len(c.fifo) >= mccFIFO
		c.running = !c.overrun && c.read+len(c.fifo) != c.scanSamples
	}
}
