package gateway

import (
	"context"
	"time"

	"edged/acquire"
	"edged/internal/monitor"
	"edged/internal/store"
	"edged/systemd"
)

// Run monitors samples as they are taken, until the source ends or fails, or ctx is done.
func (g *Gateway) Run(ctx context.Context) error { return g.delivering(ctx, g.watch) }

func (g *Gateway) watch(ctx context.Context) error {
	if err := g.exclusively(ctx, g.start); err != nil {
		return err
	}
	extractor := g.newExtractor(func(f *monitor.Features) error {
		g.sourceLog.Snapshot(f)
		f.ClockSynced = systemd.ClockSynced()
		readings, err := g.assess(f)
		if err != nil {
			return err
		}
		g.latency.Count(readings)
		g.clockLog.Follow(f.End)
		g.readAt.Store(new(time.Now()))
		return g.handOn(readings, f)
	})
	// Not for a replay, whose other goroutine is using the models meanwhile.
	extractor.NearEnd = func() { g.models.warm() }
	return g.feed(ctx, extractor)
}

// start comes before the first reading. A gateway without a store has nothing to spoil by
// opening, so it loads its models only now, while its first samples are read.
func (g *Gateway) start() error {
	if g.store == nil {
		if err := g.openModels(); err != nil {
			return err
		}
	}
	for _, b := range g.bearings {
		b.log.Start(b.Bearing)
	}
	if g.opts.Started != nil {
		g.opts.Started()
	}
	return nil
}

// newExtractor returns one that gives take each snapshot's features.
func (g *Gateway) newExtractor(take func(*monitor.Features) error) *monitor.Extractor {
	extractor := monitor.NewExtractor(g.format, take, g.opts.Bearings...)
	extractor.Reports = g.speeds.Take
	if g.recorder != nil {
		extractor.Tap = g.recorder
	}
	return extractor
}

// feed gives an extractor the source's blocks, to their end.
func (g *Gateway) feed(ctx context.Context, extractor *monitor.Extractor) error {
	return acquire.Stream(ctx, g.opts.Source, func(b *acquire.Block) error {
		g.sourceLog.Block(b)
		if err := g.exclusively(ctx, func() error { return extractor.Add(b) }); err != nil {
			return err
		}
		if g.opts.Progress != nil {
			g.opts.Progress()
		}
		return nil
	})
}

// exclusively does work on the monitor, while no other block or command does.
func (g *Gateway) exclusively(ctx context.Context, work func() error) error {
	if err := g.busy.Acquire(ctx, 1); err != nil {
		return err
	}
	defer g.busy.Release(1)
	return work()
}

// assess returns a snapshot's readings once they are stored.
func (g *Gateway) assess(f *monitor.Features) ([]monitor.Reading, error) {
	monitors := make([]*monitor.Bearing, len(g.bearings))
	for i, b := range g.bearings {
		monitors[i] = b.Bearing
	}
	entries := make([]store.Entry, len(g.bearings))
	for i, out := range monitor.AssessAll(monitors, f) {
		b := g.bearings[i]
		entries[i] = store.Entry{Setup: b.setup, State: &b.State, Outcome: out}
		// Before the store: an alarm must reach the journal even if the disk is full.
		b.log.Snapshot(out, f.Span)
		b.latest.Store(&out)
	}
	g.notePresent()
	if g.store != nil {
		if err := g.store.Commit(entries, g.publisher != nil); err != nil {
			return nil, err
		}
	}
	readings := make([]monitor.Reading, len(entries))
	for i := range entries {
		readings[i] = entries[i].Reading // with the stream that the store gave it
		g.opts.View.Read(readings[i], entries[i].State)
	}
	return readings, nil
}

// handOn gives stored readings to all who wait for them, and then gets ready for the next snapshot.
func (g *Gateway) handOn(readings []monitor.Reading, f *monitor.Features) error {
	if g.publisher != nil {
		g.publisher.Wake()
	}
	g.noteForRecorder(f)
	if g.opts.Stored != nil {
		if err := g.opts.Stored(readings); err != nil {
			return err
		}
	}
	for _, b := range g.bearings {
		b.Forecaster.Prepare()
	}
	if g.store != nil {
		g.store.Maintain()
	}
	return nil
}
