package mcc172

import (
	"bytes"
	"math"
	"testing"
	"time"

	"periph.io/x/conn/v3/spi"

	"edged/acquire"
	"edged/acquire/board"
)

// scripted is a board that sends these bytes whenever it is listened to, and then zeros.
type scripted struct {
	board.Board
	spi.Conn
	bytes []byte
}

func (*scripted) Now() time.Duration         { return 0 }
func (*scripted) SleepUntil(time.Duration)   {}
func (s *scripted) HATData() ([]byte, error) { return s.bytes, nil }

func (s *scripted) Tx(out, in []byte) error {
	clear(in)
	if out == nil {
		s.bytes = s.bytes[copy(in, s.bytes):]
	}
	return nil
}

func script(data []byte) *Dev {
	s := &scripted{bytes: data}
	return &Dev{board: s, conn: s, rateHz: oversampledHz, inputs: []int{0, 1}, calibration: uncalibrated}
}

// FuzzReply checks that the first frame is accepted if it answers the command in full, and only then.
func FuzzReply(f *testing.F) {
	f.Add([]byte{0, 0, 0xDB, cmdID, 0, 4, 0, 0x45, 0x01, 1, 0}, uint8(cmdID), uint8(4))
	f.Add([]byte{0xFF, 0, 0xDB, cmdID, 0, 6, 0, 0x45, 0x01, 1, 0, 7, 8}, uint8(cmdID), uint8(4))
	f.Add([]byte{0xDB, cmdScanStop, 2, 0, 0}, uint8(cmdScanStop), uint8(0))
	f.Fuzz(func(t *testing.T, data []byte, command, least uint8) {
		_, frame, started := bytes.Cut(data, []byte{0xDB})
		frame = append(bytes.Clone(frame), make([]byte, maxTransfer)...)
		length := int(frame[2]) | int(frame[3])<<8
		good := started && frame[0] == command && frame[1] == 0 && length >= int(least) && length <= mostData
		got, err := script(data).call(command, int(least))
		inTime := len(data) < int(replyTimeout/replyPoll)
		if inTime && (good != (err == nil) || good && !bytes.Equal(got, frame[4:][:length])) {
			t.Fatalf("got % X: %v", got, err)
		}
	})
}

// FuzzScan checks that no replies make uneven channels, too many frames or impossible volts.
func FuzzScan(f *testing.F) {
	f.Add([]byte{
		0xDB, cmdScanStatus, 0, 5, 0, scanRunning, 3, 0, 3, 0, 0,
		0xDB, cmdScanData, 0, 9, 0, 0x80, 0, 0, 0x7F, 0xFF, 0xFF, 1, 2, 3, 0,
	}, uint16(10))
	f.Add([]byte{0xDB, cmdScanStatus, 0, 5, 0, scanRunning, 0xFF, 0xFF, 0xFF, 0xFF, 0, 0xDB, cmdScanData, 0, 0xF9,
		0x0F}, uint16(5000))
	f.Fuzz(func(t *testing.T, data []byte, frames uint16) {
		d := script(data)
		var b acquire.Block
		for err := error(nil); err == nil; {
			b.Empty(channels, 0)
			err = d.Read(&b, int(frames))
			if len(b.Samples[0]) != len(b.Samples[1]) || b.Frames() > int(frames) || b.Missed < 0 ||
				len(d.unpaired) >= frameBytes {
				t.Fatalf("%d and %d of %d frames, %d missed", len(b.Samples[0]), len(b.Samples[1]), frames, b.Missed)
			}
			for _, volts := range append(b.Samples[0], b.Samples[1]...) {
				if math.Abs(volts) > fullScaleV {
					t.Fatalf("%g V", volts)
				}
			}
		}
	})
}

// FuzzCalibration checks that no EEPROM record takes a small signal out of range.
func FuzzCalibration(f *testing.F) {
	f.Add([]byte(`{"serial": "1", "calibration": {"slopes": [1.02, 0.98], "offsets": [-120.5, 3000]}}` + "\x00"))
	f.Add([]byte(`{"calibration": {"slopes": [1, 1], "offsets": [0, 1e9]}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		c, err := script(data).readCalibration()
		for input := range channels {
			zero, volt := c.volts(input, 0), c.volts(input, 1<<23/5)
			if err != nil && c != uncalibrated || !(math.Abs(zero) < 1 && math.Abs(volt-zero-1) < 0.51) {
				t.Fatalf("%+v reads 0 V and 1 V as %g and %g: %v", c, zero, volt, err)
			}
		}
	})
}
