package gateway

import (
	"log/slog"
	"sync/atomic"

	"edged/acquire"
	"edged/internal/monitor"
	"edged/systemd"
)

const (
	// Any Linux host misses the odd sample. From lossWorthNoting on, the log says
	// so, and from lossWorthActing on, it is on its way to a sensor fault.
	lossWorthNoting = 0.001
	lossWorthActing = 0.02
)

// sourceNarrator tells in the log how the samples come in.
type sourceNarrator struct {
	log    *slog.Logger
	format acquire.Format
	// outage is nil while samples come. Status reads it from other goroutines.
	outage atomic.Pointer[string]
}

// hear reports an outage at once, and not only when its snapshot ends.
func (n *sourceNarrator) hear(b *acquire.Block) {
	if b.Notice != "" {
		say(n.on("converter setup"), slog.LevelWarn, "Warning: %s.", b.Notice)
	}
	switch outage := n.outage.Load(); {
	case b.Frames() > 0 && outage != nil:
		n.outage.Store(nil)
		say(n.on("converter"), systemd.LevelNotice, "Samples are coming from %s again.", n.format.Converter)
	case b.Frames() == 0 && b.Outage != "" && (outage == nil || b.Outage != *outage):
		n.outage.Store(new(b.Outage))
		say(n.on("converter"), slog.LevelError,
			"No samples: %s. edged keeps trying, and no bearing is watched meanwhile.", b.Outage)
	}
}

func (n *sourceNarrator) tell(f *monitor.Features) {
	s := f.Sampling
	if s.ADCResets > 0 {
		say(n.on("converter resets"), slog.LevelWarn,
			"The converter lost its settings, and had to be set up again (resets in this snapshot: %d). "+
				"Check its power supply and wiring.", s.ADCResets)
	}
	// An outage has been reported with its cause, and these would be its echoes.
	// A recording reports its own gaps, with their lines.
	if n.outage.Load() != nil || f.SamplingFault() != "" || n.format.Kind == acquire.Recorded {
		return
	}
	if s.CRCErrors > 0 {
		say(n.on("corrupted frames"), slog.LevelWarn,
			"Frames were corrupted on the SPI bus, and discarded (CRC errors in this snapshot: %d). "+
				"Shorten the wires, or lower source.spi_hz.", s.CRCErrors)
	}
	if share := float64(s.MissedSamples) / float64(n.format.SnapshotFrames); share >= lossWorthNoting {
		level, advice := systemd.LevelNotice, "Readings are not affected."
		if f.Bridged >= lossWorthActing {
			level, advice = slog.LevelWarn,
				"Much more would be a sensor fault: lighten the gateway's load, and check the SPI wires."
		}
		say(n.on("missed samples"), level,
			"%.1f%% of a snapshot's samples were missed, the longest gap being %g ms. %s",
			100*share, s.LongestGapMS, advice)
	}
}

func (n *sourceNarrator) on(subject string) *slog.Logger { return n.log.With(systemd.Subject(subject)) }
