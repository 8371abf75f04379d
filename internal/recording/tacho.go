package recording

import (
	"fmt"
	"log/slog"
	"slices"
)

// markTacho implements form.
func (s *channelSet) markTacho(channel int) int {
	s.tacho = channel
	return channel
}

// markTacho implements form. A kept waveform knows its own, whichever input of the gateway that was.
func (f *wavForm) markTacho(channel int) int {
	if f.numbers == nil {
		f.tacho = channel
	}
	return f.tacho
}

// addTacho puts the channel with the pulses after the chosen ones.
func (r *Recording) addTacho(channel int) error {
	switch available := len(r.contents.names); {
	case r.opts.Tacho == 0:
		return nil
	case channel == 0:
		r.warnings.say(slog.LevelWarn, "%s was kept without a tachometer, so it is read without one.", r.path)
		return nil
	case channel < 1 || channel > available:
		return fmt.Errorf("the tachometer's channel %d: %s has channels 1 to %d; give its own with --tacho-channel",
			channel, r.path, available)
	case slices.Contains(r.format.Channels, channel):
		return fmt.Errorf("channel %d holds the tachometer's pulses: take it out of --channels", channel)
	}
	r.format.Channels = slices.Concat(r.format.Channels, []int{channel})
	r.format.Tachos = []int{channel}
	return nil
}

// accelerometers counts the channels before the tachometer's.
func (r *Recording) accelerometers() int { return len(r.format.Channels) - len(r.format.Tachos) }
