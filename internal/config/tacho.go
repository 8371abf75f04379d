package config

import (
	"fmt"
	"slices"
)

// tachos returns the source's channels that carry pulses, in order. The bearings have been checked.
func (f file) tachos(inputs int, rateHz float64) (channels []int, err error) {
	for i, b := range f.Bearings {
		if b.TachoChannel == 0 {
			continue
		}
		if err := f.checkTacho(b, inputs, rateHz); err != nil {
			return nil, fmt.Errorf("[[bearing]] %d: %w", i+1, err)
		}
		channels = append(channels, b.TachoChannel)
	}
	slices.Sort(channels)
	return slices.Compact(channels), nil
}

func (f file) checkTacho(b bearing, inputs int, rateHz float64) error {
	number := b.TachoChannel
	if number > inputs {
		return fmt.Errorf("tacho_channel = %d: the source has only channels 1 to %d", number, inputs)
	}
	for _, other := range f.Bearings {
		if slices.Contains(other.Channels, number) {
			return fmt.Errorf("tacho_channel = %d: that is an accelerometer of %s; the pulses need a spare input",
				number, other.Name)
		}
	}
	for _, c := range f.Channels {
		if c.BiasChannel == number {
			return fmt.Errorf("tacho_channel = %d: that is the bias_channel of channel %d; "+
				"the pulses need a spare input", number, c.Number)
		}
	}
	return b.CheckPulseRate(rateHz)
}
