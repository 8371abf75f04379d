package eventlog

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

// Source logs how the samples come in.
type Source struct {
	log    *slog.Logger
	format acquire.Format
	outage atomic.Pointer[string]
}

// NewSource returns the log of a source that has given nothing yet.
func NewSource(log *slog.Logger, format acquire.Format) *Source {
	return &Source{log: log, format: format}
}

// Outage says why no samples come, and is nil while they do. Any goroutine may call it.
func (s *Source) Outage() *string { return s.outage.Load() }

// Block reports an outage at once, and not only when its snapshot ends.
func (s *Source) Block(b *acquire.Block) {
	if b.Notice != "" {
		say(s.on("converter setup"), slog.LevelWarn, "Warning: %s.", b.Notice)
	}
	switch outage := s.outage.Load(); {
	case b.Frames() > 0 && outage != nil:
		s.outage.Store(nil)
		say(s.on("converter"), systemd.LevelNotice, "Samples are coming from %s again.", s.format.Converter)
	case b.Frames() == 0 && b.Outage != "" && (outage == nil || b.Outage != *outage):
		s.outage.Store(new(b.Outage))
		say(s.on("converter"), slog.LevelError,
			"No samples: %s. edged keeps trying, and no bearing is watched meanwhile.", b.Outage)
	}
}

// Snapshot reports what a converter lost of one.
func (s *Source) Snapshot(f *monitor.Features) {
	sampling := f.Sampling
	if sampling.ADCResets > 0 {
		say(s.on("converter resets"), slog.LevelWarn,
			"The converter lost its settings, and had to be set up again (resets in this snapshot: %d). "+
				"Check its power supply and wiring.", sampling.ADCResets)
	}
	// An outage has been reported with its cause, and these would be its echoes.
	if s.outage.Load() != nil || f.SamplingFault() != "" {
		return
	}
	if sampling.CRCErrors > 0 {
		say(s.on("corrupted frames"), slog.LevelWarn,
			"Frames were corrupted on the SPI bus, and discarded (CRC errors in this snapshot: %d). "+
				"Shorten the wires, or lower source.spi_hz.", sampling.CRCErrors)
	}
	if missed := float64(sampling.MissedSamples) / float64(s.format.SnapshotFrames); missed >= lossWorthNoting {
		level, advice := systemd.LevelNotice, "Readings are not affected."
		if f.Bridged >= lossWorthActing {
			level = slog.LevelWarn
			advice = "Much more would be a sensor fault: lighten the gateway's load, and check the SPI wires."
		}
		say(s.on("missed samples"), level,
			"%.1f%% of a snapshot's samples were missed, the longest gap being %g ms. %s",
			100*missed, sampling.LongestGapMS, advice)
	}
}

func (s *Source) on(subject string) *slog.Logger { return s.log.With(systemd.Subject(subject)) }
