// Package gateway joins a source, the monitor, the store and the publisher.
// `edged run` and `edged replay` differ only in how they set it up.
package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"edged/acquire"
	"edged/infer"
	"edged/internal/control"
	"edged/internal/install"
	"edged/internal/monitor"
	"edged/internal/store"
	"edged/publish"
)

// unstoredStream stands in readings that are neither kept nor sent.
const unstoredStream = "none"

// Opts sets up a Gateway.
type Opts struct {
	Name            string
	Source          acquire.Source
	Bearings        []monitor.Settings
	Library, Models string
	// StateDir may be empty, to keep nothing.
	StateDir string
	Broker   publish.Broker
	Log      *slog.Logger
	// SummaryEvery is the signal time between a bearing's summary lines, or 0 for none.
	SummaryEvery time.Duration
	// Stored, if set, is called with each reading once it is stored.
	Stored func(monitor.Reading) error
	// DrainTimeout limits the wait for the broker after the source has ended
	// or failed. With 0 there is no limit.
	DrainTimeout time.Duration
}

// Gateway watches the bearings of one source.
type Gateway struct {
	opts      Opts
	bundle    *infer.Bundle
	store     *store.Store       // nil if nothing is kept or sent
	publisher *publish.Publisher // nil without a broker
	bearings  []*watched
}

type watched struct {
	*monitor.Bearing
	setup    string
	narrator narrator
}

// Open loads the models and resumes from the store.
func Open(opts Opts) (*Gateway, error) {
	g := &Gateway{opts: opts}
	if err := g.open(); err != nil {
		return nil, errors.Join(err, g.Close())
	}
	return g, nil
}

func (g *Gateway) open() (err error) {
	if err := infer.LoadRuntime(g.opts.Library); err != nil {
		return err
	}
	if g.bundle, err = infer.Open(g.opts.Models); err != nil {
		return err
	}
	format := g.opts.Source.Format()
	identity := monitor.Identity{Gateway: g.opts.Name, Source: format.Kind, Stream: unstoredStream}
	if g.opts.StateDir != "" || g.opts.Broker.IsSet() {
		if g.store, err = store.Open(g.opts.StateDir, format.Origin); err != nil {
			return err
		}
		identity.Stream = g.store.Stream
	}
	var names []string
	for _, settings := range g.opts.Bearings {
		names = append(names, settings.Name)
		g.bearings = append(g.bearings, &watched{
			Bearing:  monitor.NewBearing(identity, settings, g.bundle),
			setup:    fmt.Sprintf("channels %v at %g Hz in snapshots of %d samples", settings.Channels, format.RateHz, format.SnapshotFrames),
			narrator: narrator{log: g.opts.Log, summaryEvery: g.opts.SummaryEvery},
		})
	}
	if g.opts.Broker.IsSet() {
		g.publisher = publish.New(publish.Opts{
			Broker: g.opts.Broker, Gateway: g.opts.Name, Bearings: names, Stream: identity.Stream, Log: g.opts.Log,
		}, g.store)
	}
	if g.store == nil {
		return nil
	}
	return g.resume()
}

func (g *Gateway) resume() error {
	for _, b := range g.bearings {
		state, steps, err := g.store.Load(b.Settings.Name, b.setup)
		if err == nil && state != nil {
			err = b.Resume(*state, steps)
		}
		if err != nil {
			return err
		}
	}
	done, err := g.store.Snapshots()
	g.opts.Source.Skip(done)
	return err
}

// Close releases the store and the models.
func (g *Gateway) Close() error {
	if g.bundle != nil {
		g.bundle.Close()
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
		return monitor.Extract(ctx, g.opts.Source, g.take)
	}
	sending, stopSending := context.WithCancel(ctx)
	defer stopSending()
	finish, sent := make(chan struct{}), make(chan error)
	go func() { sent <- g.publisher.Run(sending, finish) }()

	err := monitor.Extract(ctx, g.opts.Source, g.take)
	close(finish)
	if g.opts.DrainTimeout > 0 {
		defer time.AfterFunc(g.opts.DrainTimeout, stopSending).Stop()
	}
	if sendErr := <-sent; err == nil && sendErr != nil {
		return ctx.Err()
	}
	return err
}

func (g *Gateway) take(f *monitor.Features) error {
	entries := make([]store.Entry, len(g.bearings))
	for i, b := range g.bearings {
		entries[i] = store.Entry{Setup: b.setup, State: &b.State, Outcome: b.Assess(f)}
		// Before the store: an alarm must reach the journal even if the disk is full.
		b.narrator.tell(entries[i].Outcome, f.Span)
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
	for _, e := range entries {
		if err := g.opts.Stored(e.Reading); err != nil {
			return err
		}
	}
	return nil
}

// Status implements control.Daemon, for a gateway with a state folder. It reads
// the store and not the monitor, so any goroutine may call it.
func (g *Gateway) Status() (status control.Status, err error) {
	status = control.Status{
		Gateway: g.opts.Name, Version: install.Version(), Source: g.opts.Source.Format().Origin, Model: g.bundle.ID(),
		Broker: g.opts.Broker.String(), Connected: g.publisher != nil && g.publisher.Connected(),
	}
	for _, settings := range g.opts.Bearings {
		bearing := control.Bearing{Name: settings.Name}
		reading, err := g.store.Latest(settings.Name)
		if reading != nil {
			err = json.Unmarshal(reading, &bearing.Latest)
		}
		if err != nil {
			return status, err
		}
		status.Bearings = append(status.Bearings, bearing)
	}
	status.Backlog, err = g.store.Backlog()
	return status, err
}
