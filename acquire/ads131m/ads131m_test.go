package ads131m

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"periph.io/x/conn/v3/conntest"
	"periph.io/x/conn/v3/physic"
	"periph.io/x/conn/v3/spi"
	"periph.io/x/conn/v3/spi/spitest"
	"pgregory.net/rapid"

	"edged/acquire"
	"edged/acquire/board"
	"edged/acquire/emulator"
	"edged/internal/testkit"
)

func TestFramesMatchTheDataSheet(t *testing.T) {
	port := &spitest.Playback{Playback: conntest.Playback{Ops: []conntest.IO{{
		W: []byte{0x61, 0x80, 0, 0x03, 0x12, 0, 0x0A, 0x39, 0, 0, 0, 0},
		R: []byte{0x01, 0x03, 0, 0, 0, 1, 0xFF, 0xFF, 0xFF, 0x9F, 0xFC, 0},
	}}}}
	d := New(emulator.New(nil, emulator.Opts{}), Opts{Channels: 2})
	d.conn, _ = port.Connect(DefaultSpeed, spi.Mode1, 8)
	clock := d.registers[1]
	if status, err := d.exchange(cmdWrite|clock.address<<addressShift, clock.value); status != 0x0103 || err != nil {
		t.Errorf("status %04X, %v", status, err)
	}
}

// ramp rises by a volt a second on the bias path, so each sample tells its own time.
type ramp struct{}

func (ramp) G(_ int, at time.Duration) float64 { return at.Seconds() }

func onRamp(chip *emulator.ADS131M0x, opts Opts, seed uint64, faults ...emulator.Fault) *Dev {
	sensors := []emulator.Sensor{{Channel: 1, MVPerG: 10_000, Gain: 1, BiasChannel: 2, BiasGain: 0.05}}
	opts.Speed = cmp.Or(opts.Speed, DefaultSpeed)
	return New(emulator.New(chip, emulator.Opts{Signal: ramp{}, Sensors: sensors, Faults: faults, Seed: seed}), opts)
}

func TestEverySampleLandsAtItsOwnTime(t *testing.T) {
	// A chip that is set up again starts at any phase, and its noise blurs the ramp
	// by 0.02 slots RMS. A sample in the wrong place is off by a whole slot.
	const restartSlots, noiseSlots = 0.5, 0.1
	rapid.Check(t, func(t *rapid.T) {
		model := rapid.Make[emulator.ADSModel]().Draw(t, "model")
		chip := &emulator.ADS131M0x{Channels: 4, DRDYPin: "GPIO25", ADSModel: model}
		microseconds := func(name string, most int) time.Duration {
			return time.Duration(rapid.IntRange(1, most).Draw(t, name)) * time.Microsecond
		}
		const begin = 20 * time.Millisecond
		clock := rapid.Float64Range(0.9998, 1.0002).Draw(t, "clock")
		speed := rapid.SampledFrom([]physic.Frequency{DefaultSpeed, physic.MegaHertz, MaxSpeed}).Draw(t, "speed")
		d := onRamp(chip, Opts{Channels: 4, DRDYPin: "GPIO25", Speed: speed}, rapid.Uint64().Draw(t, "seed"),
			emulator.Fault{Kind: emulator.Preempt, At: begin, Amount: 0.02},
			emulator.Fault{Kind: emulator.Corrupt, At: begin, Amount: 0.004},
			emulator.Fault{Kind: emulator.Stall, At: begin + microseconds("short at", 300_000),
				For: microseconds("short", 2000)},
			emulator.Fault{Kind: emulator.Stall, At: begin + microseconds("long at", 300_000),
				For: microseconds("long", 200_000)},
			emulator.Fault{Kind: emulator.Clock, Amount: clock})
		if _, err := d.Start([]int{1}); err != nil {
			t.Fatal(err)
		}
		var b acquire.Block
		position, first, sampled := 0, 0.0, 0
		for position < 1600 {
			b.Empty(1, 200)
			if err := d.Read(&b, 200); err != nil {
				t.Fatal(err)
			}
			position += b.Missed
			for _, volts := range b.Samples[0] {
				slot := volts / 0.5 / period.Seconds() * clock
				sampled++
				if sampled == 1 {
					first = slot - float64(position)
				}
				if math.Abs(slot-first-float64(position)) > restartSlots+noiseSlots {
					t.Fatalf("the sample of slot %.1f is at %d", slot-first, position)
				}
				position++
			}
		}
		if sampled < 900 {
			t.Fatalf("only %d sampled", sampled)
		}
	})
}

func TestANarrowPulseIsNoConversion(t *testing.T) {
	const runs, frames = 20, 2000
	// Late wake-ups fill the FIFO, and lose about 0.6% of the samples.
	late := emulator.Fault{Kind: emulator.Preempt, At: 20 * time.Millisecond, Amount: 0.0017}
	for _, speed := range []physic.Frequency{500 * physic.KiloHertz, DefaultSpeed, MaxSpeed} {
		for _, pulses := range []bool{false, true} {
			wrong, missed := 0, 0
			for seed := range uint64(runs) {
				chip := &emulator.ADS131M0x{Channels: 4, ADSModel: emulator.ADSModel{NarrowPulse: pulses}}
				d := onRamp(chip, Opts{Channels: 4, Speed: speed}, seed, late)
				slip, lost := worstSlip(t, d, frames)
				missed += lost
				if slip > 0.5 {
					wrong++
				}
			}
			fraction := float64(missed) / runs / frames
			t.Logf("at %s, pulses %t: %.2f%% missed, miscounted in %d of %d runs",
				speed, pulses, 100*fraction, wrong, runs)
			if wrong > 0 || fraction < 0.003 || fraction > 0.02 {
				t.Error("want 0.3 to 2% missed, and none miscounted")
			}
		}
	}
}

// worstSlip reads a ramp, and returns how many slots a sample lay from its own at most.
func worstSlip(t *testing.T, d *Dev, frames int) (slots float64, missed int) {
	_, err := d.Start([]int{1})
	testkit.Check(t, err)
	var b acquire.Block
	var offsets []float64
	for position := 0; position < frames; {
		b.Empty(1, 200)
		testkit.Check(t, d.Read(&b, 200))
		position += b.Missed
		missed += b.Missed
		for _, volts := range b.Samples[0] {
			offsets = append(offsets, volts/0.5/period.Seconds()-float64(position))
			position++
		}
	}
	return slices.Max(offsets) - slices.Min(offsets), missed
}

func TestStartNamesWhatIsWrong(t *testing.T) {
	for want, c := range map[string]struct {
		chip, driver int
		pin          string
	}{
		`the chip is an ADS131M04: set source.kind = "ads131m04"`: {4, 2, "GPIO25"},
		`the chip is an ADS131M02: set source.kind = "ads131m02"`: {2, 4, "GPIO25"},
		"no pulses come from DRDY on GPIO24":                      {4, 4, "GPIO24"},
	} {
		for _, model := range frameModels {
			chip := &emulator.ADS131M0x{Channels: c.chip, DRDYPin: "GPIO25", ADSModel: model}
			_, err := onRamp(chip, Opts{Channels: c.driver, DRDYPin: c.pin}, 1).Start([]int{0})
			testkit.WantError(t, err, want)
		}
	}
}

func TestChangedRegistersAreRestored(t *testing.T) {
	// MODE gets each other word length, and the other CRC.
	changes := []register{
		{regGain, 0x0077}, {regChannel + 8, 0x4000},
		{regMode, 0x1010}, {regMode, 0x1210}, {regMode, 0x1310}, {regMode, 0x1910},
	}
	forEachChip(t, func(t *testing.T, chip *emulator.ADS131M0x) {
		for _, r := range changes {
			d := onRamp(chip, Opts{Channels: chip.Channels}, 1)
			_, err := d.Start([]int{1})
			testkit.Check(t, err)
			corrupt := make([]byte, 3*(chip.Channels+2))
			copy(corrupt, []byte{0x60 | byte(r.address>>1), byte(r.address << 7), 0, byte(r.value >> 8), byte(r.value)})
			testkit.Check(t, d.conn.Tx(corrupt, nil))

			var b acquire.Block
			b.Empty(1, 10)
			if d.Read(&b, 10) != nil {
				d.Stop()
				_, err := d.Start([]int{1})
				testkit.Check(t, err)
				testkit.Check(t, d.Read(&b, 10))
			}
			if want := 0.5 + d.board.Now().Seconds()/2; math.Abs(b.Samples[0][0]-want) > 0.01 {
				t.Errorf("after %04X: %g V, want %g", r, b.Samples[0][0], want)
			}
		}
	})
}

var frameModels = []emulator.ADSModel{{CountsWords: false}, {CountsWords: true}}

// forEachChip runs a test on both chips, under both frame models.
func forEachChip(t *testing.T, test func(*testing.T, *emulator.ADS131M0x)) {
	for _, channels := range []int{2, 4} {
		for _, model := range frameModels {
			t.Run(fmt.Sprintf("M0%d, counts words %t", channels, model.CountsWords), func(t *testing.T) {
				test(t, &emulator.ADS131M0x{Channels: channels, ADSModel: model})
			})
		}
	}
}

// sizeLog is a board that counts its transfers by their length.
type sizeLog struct {
	board.Board
	board.Conn
	sizes map[int]int
}

func (l *sizeLog) Connect(speed physic.Frequency, mode spi.Mode) (_ board.Conn, err error) {
	l.Conn, err = l.Board.Connect(speed, mode)
	return l, err
}

func (l *sizeLog) Tx(out, in []byte) error {
	l.sizes[len(out)]++
	return l.Conn.Tx(out, in)
}

func TestEveryFrameIsExact(t *testing.T) {
	forEachChip(t, func(t *testing.T, chip *emulator.ADS131M0x) {
		reset := emulator.Fault{Kind: emulator.Reset, At: 20 * time.Millisecond}
		d := onRamp(chip, Opts{Channels: chip.Channels}, 1, reset)
		log := &sizeLog{Board: d.board, sizes: map[int]int{}}
		d.board = log
		_, err := d.Start([]int{1})
		testkit.Check(t, err)
		var link acquire.Link
		for b := new(acquire.Block); d.board.Now() < 2*reset.At; link.Add(b.Link) {
			b.Empty(1, 10)
			testkit.Check(t, d.Read(b, 10))
		}
		if exact := 3 * (chip.Channels + 2); len(log.sizes) != 1 || log.sizes[exact] == 0 || link.Resets != 1 {
			t.Errorf("transfers by length: %v; %d resets", log.sizes, link.Resets)
		}
	})
}
