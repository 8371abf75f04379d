package config

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"edged/acquire"
	"edged/acquire/adc"
	"edged/acquire/emulator"
	"edged/acquire/simrig"
)

const (
	longestLife = 100_000 * time.Hour
	maxFaults   = 100
	// The emulated MCC 172 has no anti-alias filter, so a tone must lie where the real one's is flat.
	highestToneHz, aliasFreeShare = 1400, 0.453
)

type simulated struct {
	Seed        uint64       `toml:"seed"`
	Life        string       `toml:"life"`
	Speedup     float64      `toml:"speedup"`
	InService   bool         `toml:"in_service"`
	Fault       simrig.Fault `toml:"fault"`
	Duty        simrig.Duty  `toml:"duty"`
	PartialArcs bool         `toml:"partial_arcs"`
}

type emulation struct {
	ToneHz float64 `toml:"tone_hz"`
	ToneG  float64 `toml:"tone_g"`
	Faults []fault `toml:"fault"`
}

type fault struct {
	Kind    emulator.Kind `toml:"kind"`
	At      string        `toml:"at"`
	For     string        `toml:"for"`
	Channel int           `toml:"channel"`
	Amount  float64       `toml:"amount"`
}

// faultAmounts holds the range of each kind's amount. Most take none.
var faultAmounts = map[emulator.Kind][2]float64{
	emulator.Unplug: {}, emulator.Short: {}, emulator.Stall: {}, emulator.Reset: {}, emulator.Dead: {},
	emulator.Shake: {1e-6, 1e6}, emulator.Preempt: {1e-9, 1}, emulator.Corrupt: {1e-9, 1}, emulator.Clock: {0.1, 4},
}

func (s simulated) rig(snapshot time.Duration) (simrig.Opts, error) {
	life, err := wholeSeconds("source.simulated.life", s.Life, snapshot, longestLife)
	return simrig.Opts{
		Seed: s.Seed, Life: life, Snapshot: snapshot, Speedup: s.Speedup,
		Fault: s.Fault, InService: s.InService, Duty: s.Duty, PartialArcs: s.PartialArcs,
	}, cmp.Or(err, s.check())
}

func (s simulated) check() error {
	switch {
	case !(s.Speedup >= 1):
		return fmt.Errorf("source.simulated.speedup = %g: must be 1 or more, or inf", s.Speedup)
	case s.Fault != "" && !slices.Contains(simrig.Faults, s.Fault):
		return fmt.Errorf("source.simulated.fault = %q: must be one of %q", s.Fault, simrig.Faults)
	case s.Duty != "" && !slices.Contains(simrig.Duties, s.Duty):
		return fmt.Errorf("source.simulated.duty = %q: must be one of %q", s.Duty, simrig.Duties)
	case s.Duty != "" && s.InService:
		return fmt.Errorf("source.simulated.duty = %q: in_service is another way to run the rig, so set only one",
			s.Duty)
	case s.Duty == "" && s.PartialArcs:
		return errors.New("source.simulated.partial_arcs = true: this needs source.simulated.duty")
	}
	return nil
}

// useRig gives c the simulated rig, with no converter in between, and its bearings.
func (f file) useRig(c *Config, snapshot time.Duration) error {
	if f.Source.Emulated || f.Source.Emulator != nil {
		return errors.New(`source.kind = "simulated" has no converter to emulate: name one, such as "ads131m04"`)
	}
	if err := f.Source.checkRate(); err != nil {
		return err
	}
	opts, err := f.Source.Simulated.rig(snapshot)
	if err != nil {
		return err
	}
	c.Bearings, err = f.bearings(simrig.Channels)
	if err != nil {
		return err
	}
	tachos, err := f.tachos(simrig.TachoChannel, simrig.RateHz)
	if err != nil {
		return err
	}
	opts.Tacho = len(tachos) > 0
	if opts.Tacho && tachos[0] != simrig.TachoChannel {
		return fmt.Errorf("tacho_channel = %d: the simulated rig's pulses are on channel %d",
			tachos[0], simrig.TachoChannel)
	}
	c.Source = simrig.New(opts)
	return nil
}

// emulate returns the source that opts describes, with emulated hardware under its driver.
func (s source) emulate(opts adc.Opts, wiring []wired) (acquire.Source, error) {
	rigOpts, err := s.Simulated.rig(opts.Snapshot)
	if err != nil {
		return nil, err
	}
	rig, e := simrig.New(rigOpts), cmp.Or(s.Emulator, new(emulation))
	hardware := emulator.Opts{Signal: emulator.NewRig(rig), Seed: rigOpts.Seed}
	opts.Kind, opts.Origin = "emulated", rig.Format().Origin
	if e.ToneHz != 0 || e.ToneG != 0 {
		tone := emulator.Tone{Hz: e.ToneHz, PeakG: cmp.Or(e.ToneG, 1)}
		hardware.Signal = tone
		opts.Origin = fmt.Sprintf("a simulated tone of %g g at %g Hz", tone.PeakG, tone.Hz)
		highestHz := max(highestToneHz, math.Round(aliasFreeShare*float64(s.RateHz)))
		err = cmp.Or(
			within("source.emulator.tone_hz", tone.Hz, 0.1, highestHz),
			within("source.emulator.tone_g", tone.PeakG, 0, 100))
	}
	if err != nil {
		return nil, err
	}
	for _, w := range wiring {
		hardware.Sensors = append(hardware.Sensors, emulator.Sensor{
			Channel: w.sensor.Channel, MVPerG: w.mvPerG, Gain: w.gain, BiasChannel: w.sensor.Bias.Channel,
			BiasGain: w.sensor.Bias.Gain,
		})
	}
	for _, channel := range opts.Tachos {
		hardware.Tachos = append(hardware.Tachos, emulator.Tacho{Channel: channel, Volts: rig.TachoV})
	}
	if len(e.Faults) > maxFaults {
		return nil, fmt.Errorf("%d [[source.emulator.fault]] tables, over the limit of %d", len(e.Faults), maxFaults)
	}
	for i, f := range e.Faults {
		parsed, err := f.parse(hardware.Sensors)
		if err != nil {
			return nil, fmt.Errorf("[[source.emulator.fault]] %d: %w", i+1, err)
		}
		hardware.Faults = append(hardware.Faults, parsed)
	}
	b := emulator.New(s.chips()[s.Kind].emulated, hardware)
	opts.Clock = b
	opts.Converter, err = s.driver(b)
	return &emulator.Source{Source: adc.New(opts), Board: b, End: rigOpts.End(),
		Pacer: acquire.Pacer{Speedup: rigOpts.Speedup}}, err
}

func (f fault) parse(sensors []emulator.Sensor) (parsed emulator.Fault, err error) {
	parsed = emulator.Fault{Kind: f.Kind, Channel: f.Channel, Amount: f.Amount}
	amounts, known := faultAmounts[f.Kind]
	ofSensor := f.Kind == emulator.Unplug || f.Kind == emulator.Short || f.Kind == emulator.Shake
	var atErr, forErr error
	parsed.At, atErr = time.ParseDuration(cmp.Or(f.At, "0s"))
	parsed.For, forErr = time.ParseDuration(cmp.Or(f.For, "0s"))
	switch {
	case !known:
		return parsed, fmt.Errorf("kind = %q: must be one of %s", f.Kind, names(faultAmounts))
	case atErr != nil || forErr != nil || min(parsed.At, parsed.For) < 0 || max(parsed.At, parsed.For) > longestLife:
		return parsed, fmt.Errorf(`at = %q, for = %q: write times as in "90s" or "200ms"`, f.At, f.For)
	case f.Kind == emulator.Stall && (parsed.For == 0 || parsed.For > longestSnapshot):
		return parsed, fmt.Errorf("for = %q: a stall needs a length, up to %s", f.For, longestSnapshot)
	case f.Channel != 0 && !(ofSensor && slices.ContainsFunc(sensors, func(s emulator.Sensor) bool {
		return s.Channel == f.Channel
	})):
		return parsed, fmt.Errorf("channel = %d: only unplug, short and shake take one, "+
			"which a bearing must listen to", f.Channel)
	}
	return parsed, within("amount", f.Amount, amounts[0], amounts[1])
}
