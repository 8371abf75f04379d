package emulator

import (
	"time"

	"periph.io/x/conn/v3/physic"
	"periph.io/x/conn/v3/spi"
)

// Register addresses and bits, from SBAS890B section 8.6.
const (
	adsID, adsStatus, adsMode, adsClock, adsGain, adsCfg = 0x00, 0x01, 0x02, 0x03, 0x04, 0x06
	adsFirstChannel, adsChannelRegisters                 = 0x09, 5

	adsLockedBit, adsCRCErrorBit = 1 << 15, 1 << 12 // STATUS
	adsInputCRCBit, adsANSIBit   = 1 << 12, 1 << 11 // MODE
	// adsSharedBits are in both: the CRC's type, RESET and the word length.
	adsSharedBits = 0x0F00
)

// ADSModel picks among the behaviours that the data sheet allows.
type ADSModel struct {
	// DropNewest picks what a full FIFO loses.
	DropNewest bool
	// CountsWords starts a new frame after the last word of one, as the chip must with
	// CS tied low. Otherwise only CS does, and further clocks are ignored.
	CountsWords bool
	// NarrowPulse makes DRDY rise and fall again once the first of two samples is read (§8.5.1.9.1).
	NarrowPulse bool
}

// StrictADS is the model that asks the most of a driver.
var StrictADS = ADSModel{CountsWords: true, NarrowPulse: true}

// ADS131M0x emulates an ADS131M02 or ADS131M04 with an 8.192 MHz clock. Global
// chop, the DC blocker, the test inputs and the register map's CRC are left out.
type ADS131M0x struct {
	Channels int
	DRDYPin  string
	ADSModel

	board     *Board
	registers [64]uint16
	// responses opens the next frame: nothing for STATUS, or more than one word
	// in place of the samples.
	responses                 []uint16
	locked, standby, crcError bool
	frame                     []byte

	fifo                     [2][4]int32
	queued                   int
	output                   [4]int32
	nextConversion, lastEdge time.Duration
	// unread counts the conversions since a frame was read, and unsettled those
	// until the filter has filled.
	unread, unsettled int
}

func (*ADS131M0x) accepts(speed physic.Frequency, mode spi.Mode) bool {
	return mode == spi.Mode1 && speed <= 25*physic.MegaHertz
}

func (c *ADS131M0x) powerOn(b *Board) {
	*c = ADS131M0x{Channels: c.Channels, DRDYPin: c.DRDYPin, ADSModel: c.ADSModel, board: b, lastEdge: c.lastEdge}
	channels := uint16(c.Channels)
	c.registers[adsID] = 0x2003 | channels<<8
	c.registers[adsMode] = 0x0510
	c.registers[adsClock] = (1<<channels-1)<<8 | 0x000E
	c.registers[adsCfg] = 0x0600
	for channel := range c.Channels {
		c.registers[adsFirstChannel+adsChannelRegisters*channel+3] = 0x8000
	}
	c.responses = []uint16{0xFF20 | channels}
	c.restartFilter(b.now)
}

func (c *ADS131M0x) transfer(mosi, miso []byte, end time.Duration) {
	for start := c.board.now; len(mosi) > 0; {
		size := len(mosi)
		if c.CountsWords {
			size = min(size, c.frameBytes(mosi))
		}
		frameEnd := start + (end-start)*time.Duration(size)/time.Duration(len(mosi))
		c.exchange(mosi[:size], miso[:size], start, frameEnd)
		mosi, miso, start = mosi[size:], miso[size:], frameEnd
	}
}

// frameBytes returns the length of the frame that opens with mosi. Only reading or
// writing several registers extends it.
func (c *ADS131M0x) frameBytes(mosi []byte) int {
	words := max(2+c.Channels, len(c.responses)+1)
	if len(mosi) > 1 && mosi[0]>>5 == 0b011 {
		written := int(mosi[1]&0x7F) + 1
		words = max(words, 2+written)
	}
	return words * c.wordBytes()
}

// exchange is one frame.
func (c *ADS131M0x) exchange(mosi, miso []byte, start, end time.Duration) {
	c.convertUntil(start)
	word, whole := c.wordBytes(), c.buildFrame()
	copy(miso, c.frame)
	// A short frame leaves its samples to be sent again.
	if dataBytes := (1 + c.Channels) * word; whole && c.queued > 0 && len(miso) >= dataBytes {
		c.fifo[0], c.queued, c.unread = c.fifo[1], c.queued-1, 0
		if c.NarrowPulse && c.queued > 0 {
			c.lastEdge = start + (end-start)*time.Duration(dataBytes)/time.Duration(len(miso))
		}
	}
	edge := c.lastEdge
	c.convertUntil(end)
	c.lastEdge = edge // a conversion that ends during a read gets none

	c.responses = c.responses[:0]
	if len(mosi) >= word {
		c.obey(mosi, word, end)
	}
}

func (c *ADS131M0x) wordBytes() int { return [...]int{2, 3, 4, 4}[c.registers[adsMode]>>8&3] }

// buildFrame writes the chip's side of a frame, and reports whether it has samples.
func (c *ADS131M0x) buildFrame() (samples bool) {
	c.frame = c.frame[:0]
	put := func(leftAligned uint32) {
		for i := range c.wordBytes() {
			c.frame = append(c.frame, byte(leftAligned>>(24-8*i)))
		}
	}
	if len(c.responses) == 0 {
		put(uint32(c.status()) << 16)
		c.crcError = false
	}
	for _, response := range c.responses {
		put(uint32(response) << 16)
	}
	samples = len(c.responses) <= 1
	if samples {
		if c.queued > 0 {
			c.output = c.fifo[0]
		}
		for _, code := range c.output[:c.Channels] {
			if signExtended := c.registers[adsMode]>>8&3 == 3; !signExtended {
				code <<= 8
			}
			put(uint32(code))
		}
	}
	put(uint32(c.crc(c.frame)) << 16)
	return samples
}

func (c *ADS131M0x) status() uint16 {
	status := c.registers[adsMode] & adsSharedBits
	if c.locked {
		status |= adsLockedBit
	}
	if c.crcError {
		status |= adsCRCErrorBit
	}
	if c.queued > 0 {
		status |= c.registers[adsClock] >> 8 & 0xF
	}
	return status
}

func (c *ADS131M0x) crc(data []byte) uint16 {
	polynomial, crc := uint16(0x1021), uint16(0xFFFF)
	if c.registers[adsMode]&adsANSIBit != 0 {
		polynomial = 0x8005
	}
	for _, b := range data {
		crc ^= uint16(b) << 8
		for range 8 {
			crc = crc<<1 ^ polynomial*(crc>>15)
		}
	}
	return crc
}

// obey carries out the command that opens the host's side of a frame.
func (c *ADS131M0x) obey(mosi []byte, word int, end time.Duration) {
	item := func(i int) uint16 {
		if (i+1)*word > len(mosi) {
			return 0
		}
		return uint16(mosi[i*word])<<8 | uint16(mosi[i*word+1])
	}
	command, sent := item(0), 1
	address, count := int(command>>7&0x3F), int(command&0x7F)+1
	read, write := command>>13 == 0b101, command>>13 == 0b011
	if write {
		count = min(count, len(mosi)/word-1)
		sent += count
	}
	corrupt := c.registers[adsMode]&adsInputCRCBit != 0 && item(sent) != c.crc(mosi[:sent*word])
	if write && !c.locked { // even if it is corrupt
		for i := range count {
			c.write(address+i, item(1+i), end)
		}
	}
	switch {
	case corrupt:
		c.crcError = true
	case read:
		if count > 1 {
			c.responses = append(c.responses, 0xE000|command&0x1FFF)
		}
		for i := range count {
			c.registers[adsStatus] = c.status()
			c.responses = append(c.responses, c.registers[(address+i)%len(c.registers)])
		}
	case c.locked && command != 0x0655:
	case write:
		c.responses = append(c.responses, 0x4000|uint16(address<<7|max(count-1, 0)))
	case command == 0x0011 && len(mosi) >= (2+c.Channels)*word:
		c.powerOn(c.board)
	case command == 0x0555 || command == 0x0655:
		c.locked, c.responses = command == 0x0555, append(c.responses, command)
	case command == 0x0022 || command == 0x0033:
		c.standby, c.responses = command == 0x0022, append(c.responses, command)
	case command == 0x0011:
		c.responses = append(c.responses, command)
	}
}

func (c *ADS131M0x) write(address int, value uint16, at time.Duration) {
	if address < adsMode || address >= adsFirstChannel+adsChannelRegisters*c.Channels {
		return
	}
	c.registers[address] = value
	if address == adsClock {
		c.restartFilter(at)
	}
}
