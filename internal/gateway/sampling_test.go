package gateway

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"math/rand/v2"
	"testing"

	"edged/acquire"
	"edged/internal/monitor"
	"edged/internal/store"
	"edged/internal/testkit"
)

const (
	liveRateHz, liveBlockFrames = 2000, 200
	// A snapshot this long has all the bins that the searches at the end of learning can meet.
	liveSnapshotBlocks = 82
)

// liveNoise is a live source whose pace is up to its await.
type liveNoise struct {
	blocks, total int
	await         func(block int)
}

func (*liveNoise) Skip(int64) {}

func (*liveNoise) Format() acquire.Format {
	return acquire.Format{Kind: "simulated", RateHz: liveRateHz, Channels: []int{1, 2},
		SnapshotFrames: liveSnapshotBlocks * liveBlockFrames, Live: true}
}

func (s *liveNoise) Read(_ context.Context, b *acquire.Block) error {
	s.blocks++
	if s.blocks > s.total {
		return io.EOF
	}
	b.Reset(2, liveBlockFrames)
	for _, samples := range b.Samples {
		for i := range samples {
			samples[i] = 0.1 * rand.NormFloat64()
		}
	}
	s.await(s.blocks)
	return nil
}

func openLive(tb testing.TB, src acquire.Source, stored func(monitor.Reading)) *Gateway {
	g, err := Open(Opts{
		Name: "rig", Source: src,
		Bearings: []monitor.Settings{{Bearing: acquire.Bearing{Name: "a", Channels: []int{1, 2}}}},
		Library:  testkit.Library(), Models: testkit.Models(), Store: store.Opts{Dir: tb.TempDir()},
		Log: slog.New(slog.DiscardHandler),
		Stored: func(readings []monitor.Reading) error {
			stored(readings[0])
			return nil
		},
	})
	testkit.Check(tb, err)
	tb.Cleanup(func() { testkit.Check(tb, g.Close()) })
	return g
}

func TestSamplingGoesOnThroughAReloadOf20Seconds(t *testing.T) {
	const from, to = 10, 210
	var g *Gateway
	begun, over, reloaded := make(chan struct{}), make(chan struct{}), make(chan error, 1)
	src := &liveNoise{total: 3 * liveSnapshotBlocks, await: func(block int) {
		switch block {
		case from:
			go func() {
				reloaded <- g.Reload(t.Context(), func() (string, error) {
					close(begun)
					<-over
					return testkit.Models(), nil
				})
			}()
			<-begun
		case to:
			close(over)
		}
	}}
	readings := 0
	g = openLive(t, src, func(r monitor.Reading) {
		readings++
		if r.MissedSamples > 0 {
			t.Errorf("reading %d missed %d samples", r.Seq, r.MissedSamples)
		}
	})
	if err := errors.Join(g.Run(t.Context()), <-reloaded); err != nil || readings != 3 {
		t.Errorf("%d readings: %v", readings, err)
	}
}
