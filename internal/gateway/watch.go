package gateway

import (
	"cmp"
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"edged/acquire"
	"edged/dsp"
	"edged/internal/monitor"
	"edged/internal/store"
	"edged/systemd"
)

// binsAhead evens out the pace of a recording's two halves, with 2 MB of spectra.
const binsAhead = 1 << 18

func (g *Gateway) watch(ctx context.Context) error {
	if g.narrator.format.Kind == acquire.Recorded {
		return g.watchRecording(ctx)
	}
	_ = g.exclusively(ctx, func() error { // extract meets the same error
		g.introduce()
		return nil
	})
	return g.extract(ctx, func(f *monitor.Features) error {
		defer collectIfDue()
		return g.assess(ctx, f)
	})
}

func (g *Gateway) introduce() {
	for _, b := range g.bearings {
		b.narrator.start(b.Bearing)
	}
	if g.opts.Started != nil {
		g.opts.Started()
	}
}

// watchRecording runs the monitor's two halves on a core each. The snapshots
// before a bad file are still assessed. A replay takes no commands, which would need both halves to rest.
func (g *Gateway) watchRecording(ctx context.Context) error {
	type extracted struct {
		*monitor.Features
		took time.Duration
	}
	format := g.narrator.format
	queue := make(chan extracted, binsAhead/(len(format.Channels)*dsp.SegmentLength(format.SnapshotFrames)/2))
	assessing, ctx := errgroup.WithContext(ctx)
	assessing.Go(func() error {
		if g.loadsModelsLate() {
			if err := g.openModels(); err != nil {
				return err
			}
		}
		g.introduce()
		for next := range queue {
			next.Arrived = time.Now().Add(-next.took) // waiting in the queue is no latency
			if err := context.Cause(ctx); err != nil {
				return err
			}
			if err := g.assess(ctx, next.Features); err != nil {
				return err
			}
		}
		return nil
	})
	err := g.extract(ctx, func(f *monitor.Features) error {
		select {
		case queue <- extracted{f, time.Since(f.Arrived)}:
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	})
	close(queue)
	return cmp.Or(assessing.Wait(), err)
}

// extract gives take each snapshot's features.
func (g *Gateway) extract(ctx context.Context, take func(*monitor.Features) error) error {
	extractor := monitor.NewExtractor(g.opts.Source.Format(), take, g.opts.Bearings...)
	extractor.Reports = g.speeds.take
	if g.recorder != nil {
		extractor.Tap = g.recorder
	}
	return acquire.Stream(ctx, g.opts.Source, func(b *acquire.Block) error {
		g.narrator.hear(b)
		if err := g.exclusively(ctx, func() error { return extractor.Add(b) }); err != nil {
			return err
		}
		if g.opts.Progress != nil {
			g.opts.Progress()
		}
		return nil
	})
}

// assess takes a snapshot, and then gets ready for the next.
func (g *Gateway) assess(ctx context.Context, f *monitor.Features) error {
	if err := g.take(f); err != nil {
		return err
	}
	for _, b := range g.bearings {
		b.Forecaster.Prepare()
	}
	return g.keepPace(ctx)
}

// keepPace waits for the broker while an outbox in memory is long.
func (g *Gateway) keepPace(ctx context.Context) error {
	const mostWaiting, checkEvery, poll = 1000, 100, 50 * time.Millisecond
	if g.publisher == nil || g.opts.Store.Dir != "" || g.store.Snapshots()%checkEvery > 0 {
		return nil
	}
	for ; ctx.Err() == nil; time.Sleep(poll) {
		if waiting, err := g.store.Backlog(); err != nil || waiting < mostWaiting {
			return err
		}
	}
	return ctx.Err()
}

// exclusively does work on the monitor, while no other block or command does.
func (g *Gateway) exclusively(ctx context.Context, work func() error) error {
	if err := g.busy.Acquire(ctx, 1); err != nil {
		return err
	}
	defer g.busy.Release(1)
	return work()
}

func (g *Gateway) take(f *monitor.Features) error {
	g.narrator.tell(f)
	if g.narrator.format.Kind != acquire.Recorded {
		f.ClockSynced = systemd.ClockSynced()
	}
	monitors, entries := make([]*monitor.Bearing, len(g.bearings)), make([]store.Entry, len(g.bearings))
	for i, b := range g.bearings {
		monitors[i] = b.Bearing
	}
	for i, out := range monitor.AssessAll(monitors, f) {
		b := g.bearings[i]
		entries[i] = store.Entry{Setup: b.setup, State: &b.State, Outcome: out}
		// Before the store: an alarm must reach the journal even if the disk is full.
		b.narrator.tell(entries[i].Outcome, f.Span)
		b.latest.Store(&out)
	}
	g.notePresent()
	if g.store != nil {
		if err := g.store.Commit(entries, g.publisher != nil); err != nil {
			return err
		}
	}
	readings := make([]monitor.Reading, len(entries))
	for i := range entries {
		readings[i] = entries[i].Reading // with the stream that the store gave it
		g.opts.View.Read(readings[i], entries[i].State)
	}
	if g.narrator.format.Kind != acquire.Recorded {
		g.budget.count(readings)
		g.clock.follow(f.End)
		g.readAt.Store(new(time.Now()))
	}
	if g.publisher != nil {
		g.publisher.Wake()
	}
	g.noteForRecorder(f)
	if g.opts.Stored == nil {
		return nil
	}
	return g.opts.Stored(readings)
}
