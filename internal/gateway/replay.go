package gateway

import (
	"cmp"
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"edged/dsp"
	"edged/internal/monitor"
)

// binsAhead evens out the pace of a recording's two halves, with 2 MB of spectra.
const binsAhead = 1 << 18

// Replay monitors a recording to its end, as fast as it can be read. It takes no commands.
func (g *Gateway) Replay(ctx context.Context) error { return g.delivering(ctx, g.watchRecording) }

// watchRecording runs the monitor's two halves on a core each. The snapshots
// before a bad file are still assessed.
func (g *Gateway) watchRecording(ctx context.Context) error {
	type extracted struct {
		*monitor.Features
		took time.Duration
	}
	binsEach := len(g.format.Channels) * dsp.SegmentLength(g.format.SnapshotFrames) / 2
	queue := make(chan extracted, binsAhead/binsEach)
	assessing, ctx := errgroup.WithContext(ctx)
	assessing.Go(func() error {
		if err := g.start(); err != nil {
			return err
		}
		for next := range queue {
			next.Arrived = time.Now().Add(-next.took) // waiting in the queue is no latency
			if err := context.Cause(ctx); err != nil {
				return err
			}
			readings, err := g.assess(next.Features)
			if err != nil {
				return err
			}
			if err := g.handOn(readings, next.Features); err != nil {
				return err
			}
			if err := g.keepPace(ctx); err != nil {
				return err
			}
		}
		return nil
	})
	extractor := g.newExtractor(func(f *monitor.Features) error {
		select {
		case queue <- extracted{f, time.Since(f.Arrived)}:
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	})
	err := g.feed(ctx, extractor)
	close(queue)
	return cmp.Or(assessing.Wait(), err)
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
