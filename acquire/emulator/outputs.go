package emulator

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"periph.io/x/conn/v3/gpio"

	"edged/acquire/board"
)

// Outputs is a board.Outputs with a file in this folder for each line. Every level that is set
// adds a line of 0 or 1 to it. As on Raspberry Pi OS, the last one stands when its owner has gone.
type Outputs string

// Drive implements board.Outputs.
func (dir Outputs) Drive(pin string, level gpio.Level) (board.Output, error) {
	line, err := dir.request(pin)
	if err != nil {
		return nil, err
	}
	if err := line.Out(level); err != nil {
		return nil, errors.Join(err, line.Close())
	}
	return line, nil
}

// Probe implements board.Outputs.
func (dir Outputs) Probe(pin string) error {
	if _, err := os.Stat(filepath.Join(string(dir), pin)); err != nil {
		return nil //nolint:nilerr // nobody has ever driven it
	}
	line, err := dir.request(pin)
	if err != nil {
		return err
	}
	return line.Close()
}

func (dir Outputs) request(pin string) (output, error) {
	if err := os.MkdirAll(string(dir), 0o750); err != nil {
		return output{}, err
	}
	f, err := os.OpenFile(filepath.Join(string(dir), pin), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o640)
	if err != nil {
		return output{}, err
	}
	if syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil {
		return output{}, errors.Join(fmt.Errorf("the emulated %s is in use", pin), f.Close())
	}
	return output{f}, nil
}

type output struct{ *os.File }

func (o output) Out(level gpio.Level) error {
	_, err := o.WriteString(map[gpio.Level]string{gpio.Low: "0\n", gpio.High: "1\n"}[level])
	return err
}
