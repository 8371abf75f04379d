package ads131m

import (
	"encoding/binary"
	"testing"

	"periph.io/x/conn/v3/spi"

	"edged/acquire"
	"edged/acquire/emulator"
)

// answering gives the same frame to every transfer.
type answering struct {
	spi.Conn
	frame []byte
}

func (a answering) Tx(_, in []byte) error {
	copy(in, a.frame)
	return nil
}

// ccitt is the CRC bit by bit, apart from the driver's table.
func ccitt(data []byte) uint16 {
	crc := uint16(0xFFFF)
	for _, b := range data {
		crc ^= uint16(b) << 8
		for range 8 {
			crc = crc<<1 ^ 0x1021*(crc>>15)
		}
	}
	return crc
}

// FuzzFrame checks that only an intact frame from a chip that is set up counts as valid.
func FuzzFrame(f *testing.F) {
	f.Add([]byte{0x01, 0x03, 0, 0, 0, 1, 0xFF, 0xFF, 0xFF, 0x9F, 0xFC}, false, false)
	f.Add([]byte{0x05, 0x0F, 0, 0x7F, 0xFF, 0xFF}, true, true)
	f.Add([]byte{0x11, 0x00}, true, true)
	f.Fuzz(func(t *testing.T, data []byte, fourChannels, mendCRC bool) {
		channels := 2
		if fourChannels {
			channels = 4
		}
		frame, checked := make([]byte, 3*(channels+2)), 3*(channels+1)
		copy(frame, data)
		if mendCRC {
			binary.BigEndian.PutUint16(frame[checked:], ccitt(frame[:checked]))
		}
		intact := binary.BigEndian.Uint16(frame[checked:]) == ccitt(frame[:checked])
		setUp := frame[0]&^0x40 == 0x01 && frame[1] < 0x10

		d, link := New(emulator.New(nil, emulator.Opts{}), Opts{Channels: channels}), acquire.Link{}
		d.conn = answering{frame: frame}
		ready, valid, err := d.poll(&link)
		if err != nil || valid != (intact && setUp) || ready != (valid && frame[1] != 0) ||
			d.suspect != (intact && !setUp) || !intact && link.CRCErrors != 1 {
			t.Fatalf("% X: ready %t, valid %t, suspect %t, %+v, %v", frame, ready, valid, d.suspect, link, err)
		}
	})
}
