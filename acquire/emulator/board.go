// Package emulator stands in for a gateway's hardware, byte for byte: sensors,
// their front end, a converter and the host's bus, all on a virtual clock.
//
// The chips follow their makers' documents, and share no code with the drivers.
// They prove that a driver fits those documents, not that it fits the silicon.
package emulator

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"time"

	"periph.io/x/conn/v3"
	"periph.io/x/conn/v3/physic"
	"periph.io/x/conn/v3/spi"

	"edged/acquire/board"
)

// The host's timing. These are guesses at a Pi, not measurements.
const (
	transferOverhead = 15 * time.Microsecond
	stampDelay       = 8 * time.Microsecond
	wakeDelay        = 20 * time.Microsecond
	wakeJitter       = 40 * time.Microsecond
	maxTransferBytes = 4096
)

// Opts sets up a Board.
type Opts struct {
	Signal  Signal
	Sensors []Sensor
	Tachos  []Tacho
	Faults  []Fault
	Seed    uint64
}

// Chip is a converter that can be put on a Board.
type Chip interface {
	// powerOn puts it in the state that it starts in.
	powerOn(b *Board)
	// transfer is one select of the chip, from the Board's time until end.
	transfer(mosi, miso []byte, end time.Duration)
	// accepts reports whether it understands a bus that is set up like this.
	accepts(speed physic.Frequency, mode spi.Mode) bool
}

// Board is a board.Board with one chip on its SPI port.
type Board struct {
	chip   Chip
	front  frontEnd
	faults faults
	rng    *rand.Rand
	now    time.Duration
	// powered is false while the chip is dead.
	powered, connected bool
	// low lists the pins that are driven low.
	low []string
}

// New returns a Board whose clock is at 0.
func New(chip Chip, opts Opts) *Board {
	b := &Board{chip: chip, faults: slices.Clone(opts.Faults), rng: rand.New(rand.NewPCG(opts.Seed, 2))}
	b.front = frontEnd{signal: opts.Signal, faults: b.faults, step: couplingStep}
	for _, s := range opts.Sensors {
		b.front.sensors = append(b.front.sensors, wiredSensor{Sensor: s})
	}
	for _, t := range opts.Tachos {
		wired := wiredSensor{Sensor: Sensor{Channel: t.Channel, Gain: 1}, pulses: t.Volts, unpowered: true}
		b.front.sensors = append(b.front.sensors, wired)
	}
	return b
}

// Now implements board.Clock.
func (b *Board) Now() time.Duration { return b.now }

// SleepUntil implements board.Clock.
func (b *Board) SleepUntil(t time.Duration) {
	if t <= b.now {
		return
	}
	t += wakeDelay + time.Duration(b.rng.Int64N(int64(wakeJitter)))
	if f := b.faults.active(Preempt, b.now, 0); f != nil && b.rng.Float64() < f.Amount {
		t += time.Millisecond + time.Duration(b.rng.Int64N(int64(time.Millisecond)))
	}
	b.advance(t)
}

// advance moves the clock on, and further if the host stalls meanwhile.
func (b *Board) advance(t time.Duration) {
	for _, f := range b.faults {
		if b.now <= f.At && f.At < t {
			switch f.Kind {
			case Stall:
				t = max(t, f.At+f.For)
			case Reset, Dead:
				b.powered = false
			}
		}
	}
	b.now = t
}

// alive powers the chip on if that is due, and reports whether it is on.
func (b *Board) alive() bool {
	if !b.powered && b.faults.active(Dead, b.now, 0) == nil {
		b.powered = true
		b.chip.powerOn(b)
	}
	return b.powered
}

// clockPeriod returns how long something that should take nominal seconds takes at a time.
func (b *Board) clockPeriod(nominal float64, at time.Duration) time.Duration {
	if f := b.faults.active(Clock, at, 0); f != nil {
		nominal /= f.Amount
	}
	return time.Duration(nominal * float64(time.Second))
}

// Realtime implements board.Board. A virtual clock needs no priority.
func (*Board) Realtime() error { return nil }

// HATData implements board.Board.
func (b *Board) HATData() ([]byte, error) {
	if hat, ok := b.chip.(*MCC172); ok && !hat.BlankEEPROM {
		return hat.eeprom(), nil
	}
	return nil, errors.New("the emulated board has no HAT record")
}

type closer func()

func (c closer) Close() error {
	c()
	return nil
}

// DriveLow implements board.Board.
func (b *Board) DriveLow(pin string) (io.Closer, error) {
	if slices.Contains(b.low, pin) {
		return nil, fmt.Errorf("the emulated %s is in use", pin)
	}
	b.low = append(b.low, pin)
	return closer(func() { b.low = slices.DeleteFunc(b.low, func(other string) bool { return other == pin }) }), nil
}

// FallingEdges implements board.Board. Only an ADS131M0x's DRDYPin ever moves.
func (b *Board) FallingEdges(pin string) (board.Edges, error) {
	e := &edges{closer: func() {}, board: b}
	if chip, ok := b.chip.(*ADS131M0x); ok && pin == chip.DRDYPin {
		e.chip = chip
	}
	return e, nil
}

type edges struct {
	closer
	board *Board
	chip  *ADS131M0x
	seen  time.Duration
}

func (e *edges) Newest(deadline time.Duration) (time.Duration, bool, error) {
	for b := e.board; ; {
		wake := deadline
		if e.chip != nil && b.alive() {
			e.chip.convertUntil(b.now - stampDelay)
			stamp := e.chip.nextConversion + stampDelay
			if e.chip.lastEdge > e.seen {
				stamp = e.chip.lastEdge + stampDelay
			}
			if stamp <= b.now {
				e.seen = e.chip.lastEdge
				return stamp, true, nil
			}
			wake = min(wake, stamp)
		}
		if b.now >= deadline {
			return 0, false, nil
		}
		b.SleepUntil(wake)
	}
}

// Connect implements board.Board.
func (b *Board) Connect(speed physic.Frequency, mode spi.Mode) (board.Conn, error) {
	if b.connected {
		return nil, errors.New("the emulated SPI port is in use")
	}
	b.connected = true
	return &port{closer: func() {
		b.connected = false
	}, board: b, bit: speed.Period(), understood: b.chip.accepts(speed, mode)}, nil
}

// port is a spi.Conn.
type port struct {
	closer
	board      *Board
	bit        time.Duration
	understood bool
	mosi, miso [maxTransferBytes]byte
}

func (*port) String() string      { return "emulated SPI" }
func (*port) Duplex() conn.Duplex { return conn.Full }

func (p *port) Tx(w, r []byte) error {
	b, n := p.board, max(len(w), len(r))
	if n == 0 || n > maxTransferBytes || len(w) > 0 && len(r) > 0 && len(w) != len(r) {
		return fmt.Errorf("spidev takes no transfer of %d bytes out and %d in", len(w), len(r))
	}
	mosi, miso := p.mosi[:n], p.miso[:n]
	clear(mosi[copy(mosi, w):])
	clear(miso)
	p.corrupt(mosi)
	b.advance(b.now + transferOverhead)
	end := b.now + time.Duration(8*n)*p.bit
	if b.alive() && p.understood {
		b.chip.transfer(mosi, miso, end)
	}
	b.advance(end)
	p.corrupt(miso)
	copy(r, miso)
	return nil
}

// corrupt may flip a bit on one of the two data lines.
func (p *port) corrupt(data []byte) {
	b := p.board
	if f := b.faults.active(Corrupt, b.now, 0); f != nil && b.rng.Float64() < f.Amount/2 {
		data[b.rng.IntN(len(data))] ^= 1 << b.rng.IntN(8)
	}
}

func (p *port) TxPackets(packets []spi.Packet) error {
	for _, packet := range packets {
		if packet.KeepCS {
			return errors.New("the emulated SPI port cannot keep a chip selected between packets")
		}
		if err := p.Tx(packet.W, packet.R); err != nil {
			return err
		}
	}
	return nil
}
