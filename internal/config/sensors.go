package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"edged/acquire"
	"edged/acquire/adc"
)

const (
	longestSettle = 10 * time.Minute
	// silentNoiseMultiple leaves room for a front end's noise. It is still far
	// below the floor of a workshop.
	silentNoiseMultiple = 2.5
)

// calibration holds the keys that [sensors] sets for all and [[channel]] for one.
type calibration struct {
	MVPerG       *float64 `toml:"mv_per_g"`
	Gain         *float64 `toml:"gain"`
	SilentBelowG *float64 `toml:"silent_below_g"`
}

type sensors struct {
	calibration
	Settle   string  `toml:"settle"`
	BiasGain float64 `toml:"bias_gain"`
	BiasMinV float64 `toml:"bias_min_v"`
	BiasMaxV float64 `toml:"bias_max_v"`
}

type channel struct {
	calibration
	Number      int `toml:"number"`
	BiasChannel int `toml:"bias_channel"`
}

// defaultSensors describes a PCB 626B02, whose bias is 8 to 12 V, behind the front
// end of docs/guides/commission.md.
func defaultSensors() sensors {
	return sensors{calibration: calibration{MVPerG: new(500.0)}, Settle: "15s", BiasGain: 0.04, BiasMinV: 6,
		BiasMaxV: 16}
}

// wired is a sensor, with the two figures behind its volts for each g.
type wired struct {
	sensor       adc.Sensor
	mvPerG, gain float64
}

// wiring describes the sensor on each channel that a bearing listens to.
func (f file) wiring(spec adc.Spec) (all []wired, err error) {
	var used []int
	for _, b := range f.Bearings {
		used = append(used, b.Channels...)
	}
	used = slices.Compact(slices.Sorted(slices.Values(used)))
	own, taken := map[int]channel{}, slices.Clone(used)
	for i, c := range f.Channels {
		_, repeated := own[c.Number]
		switch {
		case repeated || !slices.Contains(used, c.Number):
			err = fmt.Errorf("number = %d: must be one of the bearings' channels %v, and have one table",
				c.Number, used)
		case c.BiasChannel != 0 && spec.PowersSensors:
			err = fmt.Errorf("bias_channel = %d: %s cannot measure a bias", c.BiasChannel, spec.Name)
		case c.BiasChannel < 0 || c.BiasChannel > spec.Inputs || slices.Contains(taken, c.BiasChannel):
			err = fmt.Errorf("bias_channel = %d: must be a spare one of the %d inputs of %s",
				c.BiasChannel, spec.Inputs, spec.Name)
		case c.BiasChannel > 0:
			taken = append(taken, c.BiasChannel)
		}
		if err != nil {
			return nil, fmt.Errorf("[[channel]] %d: %w", i+1, err)
		}
		own[c.Number] = c
	}
	for _, number := range used {
		c := own[number]
		c.Number = number
		w, err := f.wire(c, spec)
		if err != nil {
			return nil, fmt.Errorf("the sensor on channel %d: %w", number, err)
		}
		all = append(all, w)
	}
	return all, nil
}

func (f file) wire(c channel, spec adc.Spec) (w wired, err error) {
	shared := f.Sensors
	gain := cmp.Or(c.Gain, shared.Gain)
	switch {
	case gain == nil && !spec.PowersSensors && f.Source.Kind != "pipe":
		// A guess would make every level wrong, and look right.
		return w, errors.New("sensors.gain is missing: give the front end's volts out for each volt in, such as 0.2")
	case gain != nil && *gain != 1 && spec.PowersSensors:
		return w, fmt.Errorf("gain = %g: %s takes its sensors directly, so leave the key out", *gain, spec.Name)
	}
	w.mvPerG, w.gain = *cmp.Or(c.MVPerG, shared.MVPerG), *cmp.Or(gain, new(1.0))
	voltsPerG := w.mvPerG / 1000 * w.gain
	silentBelowG := *cmp.Or(c.SilentBelowG, shared.SilentBelowG, new(silentNoiseMultiple*spec.NoiseV/voltsPerG))
	w.sensor = adc.Sensor{Channel: c.Number, Sensor: acquire.Sensor{VoltsPerG: voltsPerG, SilentBelowG: silentBelowG}}
	err = cmp.Or(within("mv_per_g", w.mvPerG, 1, 10_000), within("gain", w.gain, 0.01, 1000),
		within("silent_below_g", silentBelowG, 0, 2))
	if c.BiasChannel == 0 || err != nil {
		return w, err
	}
	w.sensor.Bias = adc.Bias{Channel: c.BiasChannel, Gain: shared.BiasGain, MinV: shared.BiasMinV,
		MaxV: shared.BiasMaxV}
	err = cmp.Or(within("sensors.bias_gain", shared.BiasGain, 0.001, 1),
		within("sensors.bias_min_v", shared.BiasMinV, 0, 30),
		within("sensors.bias_max_v", shared.BiasMaxV, shared.BiasMinV, 30))
	if err == nil && shared.BiasMaxV*shared.BiasGain >= spec.MaxV {
		err = fmt.Errorf("sensors.bias_gain = %g: an open cable could not be seen, because %s clips at %g V",
			shared.BiasGain, spec.Name, spec.MaxV)
	}
	return w, err
}
