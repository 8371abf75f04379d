package ads131m

import (
	"encoding/binary"
	"errors"

	"github.com/sigurn/crc16"

	"edged/acquire/board"
)

// A frame is a command or response, one word for each channel, and a CRC. Items
// of 16 bits lie in the first two bytes of their word. Surplus clocks may begin
// another frame, since the chip also works with CS tied low, so none is ever sent.
const (
	wordBytes = 3
	// The ADS131M02's frame, and the ADS131M04's.
	shortestFrame, longestFrame = 4 * wordBytes, 6 * wordBytes
)

// Commands.
const (
	cmdNull   = 0x0000
	cmdReset  = 0x0011
	cmdUnlock = 0x0655
	cmdRead   = 0xA000
	cmdWrite  = 0x6000
	// addressShift places a register's address in cmdRead and cmdWrite.
	addressShift = 7
	// resetDone answers cmdReset, with the channel count in its low bits.
	resetDone = 0xFF20
)

// Bits of STATUS, the response to cmdNull.
const (
	statusReady      = 0x000F
	statusInputError = 0x1000
	statusResynced   = 0x4000
	// statusUsual is the rest: 24-bit words, and no reset since MODE was written.
	statusUsual = 0x0100
)

var (
	crcTable = crc16.MakeTable(crc16.CRC16_CCITT_FALSE)
	errCRC   = errors.New("its frames fail their CRC: shorten the SPI wires, or lower source.spi_hz")
)

// transfer sends words in a frame of the given size, and returns the response to
// the frame before. The samples are left in d.in.
func (d *Dev) transfer(size int, words ...uint16) (uint16, error) {
	out := d.out[:size]
	clear(out)
	for i, word := range words {
		binary.BigEndian.PutUint16(out[i*wordBytes:], word)
	}
	sent := len(words) * wordBytes
	binary.BigEndian.PutUint16(out[sent:], crc16.Checksum(out[:sent], crcTable))
	if err := board.Transfer(d.conn, out, d.in[:size]); err != nil {
		return 0, err
	}
	d.transferredAt = d.board.Now()
	return binary.BigEndian.Uint16(d.in[:]), nil
}

func (d *Dev) frameBytes() int { return (d.opts.Channels + 2) * wordBytes }

// exchange is transfer for a whole frame, whose CRC it checks.
func (d *Dev) exchange(words ...uint16) (uint16, error) {
	checked := d.frameBytes() - wordBytes
	response, err := d.transfer(d.frameBytes(), words...)
	if err == nil && crc16.Checksum(d.in[:checked], crcTable) != binary.BigEndian.Uint16(d.in[checked:]) {
		err = errCRC
	}
	return response, err
}
