package board

import (
	"flag"
	"os"
	"testing"
	"time"

	"periph.io/x/conn/v3/physic"
	"periph.io/x/conn/v3/spi"
)

var pin = flag.String("pin", "", "a GPIO line that falls about once a second, as under `make test-boot`")

func TestEdgesCarryTheKernelsTime(t *testing.T) {
	if *pin == "" {
		t.Skip("this needs a GPIO line and an SPI port: see `make test-boot`")
	}
	var host Linux
	edges, err := host.FallingEdges(*pin)
	if err != nil {
		t.Fatal(err)
	}
	defer edges.Close()
	began := host.Now()
	first, ok, err := edges.Newest(began + time.Minute)
	if !ok || first < began || first > host.Now() {
		t.Fatalf("an edge at %s, waiting from %s: %v", first, began, err)
	}
	host.SleepUntil(first + 3500*time.Millisecond)
	if newest, ok, err := edges.Newest(0); !ok || newest < first+2*time.Second || newest > host.Now() {
		t.Errorf("after one at %s, the newest of several is at %s: %v", first, newest, err)
	}
	if _, err := host.DriveLow(*pin); err == nil {
		t.Error("a line in use was given out")
	}

	conn, err := host.Connect(physic.MegaHertz, spi.Mode1)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if _, err := host.Connect(physic.MegaHertz, spi.Mode1); err == nil {
		t.Error("a port in use was given out")
	}
}

// A pipe stands in for the line: the kernel's events are read the same way.
func TestNewestTakesTheLastEventWithoutAllocating(t *testing.T) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	defer w.Close()
	l, events := &line{fd: int(r.Fd())}, [2 * 48]byte{0: 1, 48: 7}
	allocations := testing.AllocsPerRun(10, func() {
		_, _ = w.Write(events[:])
		if at, ok, err := l.Newest(0); at != 7 || !ok {
			t.Errorf("got %d, %v", at, err)
		}
		if _, ok, err := l.Newest(Linux{}.Now() + time.Millisecond); ok || err != nil {
			t.Errorf("an empty queue gave an edge, or %v", err)
		}
	})
	if allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}
