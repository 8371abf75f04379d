package mcc172

import (
	"bytes"
	"math"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"

	"edged/acquire"
	"edged/acquire/adc"
	"edged/acquire/emulator"
	"edged/internal/testkit"
)

// peaks returns the notice, and each input's peak in volts after settling and a stall.
func peaks(t *testing.T, chip *emulator.MCC172) (string, [channels]float64) {
	board := emulator.New(chip, emulator.Opts{
		Signal:  emulator.Tone{Hz: 101, PeakG: 1},
		Sensors: []emulator.Sensor{{Channel: 1, MVPerG: 100, Gain: 1}, {Channel: 2, MVPerG: 500, Gain: 1}},
		Faults:  []emulator.Fault{{Kind: emulator.Stall, At: 4 * time.Second, For: 7 * time.Second}},
	})
	d := New(board, Opts{Speed: Speed, RateHz: adc.RateHz})
	notice, err := d.Start([]int{0, 1})
	testkit.Check(t, err)
	defer d.Stop()
	var b acquire.Block
	// Blocks this long are cut at an odd sample by the emulator.
	for frames := 0; frames < 12*d.rateHz || b.Frames() < 100; frames += b.Frames() {
		b.Empty(channels, 600)
		testkit.Check(t, d.Read(&b, 600))
		if b.Missed > 0 {
			t.Fatalf("%d frames missed", b.Missed)
		}
	}
	return notice, [channels]float64{floats.Max(b.Samples[0]), floats.Max(b.Samples[1])}
}

func TestInputsStayApartAndCalibratedThroughAStall(t *testing.T) {
	notice, got := peaks(t, new(emulator.MCC172))
	if notice != "" || math.Abs(got[0]/0.1-1) > 0.005 || math.Abs(got[1]/0.5-1) > 0.005 {
		t.Errorf("peaks %v; %s", got, notice)
	}
}

func TestEachRateRidesOutItsStallOnTheSlowestBus(t *testing.T) {
	// These are the figures of docs/reference/converters.md.
	stallsMS := map[int]time.Duration{2000: 7500, 5120: 4600, 6400: 3700, 10240: 2300, 12800: 1800, 25600: 900}
	for _, rateHz := range Rates {
		for _, extra := range []time.Duration{0, 300 * time.Millisecond} {
			length := stallsMS[rateHz]*time.Millisecond + extra
			stall := emulator.Fault{Kind: emulator.Stall, At: time.Second, For: length}
			board := emulator.New(new(emulator.MCC172), emulator.Opts{Faults: []emulator.Fault{stall}})
			d := New(board, Opts{Speed: LeastSpeed(rateHz), RateHz: rateHz})
			_, err := d.Start([]int{0, 1})
			testkit.Check(t, err)
			began, frames, missed := board.Now(), 0, 0
			for b := new(acquire.Block); board.Now() < 2*(stall.At+stall.For); {
				b.Empty(channels, d.rateHz/10)
				testkit.Check(t, d.Read(b, d.rateHz/10))
				frames += b.Missed + b.Frames()
				missed += b.Missed
			}
			behind := board.Now() - began - d.duration(frames)
			if (missed > 0) != (extra > 0) || behind.Abs() > 50*time.Millisecond {
				t.Errorf("at %d Hz, stalled for %s: %d frames missed, and %s behind", rateHz, length, missed, behind)
			}
		}
	}
}

func TestRepliesAreTakenAsTheMakersLibraryDoes(t *testing.T) {
	for name, chip := range map[string]*emulator.MCC172{
		"a byte before the start": {Preamble: []byte{0xFF}},
		"noise, then a pause":     {Preamble: []byte{0x80, 0x01, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}},
		"a byte longer":           {Surplus: []byte{0x55}},
		"both, and much longer":   {Preamble: []byte{0x7F}, Surplus: bytes.Repeat([]byte{0xDB}, 20)},
	} {
		t.Run(name, func(t *testing.T) {
			if _, got := peaks(t, chip); math.Abs(got[0]/0.1-1) > 0.005 || math.Abs(got[1]/0.5-1) > 0.005 {
				t.Errorf("peaks %v", got)
			}
		})
	}
}

func TestUnusableRepliesAreRefused(t *testing.T) {
	for name, c := range map[string]struct {
		reply []byte
		want  string
	}{
		"silence":                {nil, "no board answers"},
		"MISO stuck high":        {bytes.Repeat([]byte{0xFF}, 3*maxTransfer), "garbled"},
		"another command's":      {[]byte{0xDB, cmdID, 0, 3, 0, 1, 2, 3}, "garbled"},
		"too short":              {[]byte{0xDB, cmdScanData, 0, 2, 0, 1, 2}, "garbled"},
		"longer than any":        {[]byte{0xDB, cmdScanData, 0, 0xFE, 0xFF}, "garbled"},
		"a sample not asked for": {[]byte{0xDB, cmdScanData, 0, 6, 0, 1, 2, 3, 4, 5, 6}, "garbled"},
		"busy":                   {[]byte{0xDB, cmdScanData, 3, 0, 0}, "refused with status 3"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := script(c.reply).fetch(1)
			testkit.WantError(t, err, c.want)
		})
	}
}

func TestAMissingCalibrationIsOnlyAWarning(t *testing.T) {
	notice, got := peaks(t, &emulator.MCC172{BlankEEPROM: true})
	testkit.WantText(t, notice, "uncalibrated")
	if off := math.Abs(got[1]/0.5 - 1); off < 0.01 || off > 0.03 {
		t.Errorf("peaks %v", got)
	}
}
