package emulator

import (
	"encoding/hex"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"periph.io/x/conn/v3/physic"
	"periph.io/x/conn/v3/spi"

	"edged/internal/testkit"
)

// These tests hold the emulators to their documents, with no driver in between.

// bench talks to a chip in hexadecimal.
type bench struct {
	*Board
	t    *testing.T
	conn spi.Conn
}

func newBench(t *testing.T, chip Chip, mode spi.Mode, signal Signal) bench {
	b := New(chip,
		Opts{Signal: signal, Sensors: []Sensor{{Channel: 1, MVPerG: 1000, Gain: 1, BiasChannel: 2, BiasGain: 0.1}}})
	b.now = 30 * time.Second // the coupling has settled
	conn, err := b.Connect(2*physic.MegaHertz, mode)
	testkit.Check(t, err)
	return bench{b, t, conn}
}

func (b bench) send(text string, size int) []byte {
	out, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	testkit.Check(b.t, err)
	out, in := append(out, make([]byte, size-len(out))...), make([]byte, size)
	testkit.Check(b.t, b.conn.Tx(out, in))
	return in
}

func (b bench) want(text string, size int, answer string) {
	b.t.Helper()
	if got := fmt.Sprintf("%X", b.send(text, size)); !strings.HasPrefix(got, strings.ReplaceAll(answer, " ", "")) {
		b.t.Errorf("%s got %s, want %s", text, got, answer)
	}
}

func (b bench) wait(d time.Duration) { b.advance(b.now + d) }

func TestADSChecksumVectors(t *testing.T) {
	for text, want := range map[string]uint16{
		hex.EncodeToString([]byte("123456789")): 0x29B1, "000000": 0xCC9C, "6180000F1200": 0x7F58,
		"010F007FFFFF800000000001FFFFFF": 0x2364,
	} {
		data, _ := hex.DecodeString(text)
		if got := new(ADS131M0x).crc(data); got != want {
			t.Errorf("%s: %04X, want %04X", text, got, want)
		}
	}
}

func TestADSCommands(t *testing.T) {
	b := newBench(t, &ADS131M0x{Channels: 2}, spi.Mode1, Tone{})
	b.want("A00000", 12, "FF2200")               // power-on's answer; read ID
	b.want("001100", 6, "2203")                  // a reset in too short a frame
	b.want("A10100", 12, "0011")                 // read MODE and CLOCK
	b.want("610000 111000", 12, "E10100 051000") // input CRC on
	b.want("001100", 12, "4100")                 // a reset with a bad CRC
	b.want("618000 031200 0000", 12, "11")       // a write with a bad CRC
	b.want("000000 CC9C", 12, "11")
	b.want("000000 CC9C", 12, "01")
	if clock := b.chip.(*ADS131M0x).registers[adsClock]; clock != 0x0312 {
		t.Errorf("CLOCK is %04X: a write holds even with a bad CRC", clock)
	}
	b.want("001100 FCDE", 12, "01")
	b.want("055500", 12, "FF22")
	b.want("001100", 12, "0555")
	b.want("065500", 12, "85") // locked, so it did not reset
	b.want("000000", 12, "0655")
}

func TestADSFrameModels(t *testing.T) {
	// Counting words, the surplus is a frame of its own, which takes the reset's answer.
	for countsWords, answer := range map[bool]string{false: "FF22", true: "0500"} {
		b := newBench(t, &ADS131M0x{Channels: 2, ADSModel: ADSModel{CountsWords: countsWords}}, spi.Mode1, Tone{})
		b.send("001100", 24)
		b.want("001100", 12, answer)
		b.want("", 12, "FF22")
	}
}

func TestADSFIFOHoldsTwoSamples(t *testing.T) {
	b := newBench(t, &ADS131M0x{Channels: 2}, spi.Mode1, Tone{})
	b.send("618000 031E00", 12) // 4 ms a sample
	b.send("", 12)
	b.wait(41 * time.Millisecond)
	// 10 V of bias times 0.1 is 1/1.2 of full scale.
	if frame := fmt.Sprintf("%X", b.send("", 12)); frame[:4] != "0503" || frame[12:15] != "6AA" {
		t.Errorf("frame %s", frame)
	}
	b.want("", 12, "0503")
	b.want("", 12, "0500")
}

func TestADSPulsesBetweenTwoQueuedSamples(t *testing.T) {
	for _, pulses := range []bool{false, true} {
		b := newBench(t, &ADS131M0x{Channels: 2, ADSModel: ADSModel{NarrowPulse: pulses}}, spi.Mode1, Tone{})
		drdy, err := b.FallingEdges("")
		testkit.Check(t, err)
		b.send("618000 031E00", 12) // 4 ms a sample
		b.wait(41 * time.Millisecond)
		var edges [3]bool // from the conversions, and from each read
		for i := range edges {
			_, edges[i], _ = drdy.Newest(b.now + 100*time.Microsecond)
			b.send("", 12)
		}
		if edges != [3]bool{true, pulses, false} {
			t.Errorf("with NarrowPulse %t: %v", pulses, edges)
		}
	}
}

func TestADSFilterResponse(t *testing.T) {
	for hz, wantDB := range map[float64]float64{100: -0.05, 400: -0.87, 800: -3.58, 1200: -8.59, 1500: -14.7} {
		chip := &ADS131M0x{Channels: 2}
		b := newBench(t, chip, spi.Mode1, Tone{Hz: hz, PeakG: 1})
		b.send("618000 031200", 12)
		chip.unsettled = 0
		power := 0.0
		for range 2000 {
			power += math.Pow(float64(chip.convert(0))*1.2/0x800000, 2) / 1000
			chip.nextConversion += 500 * time.Microsecond
		}
		if got := 10 * math.Log10(power); math.Abs(got-wantDB) > 0.05 {
			t.Errorf("%g Hz: %.2f dB, want %g", hz, got, wantDB)
		}
	}
}

func TestMCPFollowsTheStartBit(t *testing.T) {
	// Input 1 has 1 V, a quarter of the reference: 0x400, give or take the noise.
	b := newBench(t, &MCP3x08{Bits: 12, ReferenceV: 3.999}, spi.Mode0, Tone{})
	late, early := b.send("06 40", 3), b.send("64", 4)
	if late[0] != 0xFF || late[1] != 0xE4 || late[2] > 1 || early[0] != 0xFE || early[1] != 0x40 ||
		early[2]&0xE0 != 0 || early[3] != 0x04 {
		t.Errorf("the data sheet's alignment gives % X, and Linux's % X", late, early)
	}
	newBench(t, &MCP3x08{Bits: 10, ReferenceV: 4}, spi.Mode0, Tone{}).want("01 F0", 3, "FF F8")
	newBench(t, &MCP3x08{Bits: 10, ReferenceV: 4}, spi.Mode1, Tone{}).want("01 F0", 3, "00 00 00")
}

func TestMCCAnswersOnlyWhenAddressedAndReady(t *testing.T) {
	b := newBench(t, new(MCC172), spi.Mode1, Tone{})
	call := func(request string, answer string) {
		t.Helper()
		b.want(request, len(strings.ReplaceAll(request, " ", ""))/2, "00")
		b.want("", 1, "00")
		b.wait(time.Millisecond)
		b.want("", 12, answer)
	}
	call("DB 41 0000", "0000")
	for _, pin := range []string{"GPIO12", "GPIO13", "GPIO26"} {
		_, err := b.DriveLow(pin)
		testkit.Check(t, err)
	}
	call("DB 41 0000", "DB 41 00 0400 4501")
	call("DB 16 0200 00 04", "DB 16 00 0000")
	call("DB 11 0600 00000000 03 00", "DB 11 04")
	b.wait(time.Second)
	call("DB 15 0000", "DB 15 00 0200 80 04")
	call("DB 11 0600 00000000 03 00", "DB 11 00")
	call("DB 44 0100 03", "DB 44 03")
	b.wait(2300 * time.Millisecond)
	call("DB 12 0000", "DB 12 00 0500 05")
	b.wait(200 * time.Millisecond) // the FIFO lasts 2.4 s at this rate
	call("DB 12 0000", "DB 12 00 0500 06 00C0")
}
