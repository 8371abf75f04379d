package board

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/unix"
	"periph.io/x/conn/v3/physic"
	"periph.io/x/conn/v3/spi"
	"periph.io/x/host/v3/sysfs"
)

const spiDevice = "/dev/spidev%d.%d"

// Linux is the Board of a Linux host. The zero value has SPI port 0.0.
type Linux struct{ bus, chipSelect int }

// NewLinux returns the board whose SPI port is a device such as /dev/spidev0.0.
func NewLinux(device string) (l Linux, err error) {
	if _, err := fmt.Sscanf(device, spiDevice, &l.bus, &l.chipSelect); err != nil || l.device() != device {
		return l, errors.New(`must be an SPI device, as in "/dev/spidev0.0"`)
	}
	return l, nil
}

func (l Linux) device() string { return fmt.Sprintf(spiDevice, l.bus, l.chipSelect) }

// Now implements Clock. GPIO edges are stamped with the same clock.
func (Linux) Now() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now) // every kernel has this clock
	return time.Duration(now.Nano())
}

// SleepUntil implements Clock. Go's own timers are no finer than a millisecond.
func (Linux) SleepUntil(t time.Duration) {
	deadline := unix.NsecToTimespec(int64(t))
	for errors.Is(unix.ClockNanosleep(unix.CLOCK_MONOTONIC, unix.TIMER_ABSTIME, &deadline, nil), unix.EINTR) {
		continue
	}
}

// HATData implements Board. A Pi's firmware copies it into the device tree at boot.
func (Linux) HATData() ([]byte, error) { return os.ReadFile("/proc/device-tree/hat/custom_0") }

// Connect implements Board.
func (l Linux) Connect(speed physic.Frequency, mode spi.Mode) (_ Conn, err error) {
	c := new(conn)
	defer func() {
		if err != nil {
			c.handles.Close()
		}
	}()
	lock, err := openDevice(l.device(), "spi")
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s does not exist: "+
			"turn SPI on (dtparam=spi=on in /boot/firmware/config.txt) and reboot", l.device())
	}
	if err != nil {
		return nil, err
	}
	c.handles = Handles{lock}
	if unix.Flock(int(lock.Fd()), unix.LOCK_EX|unix.LOCK_NB) != nil {
		return nil, fmt.Errorf("another edged is using %s: stop that one", l.device())
	}
	port, err := sysfs.NewSPI(l.bus, l.chipSelect)
	if err == nil {
		c.handles = append(c.handles, port)
		c.Conn, err = port.Connect(speed, mode, 8)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", l.device(), err)
	}
	return c, nil
}

type conn struct {
	spi.Conn
	handles Handles
}

func (c *conn) Close() error {
	c.handles.Close()
	return nil
}

func openDevice(path, group string) (*os.File, error) {
	f, err := os.OpenFile(path, os.O_RDWR, 0)
	if errors.Is(err, fs.ErrPermission) {
		return nil, fmt.Errorf("no permission to use %s: run as root, or as a member of the group %s", path, group)
	}
	return f, err
}

// AwaitInput reports whether a descriptor had input, or its end, by the deadline.
// It blocks the calling thread: a detour through Go's poller would lose the
// thread's priority.
func (l Linux) AwaitInput(fd int, deadline time.Duration) (bool, error) {
	for {
		watched := [1]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}
		timeout := unix.NsecToTimespec(int64(max(deadline-l.Now(), 0)))
		if ready, err := unix.Ppoll(watched[:], &timeout, nil); !errors.Is(err, unix.EINTR) {
			return ready > 0, err
		}
	}
}
