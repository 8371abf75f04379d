package mcc172

import (
	"cmp"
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
//
// The firmware is closed, so we accept what the maker's library does: any bytes before
// the start byte, and more data than was expected.
const (
	startByte   = 0xDB
	replyHeader = 5
	// maxTransfer is the spidev driver's default limit.
	maxTransfer = 4096
	// mostData leaves room for the one byte that the maker's library clocks after a reply.
	mostData = maxTransfer - replyHeader - 1

	replyPoll    = 100 * time.Microsecond
	replyTimeout = 40 * time.Millisecond
)

var errSilent = errors.New(
	"no board answers: check that it is seated, and that its address jumpers are off (address 0)")

func garbled(command byte, reply []byte) error {
	return fmt.Errorf("command 0x%02X got the garbled reply % X: "+
		"check that the board is seated, or lower source.spi_hz", command, reply)
}

// call sends a command and returns its reply's data, which is at least replyBytes long,
// and valid until the next.
func (d *Dev) call(command byte, replyBytes int, data ...byte) ([]byte, error) {
	d.request = append(append(d.request[:0], startByte, command, byte(len(data)), 0), data...)
	if err := board.Transfer(d.conn, d.request, d.reply[:len(d.request)]); err != nil {
		return nil, err
	}
	if err := d.awaitStart(command); err != nil {
		return nil, err
	}
	expected := d.reply[1:][:replyHeader+replyBytes]
	if err := board.Transfer(d.conn, nil, expected); err != nil {
		return nil, err
	}
	status, length := d.reply[2], int(binary.LittleEndian.Uint16(d.reply[3:]))
	if d.reply[1] != command || length > mostData || status == 0 && length < replyBytes {
		return nil, garbled(command, d.reply[:replyHeader])
	}
	if length > replyBytes {
		if err := board.Transfer(d.conn, nil, d.reply[1+len(expected):][:length-replyBytes]); err != nil {
			return nil, err
		}
	}
	if status != 0 {
		return nil, fmt.Errorf("command 0x%02X was refused with status %d: "+
			"stop any other program that uses the board", command, status)
	}
	return d.reply[replyHeader:][:length], nil
}

// awaitStart reads up to a reply's start byte. Polls are counted, so that a stall
// of the host is not the board's timeout.
func (d *Dev) awaitStart(command byte) error {
	var stray byte
	for range replyTimeout / replyPoll {
		d.board.SleepUntil(d.board.Now() + replyPoll)
		if err := board.Transfer(d.conn, nil, d.reply[:1]); err != nil {
			return err
		}
		if d.reply[0] == startByte {
			return nil
		}
		stray = cmp.Or(stray, d.reply[0])
	}
	if stray != 0 {
		return garbled(command, []byte{stray})
	}
	return errSilent
}

// fetch returns the next samples of the scan.
func (d *Dev) fetch(count int) ([]byte, error) {
	wanted := count * sampleBytes
	data, err := d.call(cmdScanData, wanted, byte(count), byte(count>>8))
	if err != nil {
		return nil, err
	}
	// Whole samples too many mean a corrupted count. Dropping them could swap the inputs.
	if surplus := len(data) - wanted; surplus > 0 && surplus%sampleBytes == 0 {
		return nil, garbled(cmdScanData, d.reply[:replyHeader])
	}
	return data[:wanted], nil
}
