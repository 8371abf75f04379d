// Package gateway joins a source, the monitor, the store and the publisher.
// `edged run` and `edged replay` differ only in how they set it up.
package gateway

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"edged/acquire"
	"edged/infer"
	"edged/internal/monitor"
	"edged/internal/store"
	"edged/publish"
	"edged/systemd"
)

// unstoredStream stands in readings that are neither kept nor sent.
const unstoredStream = "none"

// Opts sets up a Gateway.
type Opts struct {
	Name            string
	Source          acquire.Source
	Bearings        []monitor.Settings
	Library, Models string
	// SpareModels, if set, stands in for Models that cannot be loaded at the start.
	// If it cannot be loaded either, the gateway runs without models.
	SpareModels string
	// StateDir may be empty, to keep nothing.
	StateDir string
	Broker   publish.Broker
	Log      *slog.Logger
	// SummaryEvery is the signal time between a bearing's summary lines, or 0 for none.
	SummaryEvery time.Duration
	// Stored, if set, is called with each snapshot's readings once they are stored.
	Stored func([]monitor.Reading) error
	// Progress, if set, is called after each block, whether or not it had samples.
	Progress func()
	// DrainTimeout limits the wait for the broker after the source has ended
	// or failed. With 0 there is no limit.
	DrainTimeout time.Duration
}

// Gateway watches the bearings of one source.
type Gateway struct {
	opts   Opts
	bundle atomic.Pointer[infer.Bundle]
	// errands are run between two blocks.
	errands   chan func()
	store     *store.Store       // nil if nothing is kept or sent
	publisher *publish.Publisher // nil without a broker
	bearings  []*watched
	narrator  sourceNarrator
	speeds    tachometer
}

type watched struct {
	*monitor.Bearing
	setup    string
	narrator narrator
	// channels is for Status, which is called from other goroutines.
	channels atomic.Pointer[[]monitor.Channel]
}

// Open loads the models and resumes from the store.
func Open(opts Opts) (*Gateway, error) {
	g := &Gateway{opts: opts, errands: make(chan func())}
	if err := g.open(); err != nil {
		return nil, errors.Join(err, g.Close())
	}
	return g, nil
}

func (g *Gateway) open() (err error) {
	format := g.opts.Source.Format()
	g.narrator = sourceNarrator{log: g.opts.Log, format: format}
	identity := monitor.Identity{Gateway: g.opts.Name, Source: format.Kind, Stream: unstoredStream, Origin: format.Origin}
	if g.opts.StateDir != "" || g.opts.Broker.IsSet() {
		if g.store, err = store.Open(g.opts.StateDir, format.Origin); err != nil {
			return err
		}
		identity.Stream = g.store.Stream
	}
	g.speeds = tachometer{log: g.opts.Log, standsFor: max(speedStandsFor, 2*format.SnapshotLength()), topics: map[string]*reports{}}
	var speedTopics []string
	for _, settings := range g.opts.Bearings {
		if settings.SpeedTopic != "" && !slices.Contains(speedTopics, settings.SpeedTopic) {
			speedTopics = append(speedTopics, settings.SpeedTopic)
		}
		g.bearings = append(g.bearings, &watched{
			Bearing:  monitor.NewBearing(identity, settings, nil),
			setup:    describeSetup(format, settings.Channels),
			narrator: narrator{log: g.opts.Log, summaryEvery: g.opts.SummaryEvery},
		})
	}
	if g.opts.Broker.IsSet() {
		g.publisher = publish.New(publish.Opts{
			Broker: g.opts.Broker, Gateway: g.opts.Name, Bearings: g.names(), Stream: identity.Stream,
			Log:    g.opts.Log.With(systemd.Subject("broker")),
			Topics: speedTopics, Heard: func(topic string, payload []byte) { g.speeds.hear(topic, payload, time.Now()) },
		}, g.store)
	}
	if g.store != nil {
		if err := g.resume(); err != nil {
			return err
		}
	}
	return g.openModels()
}

func (g *Gateway) names() (names []string) {
	for _, b := range g.bearings {
		names = append(names, b.Settings.Name)
	}
	return names
}

// describeSetup names all that a baseline depends on. Stores hold this text, so a
// change to it needs a migration.
func describeSetup(format acquire.Format, channels []int) string {
	setup := fmt.Sprintf("channels %v at %g Hz in snapshots of %d samples", channels, format.RateHz, format.SnapshotFrames)
	if format.Converter == "" {
		return setup
	}
	var scales []float64
	for _, number := range channels {
		scales = append(scales, 1000*format.Sensors[number].VoltsPerG)
	}
	return fmt.Sprintf("%s from %s at %.6g mV/g", setup, format.Converter, scales)
}

func (g *Gateway) resume() error {
	for _, b := range g.bearings {
		state, err := g.store.Load(b.Settings.Name, b.setup)
		if err != nil {
			return err
		}
		if state != nil {
			b.State = *state
		}
	}
	done, err := g.store.Snapshots()
	g.opts.Source.Skip(done)
	return err
}

// Close releases the store and the models.
func (g *Gateway) Close() error {
	if bundle := g.bundle.Load(); bundle != nil {
		bundle.Close()
	}
	if g.store == nil {
		return nil
	}
	return g.store.Close()
}

// RequireBroker connects now, so that an unreachable broker is an error and not
// an outage to wait out.
func (g *Gateway) RequireBroker(ctx context.Context) error {
	if g.publisher == nil {
		return nil
	}
	return g.publisher.Connect(ctx)
}

// Run monitors until the source ends or fails, and then lets the publisher
// finish. When ctx is done, what is unsent stays in the outbox.
func (g *Gateway) Run(ctx context.Context) error {
	for _, b := range g.bearings {
		b.narrator.start(b.Bearing)
	}
	if g.publisher == nil {
		return g.watch(ctx)
	}
	sending, stopSending := context.WithCancel(ctx)
	defer stopSending()
	finish, sent := make(chan struct{}), make(chan error)
	go func() { sent <- g.publisher.Run(sending, finish) }()

	err := g.watch(ctx)
	close(finish)
	if g.opts.DrainTimeout > 0 {
		defer time.AfterFunc(g.opts.DrainTimeout, stopSending).Stop()
	}
	if sendErr := <-sent; err == nil && sendErr != nil {
		return ctx.Err()
	}
	return err
}

func (g *Gateway) watch(ctx context.Context) error {
	extractor := monitor.NewExtractor(g.opts.Source.Format(), g.take)
	return acquire.Stream(ctx, g.opts.Source, func(b *acquire.Block) error {
		select {
		case errand := <-g.errands:
			errand()
		default:
		}
		g.narrator.hear(b)
		err := extractor.Add(b)
		if g.opts.Progress != nil {
			g.opts.Progress()
		}
		return err
	})
}

// betweenBlocks runs an errand on the monitor's goroutine.
func (g *Gateway) betweenBlocks(ctx context.Context, errand func() error) error {
	done := make(chan error, 1)
	select {
	case g.errands <- func() { done <- errand() }:
		return <-done
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (g *Gateway) take(f *monitor.Features) error {
	g.narrator.tell(f)
	f.RPMs = g.speeds.take(f.Arrived)
	monitors, entries := make([]*monitor.Bearing, len(g.bearings)), make([]store.Entry, len(g.bearings))
	for i, b := range g.bearings {
		monitors[i] = b.Bearing
	}
	for i, out := range monitor.AssessAll(monitors, f) {
		b := g.bearings[i]
		entries[i] = store.Entry{Setup: b.setup, State: &b.State, Outcome: out}
		// Before the store: an alarm must reach the journal even if the disk is full.
		b.narrator.tell(entries[i].Outcome, f.Span)
		b.channels.Store(new(entries[i].Channels))
	}
	if g.store != nil {
		if err := g.store.Commit(entries, g.publisher != nil); err != nil {
			return err
		}
	}
	if g.publisher != nil {
		g.publisher.Wake()
	}
	if g.opts.Stored == nil {
		return nil
	}
	readings := make([]monitor.Reading, len(entries))
	for i, e := range entries {
		readings[i] = e.Reading
	}
	return g.opts.Stored(readings)
}
