package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"periph.io/x/conn/v3/physic"

	"edged/acquire/adc"
	"edged/acquire/ads131m"
	"edged/acquire/board"
	"edged/acquire/emulator"
	"edged/acquire/mcc172"
	"edged/acquire/mcp3x08"
	"edged/acquire/pipe"
)

const (
	slowestSPIHz    = 500_000
	maxPipeChannels = 128
	maxPipeRateHz   = 192_000
	// floatFullScaleV is beyond any converter, so floats clip only if the config says where.
	floatFullScaleV = 1000
)

// machineOrigin is one for all converters, so that a store outlives a change of board.
const machineOrigin = "the machine"

// ledgerName is the file in the state folder that lists the recordings read through a pipe.
const ledgerName = "recordings.json"

type source struct {
	Kind       string     `toml:"kind"`
	SPI        string     `toml:"spi"`
	SPIHz      *int       `toml:"spi_hz"`
	RateHz     int        `toml:"rate_hz"`
	DRDY       string     `toml:"drdy"`
	ReferenceV float64    `toml:"reference_v"`
	Pipe       pipeSource `toml:"pipe"`
	Emulated   bool       `toml:"emulated"`
	Simulated  simulated  `toml:"simulated"`
	Emulator   *emulation `toml:"emulator"`
}

type pipeSource struct {
	Path       string   `toml:"path"`
	Format     string   `toml:"format"`
	Channels   int      `toml:"channels"`
	RateHz     int      `toml:"rate_hz"`
	FullScaleV *float64 `toml:"full_scale_v"`
	Live       bool     `toml:"live"`
}

func defaultSource() source {
	return source{
		SPI: "/dev/spidev0.0", RateHz: adc.RateHz, DRDY: "GPIO25", ReferenceV: 3.3,
		Pipe:      pipeSource{Path: pipe.Stdin, RateHz: adc.RateHz, Live: true},
		Simulated: simulated{Seed: 1, Life: "72h", Speedup: 1},
	}
}

// chip is a kind of converter on the SPI port.
type chip struct {
	defaultSpeed, maxSpeed physic.Frequency
	driver                 func(board.Board, physic.Frequency) adc.Converter
	emulated               emulator.Chip
}

func (s source) chips() map[string]chip {
	ads := func(channels int) chip {
		return chip{ads131m.DefaultSpeed, ads131m.MaxSpeed, func(b board.Board, speed physic.Frequency) adc.Converter {
			return ads131m.New(b, ads131m.Opts{Channels: channels, DRDYPin: s.DRDY, Speed: speed})
		}, &emulator.ADS131M0x{Channels: channels, DRDYPin: s.DRDY, ADSModel: emulator.StrictADS}}
	}
	mcp := func(bits int) chip {
		return chip{mcp3x08.DefaultSpeed, mcp3x08.MaxSpeed, func(b board.Board, speed physic.Frequency) adc.Converter {
			return mcp3x08.New(b, mcp3x08.Opts{Bits: bits, ReferenceV: s.ReferenceV, Speed: speed})
		}, &emulator.MCP3x08{Bits: bits, ReferenceV: s.ReferenceV}}
	}
	mcc := chip{mcc172.Speed, mcc172.Speed, func(b board.Board, speed physic.Frequency) adc.Converter {
		return mcc172.New(b, mcc172.Opts{Speed: speed, RateHz: s.RateHz})
	}, new(emulator.MCC172)}
	return map[string]chip{"ads131m02": ads(2), "ads131m04": ads(4), "mcc172": mcc, "mcp3208": mcp(12),
		"mcp3008": mcp(10)}
}

// useConverter gives c a source that samples sensors, real or emulated, and its bearings.
func (f file) useConverter(c *Config, snapshot time.Duration, dir string) error {
	s := f.Source
	if err := s.checkRate(); err != nil {
		return err
	}
	host, err := board.NewLinux(s.SPI)
	if err != nil {
		return fmt.Errorf("source.spi = %q: %w", s.SPI, err)
	}
	opts := adc.Opts{Kind: "adc", Origin: machineOrigin, Clock: host, Snapshot: snapshot, RateHz: s.RateHz, Live: true}
	if s.Kind == "pipe" {
		opts.Kind, opts.Live = s.Kind, s.Pipe.Live
		opts.Converter, err = s.Pipe.converter(dir, c.StateDir)
	} else {
		opts.Converter, err = s.driver(host)
	}
	if err != nil {
		return err
	}
	if !opts.Live {
		opts.Origin = "a recording"
	}
	opts.Settle, err = wholeSeconds("sensors.settle", f.Sensors.Settle, 0, longestSettle)
	if err != nil {
		return err
	}
	spec := opts.Converter.Spec()
	c.Bearings, err = f.bearings(spec.Inputs)
	if err != nil {
		return err
	}
	opts.Tachos, err = f.tachos(spec.Inputs, float64(s.RateHz))
	if err != nil {
		return err
	}
	wiring, err := f.wiring(spec)
	if err != nil {
		return err
	}
	for _, w := range wiring {
		opts.Sensors = append(opts.Sensors, w.sensor)
	}
	switch {
	case s.Emulated && s.Kind == "pipe":
		return errors.New("source.emulated = true: a pipe has no emulator; write to it instead")
	case s.Emulated:
		c.Source, err = s.emulate(opts, wiring)
	case s.Emulator != nil:
		return errors.New("[source.emulator] needs source.emulated = true")
	default:
		c.Source = adc.New(opts)
	}
	return err
}

func (s source) checkRate() error {
	leastHz := int(mcc172.LeastSpeed(s.RateHz) / physic.Hertz)
	switch {
	case s.RateHz == adc.RateHz:
		return nil
	case s.Kind == "pipe":
		return fmt.Errorf("source.rate_hz = %d: a pipe's own rate goes in source.pipe.rate_hz", s.RateHz)
	case s.Kind != "mcc172":
		return fmt.Errorf(`source.rate_hz = %d: only kind = "mcc172" has a rate other than %d`, s.RateHz, adc.RateHz)
	case !slices.Contains(mcc172.Rates, s.RateHz):
		return fmt.Errorf("source.rate_hz = %d: must be one of %v", s.RateHz, mcc172.Rates)
	case s.SPIHz != nil && *s.SPIHz < leastHz:
		return fmt.Errorf("source.spi_hz = %d: must be at least %d at rate_hz = %d", *s.SPIHz, leastHz, s.RateHz)
	}
	return nil
}

func (s source) driver(b board.Board) (adc.Converter, error) {
	chips := s.chips()
	chip, known := chips[s.Kind]
	if !known {
		// There is no default, so that nobody takes a simulation for their machine.
		return nil, fmt.Errorf("source.kind = %q: name your converter, one of %s, pipe or simulated",
			s.Kind, names(chips))
	}
	hz := *cmp.Or(s.SPIHz, new(int(chip.defaultSpeed/physic.Hertz)))
	return chip.driver(b, physic.Frequency(hz)*physic.Hertz), cmp.Or(
		within("source.spi_hz", hz, slowestSPIHz, int(chip.maxSpeed/physic.Hertz)),
		within("source.reference_v", s.ReferenceV, 1, 5.5))
}

func names[K ~string, V any](choices map[K]V) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(slices.Sorted(maps.Keys(choices))), "[]"), " ", ", ")
}

func (p pipeSource) converter(dir, stateDir string) (_ adc.Converter, err error) {
	encoding, known := pipe.Encodings[strings.ReplaceAll(strings.ToLower(p.Format), "_", "")]
	if !known {
		return nil, fmt.Errorf("source.pipe.format = %q: must be one of %s", p.Format, names(pipe.Encodings))
	}
	if encoding.Integer && p.FullScaleV == nil {
		return nil, errors.New("source.pipe.full_scale_v is missing: give the volts that the largest code stands for")
	}
	opts := pipe.Opts{
		Path: p.Path, Encoding: encoding, Channels: p.Channels, RateHz: p.RateHz,
		FullScaleV: *cmp.Or(p.FullScaleV, new(float64(floatFullScaleV))),
	}
	if !p.Live {
		opts.Ledger = &pipe.Ledger{Path: filepath.Join(stateDir, ledgerName)}
	}
	if p.Path != pipe.Stdin {
		opts.Path, err = resolve("source.pipe.path", p.Path, dir)
	}
	return pipe.New(opts), cmp.Or(err,
		within("source.pipe.channels", p.Channels, 1, maxPipeChannels),
		within("source.pipe.rate_hz", p.RateHz, adc.RateHz, maxPipeRateHz),
		within("source.pipe.full_scale_v", opts.FullScaleV, 0.001, floatFullScaleV))
}
