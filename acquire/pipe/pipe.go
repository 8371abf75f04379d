// Package pipe takes interleaved samples from another program, through standard
// input or a FIFO, so that any converter can feed the daemon.
package pipe

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"edged/acquire"
	"edged/acquire/adc"
	"edged/acquire/board"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

const (
	// wait is how long one Read waits, so that the daemon can exit while nothing comes.
	wait = 250 * time.Millisecond
	// gather is how long it then waits for that much signal. A writer's every
	// small write would otherwise be a block, and wake the monitor.
	gather = 10 * time.Millisecond
)

// Encoding is one sample's form.
type Encoding struct {
	Bytes int
	// Integer is true if the codes span the full scale. Floats are volts.
	Integer bool
	// decode reads a sample from the start of each stride of data.
	decode func(dst []float64, data []byte, stride int, scale float64)
}

// Encodings holds the encodings by name.
var Encodings = map[string]Encoding{
	"s16le": {2, true, func(dst []float64, data []byte, stride int, scale float64) {
		for i := range dst {
			dst[i] = scale / (1 << 15) * float64(int16(binary.LittleEndian.Uint16(data[i*stride:])))
		}
	}},
	"s32le": {4, true, func(dst []float64, data []byte, stride int, scale float64) {
		for i := range dst {
			dst[i] = scale / (1 << 31) * float64(int32(binary.LittleEndian.Uint32(data[i*stride:])))
		}
	}},
	"f32le": {4, false, func(dst []float64, data []byte, stride int, _ float64) {
		for i := range dst {
			dst[i] = float64(math.Float32frombits(binary.LittleEndian.Uint32(data[i*stride:])))
		}
	}},
}

// Opts sets up a Reader.
type Opts struct {
	Path             string
	Encoding         Encoding
	Channels, RateHz int
	FullScaleV       float64
	// Ledger keeps a recording from being counted twice. It is nil for live samples.
	Ledger *Ledger
}

// Reader is an adc.Converter.
type Reader struct {
	opts   Opts
	inputs []int
	// fd is -1 until the input is open. It stays open through an outage, because
	// closing it would kill the writer.
	fd   int
	fifo bool
	// data holds what has come and has not been given out: mostly the start of a frame.
	data []byte
	// resuming is nil unless the input's start may be in the store already.
	resuming *resumption
	// cancelled hangs up when the context of AwaitBatch is done.
	cancelled *os.File
}

// New returns a Reader that has not opened its input yet.
func New(opts Opts) *Reader { return &Reader{opts: opts, fd: -1} }

// Spec implements adc.Converter.
func (r *Reader) Spec() adc.Spec {
	return adc.Spec{
		Name: "a pipe", Inputs: r.opts.Channels, RateHz: r.opts.RateHz, MinV: -r.opts.FullScaleV,
		MaxV:     r.opts.FullScaleV,
		RateHint: "check format, channels and rate_hz under [source.pipe], or set live = false for a recording",
	}
}

// Start implements adc.Converter. It opens the path anew, in case the writer has
// replaced its FIFO.
func (r *Reader) Start(inputs []int) (notice string, err error) {
	r.inputs = inputs
	if r.opts.Path == Stdin {
		r.fd = unix.Stdin
		return "", nil
	}
	return "", r.open()
}

func (r *Reader) open() error {
	fd, err := unix.Open(r.opts.Path, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return fmt.Errorf("cannot open %s (%w): make the FIFO with mkfifo, readable by the daemon's user",
			r.opts.Path, err)
	}
	var now, before unix.Stat_t
	err = unix.Fstat(fd, &now)
	if unix.Fstat(r.fd, &before) != nil || before.Ino != now.Ino {
		r.data = r.data[:0]
	}
	_ = r.Close()
	r.fd, r.fifo = fd, now.Mode&unix.S_IFMT == unix.S_IFIFO
	return err
}

// Stop implements adc.Converter.
func (*Reader) Stop() {}

// Close closes the input.
func (r *Reader) Close() error {
	if r.fd < 0 || r.opts.Path == Stdin {
		return nil
	}
	return unix.Close(r.fd)
}

func (r *Reader) frameBytes() int { return r.opts.Channels * r.opts.Encoding.Bytes }

// Read implements adc.Converter. A FIFO never ends: it waits for its next writer.
func (r *Reader) Read(b *acquire.Block, frames int) error {
	if r.resuming != nil {
		return r.resume(b)
	}
	size := r.frameBytes()
	ended, err := r.receive(min(frames, 1+r.opts.RateHz/int(time.Second/gather))*size, frames*size)
	switch {
	case err != nil:
		return err
	case ended && r.fifo:
		r.data = r.data[:0] // the next writer starts with a whole frame
		return r.open()
	case ended:
		return io.EOF
	}
	count := min(len(r.data)/size, frames)
	for c := 0; count > 0 && c < len(r.inputs); c++ {
		b.Samples[c] = slices.Grow(b.Samples[c], count)[:count]
		r.opts.Encoding.decode(b.Samples[c], r.data[r.inputs[c]*r.opts.Encoding.Bytes:], size, r.opts.FullScaleV)
	}
	r.data = append(r.data[:0], r.data[count*size:]...)
	return nil
}

// receive fills data up to a length, and waits a little for the least. It reports the input's
// end only when nothing came before it.
func (r *Reader) receive(least, length int) (ended bool, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("cannot read samples from %s: %w", r.opts.Path, err)
		}
	}()
	var host board.Linux
	r.data = slices.Grow(r.data, length)
	for deadline, before := host.Now()+wait, len(r.data); len(r.data) < least; {
		if ready, err := host.AwaitInput(r.fd, deadline); !ready {
			return false, err
		}
		switch n, err := unix.Read(r.fd, r.data[len(r.data):length]); {
		case errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EINTR):
			return false, nil
		case n <= 0:
			return len(r.data) == before, err
		case len(r.data) == before:
			deadline = host.Now() + gather
			fallthrough
		default:
			r.data = r.data[:len(r.data)+n]
		}
	}
	return false, nil
}
