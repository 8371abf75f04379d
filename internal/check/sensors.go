package check

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"edged/acquire"
	"edged/health"
	"edged/internal/config"
	"edged/internal/control"
	"edged/internal/monitor"
)

const (
	sampledSeconds = 4
	// One reading in mostLate may overrun the budget without a warning.
	mostLate = 100
)

// sample takes short snapshots through the daemon's own monitor until take returns
// an error, and reports whether there were any.
func (r *report) sample(ctx context.Context, cfg *config.Config, take func([]control.Bearing) error) (sampled bool) {
	format := cfg.Source.Format()
	format.SnapshotFrames = sampledSeconds * int(format.RateHz)
	extractor := monitor.NewExtractor(format, func(f *monitor.Features) error {
		if !sampled {
			sampled = true
			r.ok("ADC", "samples come from %s", format.Describe())
		}
		var bearings []control.Bearing
		for _, settings := range cfg.Bearings {
			out := monitor.NewBearing(monitor.Identity{}, settings, nil).Assess(f)
			bearings = append(bearings,
				control.Bearing{Name: settings.Name, Latest: &out.Reading, Channels: out.Channels})
		}
		return take(bearings)
	})
	r.line("", "ADC", "sampling for %d s at a time, once the sensors have settled...", sampledSeconds)
	swings := tachoSwings{}
	err := acquire.Stream(ctx, cfg.Source, func(b *acquire.Block) error {
		if b.Notice != "" {
			r.warn("ADC", "%s", b.Notice)
		}
		if b.Outage != "" && b.Frames() == 0 {
			return errors.New(b.Outage)
		}
		swings.add(format, b)
		return extractor.Add(b)
	})
	swings.judge(r, format)
	switch {
	case ctx.Err() != nil:
		return false
	case err != nil && !errors.Is(err, io.EOF):
		r.fail("ADC", "%v", err)
	case !sampled:
		r.fail("ADC", "the samples ended before %d s of them had come", sampledSeconds)
	}
	return sampled
}

func (r *report) sampleOnce(ctx context.Context, cfg *config.Config) {
	r.sample(ctx, cfg, func(bearings []control.Bearing) error {
		r.judge(bearings)
		return io.EOF
	})
}

// askDaemon leaves the converter alone, since two programs on it would spoil both.
func (r *report) askDaemon(cfg *config.Config, status control.Status) {
	r.ok("daemon", "running, so the rest is from its last snapshot. After a change to the config, restart it")
	if status.StoreTrouble != nil {
		r.fail("disk", "the store is not being written: %s. Free some space, or check the disk", *status.StoreTrouble)
	}
	if status.BudgetOverruns*mostLate > status.Readings {
		r.warn("budget", "%d of the daemon's %d readings took over %d ms. Look for an overloaded or throttled CPU",
			status.BudgetOverruns, status.Readings, monitor.BudgetMS)
	}
	unread := func(b control.Bearing) bool { return b.Latest == nil || b.Channels == nil && b.Latest.Cause == nil }
	switch {
	case status.Outage != nil:
		r.fail("ADC", "%s", *status.Outage)
	case slices.ContainsFunc(status.Bearings, unread):
		r.fail("ADC", "no snapshot yet: try again once the sensors have settled and %s have passed",
			cfg.Source.Format().SnapshotLength())
	default:
		r.ok("ADC", "samples come from %s", status.Source)
		r.judge(status.Bearings)
	}
}

func (r *report) judge(bearings []control.Bearing) {
	switch first := bearings[0]; {
	case first.Channels == nil:
		r.fail("rate", "%s: %s. Lighten the gateway's load, and check the SPI wires",
			first.Latest.Describe(), *first.Latest.Cause)
		return
	case first.Latest.CRCErrors > 0:
		r.warn("rate", "%s. Shorten the SPI wires, or lower source.spi_hz", first.Latest.Describe())
	case first.Latest.SampleRateHz == nil:
		r.warn("rate", "not measured, because this source is not live")
	default:
		r.ok("rate", "%s", first.Latest.Describe())
	}
	for _, b := range bearings {
		for _, c := range b.Channels {
			if part := fmt.Sprint("channel ", c.Number); c.Fault != nil {
				r.fail(part, "%s: %s. Check the sensor, its cable and its supply, and the keys under [sensors]",
					b.Name, c.Summary())
			} else {
				r.ok(part, "%s: %s", b.Name, c.Summary())
			}
		}
		if b.Latest.ConditionCode == int(health.Stopped) {
			r.warn("level",
				"%s reads as stopped. If the machine is turning, set stopped_below_g with `edged "+
					"check --levels 5m`", b.Name)
		}
	}
}
