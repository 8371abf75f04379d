package mcc172

import (
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"edged/acquire/board"
)

// Commands.
const (
	cmdScanStart  = 0x11
	cmdScanStatus = 0x12
	cmdScanData   = 0x13
	cmdScanStop   = 0x14
	cmdClockRead  = 0x15
	cmdClockWrite = 0x16
	cmdID         = 0x41
	cmdIEPERead   = 0x43
	cmdIEPEWrite  = 0x44
)

// A request is a start byte, the command, a length and data. A reply has a status
// before its length, and is preceded by zeros until it is ready. Numbers are
// little-endian, apart from samples. Nothing has a checksum.
const (
	startByte   = 0xDB
	replyHeader = 5
	// maxTransfer is the spidev driver's default limit.
	maxTransfer = 4096

	replyPoll    = 100 * time.Microsecond
	replyTimeout = 40 * time.Millisecond
)

var errSilent = errors.New("no board answers: check that it is seated, and that its address jumpers are off (address 0)")

// call sends a command and returns its reply's data, which is valid until the next.
func (d *Dev) call(command byte, replyBytes int, data ...byte) ([]byte, error) {
	d.request = append(append(d.request[:0], startByte, command, byte(len(data)), 0), data...)
	if err := board.Transfer(d.conn, d.request, d.reply[:len(d.request)]); err != nil {
		return nil, err
	}
	// Polls are counted, so that a stall of the host is not the board's timeout.
	d.reply[0] = 0
	for polls := 0; d.reply[0] == 0; polls++ {
		if polls > int(replyTimeout/replyPoll) {
			return nil, errSilent
		}
		d.board.SleepUntil(d.board.Now() + replyPoll)
		if err := board.Transfer(d.conn, nil, d.reply[:1]); err != nil {
			return nil, err
		}
	}
	// The maker's library clocks one byte more than the reply has, so we do too.
	if err := board.Transfer(d.conn, nil, d.reply[1:][:replyHeader+replyBytes]); err != nil {
		return nil, err
	}
	switch status := d.reply[2]; {
	case d.reply[0] != startByte || d.reply[1] != command || status == 0 && int(binary.LittleEndian.Uint16(d.reply[3:])) != replyBytes:
		return nil, fmt.Errorf("command 0x%02X got the garbled reply % X: check that the board is seated, or lower source.spi_hz", command, d.reply[:replyHeader])
	case status != 0:
		return nil, fmt.Errorf("command 0x%02X was refused with status %d: stop any other program that uses the board", command, status)
	}
	return d.reply[replyHeader:][:replyBytes], nil
}
