package board

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"
	"unsafe"

	"github.com/warthog618/go-gpiocdev/uapi"
	"golang.org/x/sys/unix"
	"periph.io/x/conn/v3/gpio"
)

const (
	eventBytes = int(unsafe.Sizeof(uapi.LineEvent{}))
	// queuedEvents is what the kernel keeps. Beyond it, the oldest are dropped.
	queuedEvents = 16
)

// FallingEdges implements Board. The pull-up keeps a loose wire from chattering.
func (Linux) FallingEdges(pin string) (Edges, error) {
	const flags = uapi.LineFlagInput | uapi.LineFlagEdgeFalling | uapi.LineFlagBiasPullUp
	fd, err := requestLine(pin, uapi.LineConfig{Flags: flags})
	if err != nil {
		return nil, err
	}
	return &line{fd: fd}, nil
}

// DriveLow implements Board.
func (l Linux) DriveLow(pin string) (io.Closer, error) { return l.Drive(pin, gpio.Low) }

// Drive implements Outputs.
func (Linux) Drive(pin string, level gpio.Level) (Output, error) {
	config := uapi.LineConfig{Flags: uapi.LineFlagOutput}
	config.AddAttribute(uapi.LineConfigAttribute{Attr: uapi.OutputValues(bitOf(level)).Encode(), Mask: 1})
	fd, err := requestLine(pin, config)
	if err != nil {
		return nil, err
	}
	return &line{fd: fd}, nil
}

// Probe implements Outputs. A request without a direction leaves the line as it is.
func (Linux) Probe(pin string) error {
	fd, err := requestLine(pin, uapi.LineConfig{})
	if err != nil {
		return err
	}
	return unix.Close(fd)
}

func bitOf(level gpio.Level) uapi.LineBitmap {
	if level == gpio.High {
		return 1
	}
	return 0
}

// requestLine goes by the line's name, because the header's chip has another
// number on each model of Pi.
func requestLine(pin string, config uapi.LineConfig) (fd int, err error) {
	paths, _ := filepath.Glob("/dev/gpiochip*") // the pattern is valid
	var refused error
	for _, path := range paths {
		chip, err := openDevice(path, "gpio")
		if err != nil {
			refused = err
			continue
		}
		defer chip.Close()
		info, found := findLine(chip, pin)
		if !found {
			continue
		}
		request := uapi.LineRequest{Lines: 1, Config: config, EventBufferSize: queuedEvents}
		request.Offsets[0] = info.Offset
		copy(request.Consumer[:], "edged")
		switch err := uapi.GetLine(chip.Fd(), &request); {
		case errors.Is(err, unix.EBUSY):
			return 0, fmt.Errorf("%s is in use by %q: stop that program, or remove that overlay",
				pin, uapi.BytesToString(info.Consumer[:]))
		case err != nil:
			return 0, fmt.Errorf("cannot use %s: %w", pin, err)
		}
		return int(request.Fd), nil
	}
	return 0, cmp.Or(refused, fmt.Errorf("no GPIO line is named %s: `gpioinfo` lists the names", pin))
}

func findLine(chip *os.File, pin string) (uapi.LineInfo, bool) {
	for offset := 0; ; offset++ {
		info, err := uapi.GetLineInfo(chip.Fd(), offset)
		if err != nil || uapi.BytesToString(info.Name[:]) == pin {
			return info, err == nil
		}
	}
}

type line struct {
	fd     int
	events [queuedEvents * eventBytes]byte
}

func (l *line) Close() error { return unix.Close(l.fd) }

func (l *line) Out(level gpio.Level) error {
	return uapi.SetLineValues(uintptr(l.fd), uapi.LineValues{Bits: bitOf(level), Mask: 1})
}

func (l *line) Newest(deadline time.Duration) (at time.Duration, ok bool, err error) {
	ok, err = (Linux{}).AwaitInput(l.fd, deadline)
	if !ok {
		return 0, false, err
	}
	n, err := unix.Read(l.fd, l.events[:])
	if n < eventBytes {
		return 0, false, cmp.Or(err, io.ErrUnexpectedEOF)
	}
	// An event starts with its timestamp.
	return time.Duration(binary.NativeEndian.Uint64(l.events[n-eventBytes:])), true, nil
}
