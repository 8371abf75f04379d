// Package board is the host as a converter's driver sees it: an SPI port, GPIO
// lines and a clock. Linux is the real one; package emulator has the other.
package board

import (
	"fmt"
	"io"
	"time"

	"periph.io/x/conn/v3/physic"
	"periph.io/x/conn/v3/spi"
)

// Clock counts time from some fixed moment, and never steps.
type Clock interface {
	Now() time.Duration
	SleepUntil(time.Duration)
}

// Board is used by one goroutine. Its errors say what to do about them.
type Board interface {
	Clock
	// Connect opens the SPI port for this process alone.
	Connect(speed physic.Frequency, mode spi.Mode) (Conn, error)
	// FallingEdges watches the GPIO line of this name, as in "GPIO25".
	FallingEdges(pin string) (Edges, error)
	// DriveLow holds a GPIO line low until it is closed.
	DriveLow(pin string) (io.Closer, error)
	// HATData returns the maker's own record from the EEPROM of the attached HAT.
	HATData() ([]byte, error)
	// Realtime gives the calling goroutine a thread of its own, ahead of ordinary
	// work. The error is a warning: sampling can go on without it.
	Realtime() error
}

// Conn is an open SPI port.
type Conn interface {
	spi.Conn
	io.Closer
}

// Transfer is Tx, with an error for people.
func Transfer(c spi.Conn, out, in []byte) error {
	if err := c.Tx(out, in); err != nil {
		return fmt.Errorf("the SPI transfer failed: %w", err)
	}
	return nil
}

// Edges is a GPIO line's queue of edges. periph's own pins throw away the
// kernel's timestamps, which are the only way to count missed samples.
type Edges interface {
	io.Closer
	// Newest empties the queue and returns the Clock's time at its last edge. It
	// waits for one until the deadline, after which ok is false.
	Newest(deadline time.Duration) (at time.Duration, ok bool, err error)
}

// Handles holds what a driver has opened.
type Handles []io.Closer

// Close closes them all, and can be called again.
func (h *Handles) Close() {
	for _, handle := range *h {
		_ = handle.Close() // nothing was buffered, so nothing can be lost
	}
	*h = nil
}
