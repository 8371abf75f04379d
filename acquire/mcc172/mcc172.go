// Package mcc172 drives Measurement Computing's MCC 172, a HAT that powers two
// IEPE sensors and buffers their samples. The protocol is the one that its maker's
// daqhats library speaks, in lib/mcc172.c.
package mcc172

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"time"

	"periph.io/x/conn/v3/physic"
	"periph.io/x/conn/v3/spi"

	"edged/acquire"
	"edged/acquire/adc"
	"edged/acquire/board"
)

// Speed is what the maker's library uses, and the most that the board takes.
const Speed = 18 * physic.MegaHertz

const (
	productID   = 0x0145
	channels    = 2
	sampleBytes = 3
	frameBytes  = channels * sampleBytes
	fullScaleV  = 5.0
	// mostSamples fit in one reply, with room to spare for a longer one.
	mostSamples = 1280

	localClock  = 0
	clockSynced = 0x80
	syncPoll    = 10 * time.Millisecond
	syncTimeout = 3 * time.Second

	scanRunning = 0x01
	scanOverrun = 0x02
)

// addressPins select one board of a stack. All low is address 0.
var addressPins = []string{"GPIO12", "GPIO13", "GPIO26"}

// Opts sets up a Dev.
type Opts struct {
	// Speed is from LeastSpeed to the package's Speed.
	Speed physic.Frequency
	// RateHz is the rate that is wanted in the end, one of Rates.
	RateHz int
}

// Dev is an adc.Converter.
type Dev struct {
	board board.Board
	opts  Opts
	// rateHz is the board's own.
	rateHz      int
	inputs      []int
	handles     board.Handles
	conn        spi.Conn
	calibration calibration
	// powered and unpowered have a bit for each input.
	powered, unpowered byte
	scanning           bool
	// The kernel gets these as bare addresses, so they must not be on a stack.
	request []byte
	reply   [maxTransfer]byte
	// unpaired holds samples that are not yet a whole frame.
	unpaired []byte
	// readUpTo is when the last frame read was sampled.
	readUpTo time.Duration
}

// New returns a driver that has not touched the board yet.
func New(b board.Board, opts Opts) *Dev {
	return &Dev{board: b, opts: opts, rateHz: boardRateHz(opts.RateHz)}
}

// Spec implements adc.Converter.
func (d *Dev) Spec() adc.Spec {
	// An estimate for the band up to 1 kHz, taken to be white.
	noiseV := 20e-6 * math.Sqrt(float64(d.opts.RateHz)/adc.RateHz)
	return adc.Spec{
		Name: "an MCC 172", Inputs: channels, RateHz: d.rateHz,
		MinV: -fullScaleV, MaxV: fullScaleV, NoiseV: noiseV, PowersSensors: true, CouplingHz: 0.78,
	}
}

// LeaveUnpowered implements adc.Supplier. The board switches each input's supply by itself.
func (d *Dev) LeaveUnpowered(input int) { d.unpowered |= 1 << input }

// Start implements adc.Converter.
func (d *Dev) Start(inputs []int) (notice string, err error) {
	conn, err := d.board.Connect(d.opts.Speed, spi.Mode1)
	if err != nil {
		return "", err
	}
	d.inputs, d.conn, d.handles = inputs, conn, board.Handles{conn}
	for _, pin := range addressPins {
		line, err := d.board.DriveLow(pin)
		if err != nil {
			return "", err
		}
		d.handles = append(d.handles, line)
	}
	d.calibration, err = d.readCalibration()
	if err != nil {
		notice = fmt.Sprintf("the MCC 172 runs uncalibrated, so its levels may be a little off (%v): "+
			"reboot with it as the only HAT", err)
	}
	err = d.configure()
	if err == nil {
		err = d.startScan()
	}
	return notice, fail(err)
}

// Stop implements adc.Converter. The sensors stay powered, and so stay settled.
func (d *Dev) Stop() {
	if d.scanning {
		_, _ = d.call(cmdScanStop, 0) // the next start stops it otherwise
		d.scanning = false
	}
	d.handles.Close()
}

func (d *Dev) configure() error {
	id, err := d.call(cmdID, 4)
	if err != nil { // a process killed in mid-call leaves its reply behind
		id, err = d.call(cmdID, 4)
	}
	if err != nil {
		return err
	}
	if product := binary.LittleEndian.Uint16(id); product != productID {
		return fmt.Errorf("the board at address 0 is another product, 0x%04X: check source.kind", product)
	}
	d.powered = 0
	for _, input := range d.inputs {
		d.powered |= 1 << input
	}
	d.powered &^= d.unpowered
	requests := [][]byte{{cmdScanStop}, {cmdIEPEWrite, d.powered}, {cmdClockWrite, localClock, d.clockSetting()}}
	for _, request := range requests {
		if _, err := d.call(request[0], 0, request[1:]...); err != nil {
			return err
		}
	}
	return nil
}

var errSettingsLost = errors.New("it lost its settings, as after a reset: check the Pi's power supply")

// startScan reads the settings back, and starts an endless scan of both inputs.
func (d *Dev) startScan() error {
	if powered, err := d.call(cmdIEPERead, 1); err != nil {
		return err
	} else if powered[0]&(1<<channels-1) != d.powered {
		return errSettingsLost
	}
	for polls := 0; ; polls++ {
		clock, err := d.call(cmdClockRead, 2)
		if err != nil {
			return err
		}
		if clock[1] != d.clockSetting() {
			return errSettingsLost
		}
		if clock[0]&clockSynced != 0 {
			break
		}
		if polls > int(syncTimeout/syncPoll) {
			return errors.New("its converters do not synchronise: free GPIO5, GPIO6 and GPIO19, which carry its clock")
		}
		d.board.SleepUntil(d.board.Now() + syncPoll)
	}
	_, err := d.call(cmdScanStart, 0, 0, 0, 0, 0, 1<<channels-1, 0)
	d.scanning, d.unpaired, d.readUpTo = true, d.unpaired[:0], d.board.Now()
	return err
}

var errScanEnded = errors.New("the scan has ended")

// Read implements adc.Converter.
func (d *Dev) Read(b *acquire.Block, frames int) error {
	lostFrom := d.readUpTo
	err := d.fill(b, frames)
	if err == nil {
		return nil
	}
	// A block's gap comes before its frames, so those that it has go too.
	for c := range b.Samples {
		b.Samples[c] = b.Samples[c][:0]
	}
	// After a lost reply nobody knows which input the next sample is from.
	ended := errors.Is(err, errScanEnded)
	_, err = d.call(cmdScanStop, 0)
	if err == nil {
		err = d.startScan()
	}
	switch {
	case errors.Is(err, errSettingsLost):
		b.Link.Resets++
	case err == nil && ended:
		b.Outage = "the MCC 172's buffer overflowed while the gateway was stalled"
	case err == nil:
		b.Link.CRCErrors++
	}
	b.Missed = int((d.readUpTo - lostFrom).Seconds() * float64(d.rateHz))
	return fail(err)
}

// fill takes each reply's worth as soon as it is due, which keeps the board's buffer free for a stall.
func (d *Dev) fill(b *acquire.Block, frames int) error {
	for b.Frames() < frames {
		before := b.Frames()
		err := d.readSamples(b, min(frames-before, mostSamples/channels))
		if err != nil || b.Frames() == before {
			return err
		}
	}
	return nil
}

func (d *Dev) readSamples(b *acquire.Block, frames int) error {
	d.board.SleepUntil(d.readUpTo + d.duration(frames))
	status, err := d.call(cmdScanStatus, 5)
	if err != nil {
		return err
	}
	if status[0]&(scanRunning|scanOverrun) != scanRunning {
		return errScanEnded
	}
	available := int(binary.LittleEndian.Uint16(status[1:]))
	readable := int(binary.LittleEndian.Uint16(status[3:]))
	count := min(available, readable, channels*frames)
	upTo := d.board.Now() - d.duration((available-count)/channels)
	if count > 0 {
		samples, err := d.fetch(count)
		if err != nil {
			return err
		}
		d.decode(b, samples)
	}
	d.readUpTo = upTo
	return nil
}

func (d *Dev) decode(b *acquire.Block, samples []byte) {
	d.unpaired = append(d.unpaired, samples...)
	rest := d.unpaired
	for ; len(rest) >= frameBytes; rest = rest[frameBytes:] {
		for c, input := range d.inputs {
			b.Samples[c] = append(b.Samples[c], d.calibration.volts(input, adc.Int24(rest[input*sampleBytes:])))
		}
	}
	d.unpaired = append(d.unpaired[:0], rest...)
}

func fail(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("MCC 172: %w", err)
}
