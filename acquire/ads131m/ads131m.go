// Package ads131m drives TI's ADS131M02 and ADS131M04 at 2000 samples a second,
// from an 8.192 MHz clock. Sections are those of the M04's data sheet, SBAS890B.
package ads131m

import (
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

// DefaultSpeed is slow enough for jumper wires; the chip takes up to MaxSpeed.
const (
	DefaultSpeed = 4 * physic.MegaHertz
	MaxSpeed     = 25 * physic.MegaHertz
)

const (
	period     = time.Second / adc.RateHz
	fullScaleV = 1.2
	// The chip keeps two samples, and has no counter and no overrun flag (§8.5.1.9.1).
	fifoDepth = 2
	// stampDelay is how long after an edge the kernel may stamp it.
	stampDelay = 50 * time.Microsecond
	// silentFor without an edge is a failure, and so are twice as many reads without a sample.
	silentFor  = 100 * time.Millisecond
	mostFutile = int(silentFor / period)
)

// Opts sets up a Dev.
type Opts struct {
	// Channels is 2 or 4.
	Channels int
	DRDYPin  string
	Speed    physic.Frequency
}

// Dev is an adc.Converter.
type Dev struct {
	opts      Opts
	board     board.Board
	registers []register
	inputs    []int
	handles   board.Handles
	conn      spi.Conn
	edges     board.Edges
	// The kernel gets these as bare addresses, so they must not be on a stack.
	out, in [longestFrame]byte

	// Conversions are numbered by their time: counting edges would miss some,
	// because DRDY gives none during a read and fewer when data go unread.
	edgeAt time.Duration
	edge   int64
	// edgeless counts the looks since DRDY last moved. A stall of the host adds none.
	edgeless int
	// transferredAt is when the last frame ended.
	transferredAt time.Duration
	// next is the oldest conversion in the FIFO, and expected the one after the
	// last that was given out. Those between them were missed.
	next, expected int64
	// suspect is set when a corrupted command may have changed a register.
	suspect bool
}

// New returns a driver that has not touched the chip yet.
func New(b board.Board, opts Opts) *Dev {
	return &Dev{opts: opts, board: b, registers: registers(opts.Channels)}
}

// Spec implements adc.Converter.
func (d *Dev) Spec() adc.Spec {
	return adc.Spec{
		Name: "an " + d.name(), Inputs: d.opts.Channels, RateHz: adc.RateHz, RateHint: "its CLKIN must be 8.192 MHz",
		MinV: -fullScaleV, MaxV: fullScaleV, NoiseV: 4.25e-6, Response: response,
	}
}

func (d *Dev) name() string { return fmt.Sprintf("ADS131M0%d", d.opts.Channels) }

// response is that of a sinc³ to twice the rate, and then the mean of two (§8.3.7.1.2).
func response(fraction float64) float64 {
	if fraction == 0 {
		return 1
	}
	x := math.Pi * fraction / 2
	return math.Pow(math.Sin(x)/x, 3) * math.Cos(x)
}

// Start implements adc.Converter.
func (d *Dev) Start(inputs []int) (notice string, err error) {
	conn, err := d.board.Connect(d.opts.Speed, spi.Mode1)
	if err != nil {
		return "", err
	}
	d.inputs, d.conn, d.handles = inputs, conn, board.Handles{conn}
	d.edges, err = d.board.FallingEdges(d.opts.DRDYPin)
	if err != nil {
		return "", err
	}
	d.handles = append(d.handles, d.edges)
	if err := d.board.Realtime(); err != nil {
		notice = err.Error()
	}
	err = d.configure()
	if err == nil {
		err = d.flush(new(acquire.Link))
	}
	d.expected = d.next
	return notice, d.fail(err)
}

// Stop implements adc.Converter.
func (d *Dev) Stop() { d.handles.Close() }

// Read implements adc.Converter. A block ends at a gap.
func (d *Dev) Read(b *acquire.Block, frames int) error {
	for futile := 0; b.Frames() == 0 || d.next == d.expected && b.Missed+b.Frames() < frames; {
		sampled, err := d.step(&b.Link)
		if err != nil {
			return d.fail(err)
		}
		if !sampled {
			futile++
			if futile > 2*mostFutile {
				return d.fail(d.whyFutile(b.Link))
			}
			continue
		}
		b.Missed += int(d.next - d.expected)
		d.next++
		d.expected, futile = d.next, 0
		for c, input := range d.inputs {
			b.Samples[c] = append(b.Samples[c], float64(adc.Int24(d.in[(1+input)*wordBytes:]))*(fullScaleV/(1<<23)))
		}
	}
	return nil
}

func (d *Dev) whyFutile(link acquire.Link) error {
	switch {
	case link.Resets > 1:
		return errors.New("it keeps resetting: check its power supply and the SYNC/RESET pin")
	case link.CRCErrors > 0:
		return errCRC
	}
	return errors.New("its samples cannot be read in time: raise source.spi_hz, or lighten the host's load")
}

// step reads one frame, and reports whether d.in now holds conversion d.next.
func (d *Dev) step(link *acquire.Link) (bool, error) {
	if d.suspect {
		return false, d.repair(link)
	}
	var deadline time.Duration
	if d.newest(d.board.Now()) < d.next {
		// An edge that was never given must not cost a sample.
		deadline = d.edgeAt + time.Duration(d.next-d.edge)*period + period/2
	}
	if _, err := d.awaitEdge(deadline); err != nil {
		return false, err
	}
	if d.edgeless > mostFutile {
		return false, d.errNoEdges()
	}
	before := d.board.Now()
	ready, valid, err := d.poll(link)
	latest := d.newest(d.board.Now() + stampDelay)
	switch {
	case err != nil || d.suspect:
		return false, err
	case latest-d.next >= fifoDepth:
		// The data sheet does not say which sample an overflow drops, so none is kept.
		return false, d.flush(link)
	case !valid && d.newest(before) < d.next:
		// The spoiled frame may or may not have taken a sample.
		return false, d.flush(link)
	case !valid:
		d.next++
	case ready:
		// The FIFO knows better than a late stamp, or a clock that is off.
		d.edge += max(d.next-latest, 0)
	default:
		d.edge -= max(d.newest(before)-d.next+1, 0)
	}
	return valid && ready, nil
}

// poll reads a frame. It is valid if it came intact from a chip that is set up.
func (d *Dev) poll(link *acquire.Link) (ready, valid bool, err error) {
	status, err := d.exchange(cmdNull)
	switch {
	case errors.Is(err, errCRC):
		link.CRCErrors++
		return false, false, nil
	case err != nil:
		return false, false, err
	case status&^(statusReady|statusResynced) == statusUsual:
		return status&statusReady != 0, true, nil
	case status&^(statusReady|statusResynced) == statusUsual|statusInputError:
		link.CRCErrors++
	}
	d.suspect = true
	return false, false, nil
}

// repair sets the chip up again if its registers have changed, as after a reset.
func (d *Dev) repair(link *acquire.Link) (err error) {
	d.suspect = false
	for range attempts {
		err = d.verify()
		if err == nil {
			return d.flush(link)
		}
	}
	if !errors.Is(err, errCRC) {
		link.Resets++
	}
	if err := d.configure(); err != nil {
		return err
	}
	return d.flush(link)
}

// flush empties the FIFO. It is sure which conversion comes next once it has
// found nothing there at a moment well between two.
func (d *Dev) flush(link *acquire.Link) error {
	// STATUS is a frame's first word, so that moment lies at least this long before its end.
	afterStatus := time.Duration(8*(d.frameBytes()-wordBytes)) * d.opts.Speed.Period()
	for range mostFutile {
		if _, err := d.awaitEdge(0); err != nil {
			return err
		}
		before := d.newest(d.board.Now())
		ready, valid, err := d.poll(link)
		if err != nil || d.suspect {
			return err // a repair flushes again
		}
		d.next = max(d.next, before+1)
		if valid && !ready && before == d.newest(d.transferredAt-afterStatus+stampDelay) {
			return nil
		}
	}
	return d.whyFutile(*link)
}

// awaitEdge reports whether an edge has timed a conversion. One from before the end
// of a frame cannot: reading the first of two queued samples gives one too (§8.5.1.9.1).
func (d *Dev) awaitEdge(deadline time.Duration) (timed bool, err error) {
	at, seen, err := d.edges.Newest(deadline)
	if !seen {
		d.edgeless++
		return false, err
	}
	d.edgeless = 0
	if at <= d.transferredAt+stampDelay {
		return false, nil
	}
	d.edge += int64((at - d.edgeAt + period/2) / period)
	d.edgeAt = at
	return true, nil
}

// newest returns the last conversion to have ended by a time after the last edge.
func (d *Dev) newest(at time.Duration) int64 { return d.edge + int64((at-d.edgeAt)/period) }

func (d *Dev) errNoEdges() error {
	return fmt.Errorf("no pulses come from DRDY on %s: check that wire, and the chip's power and 8.192 MHz clock",
		d.opts.DRDYPin)
}

func (d *Dev) fail(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", d.name(), err)
}
