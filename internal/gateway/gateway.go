// Package gateway joins a source, the monitor, the store and the publisher.
// `edged run` and `edged replay` differ only in how they set it up.
package gateway

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"edged/acquire"
	"edged/infer"
	"edged/internal/monitor"
	"edged/internal/naming"
	"edged/internal/plant"
	"edged/internal/store"
	"edged/internal/waveform"
	"edged/publish"
	"edged/systemd"
)

// unstoredStream stands in readings that are neither kept nor sent.
const unstoredStream = "none"

// Opts sets up a Gateway.
type Opts struct {
	// Name is the host's name and the store's own if it is empty.
	Name     string
	Source   acquire.Source
	Bearings []monitor.Settings
	// Roster tells renamed bearings from removed ones. A replay has none.
	Roster          naming.Roster
	Library, Models string
	// FallbackModels, if set, stands in for Models that cannot be loaded at the start.
	// If it cannot be loaded either, the gateway runs without models.
	FallbackModels string
	// Store may have no Dir, to keep nothing. Its Origin, Log and NoHistory are filled in.
	// Its BudgetBytes include the waveforms, which are kept only if there is a budget.
	Store store.Opts
	// Idle opens it only for Apply, so that a reset can follow a change of setup.
	Idle   bool
	Broker publish.Broker
	Log    *slog.Logger
	// View, if set, is kept up to date. It needs a state folder.
	View *plant.View
	// Commands, if set, gets those that come over MQTT.
	Commands chan<- publish.Command
	// SummaryEvery is the signal time between a bearing's summary lines, or 0 for none.
	SummaryEvery time.Duration
	// Started, if set, is called by Run once the models are loaded.
	Started func()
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
	// busy is held while a block or a command is worked on. Unlike a mutex, a wait for it can be given up.
	busy *semaphore.Weighted
	// acted tells Stay that a command has left events to send.
	acted     chan struct{}
	clock     clock
	store     *store.Store       // nil if nothing is kept or sent
	publisher *publish.Publisher // nil without a broker
	recorder  *waveform.Recorder // nil if no waveforms are kept
	bearings  []*watched
	// departed lists the names that bearings had until they were removed or renamed.
	departed []string
	narrator sourceNarrator
	speeds   tachometer
	budget   budget
	// readAt is when the newest reading was stored. Its own time may step.
	readAt atomic.Pointer[time.Time]
}

type watched struct {
	*monitor.Bearing
	// setup is the config's, and storedSetup that of the baselines. They differ only when Idle.
	setup, storedSetup string
	narrator           narrator
	// latest and present are for other goroutines.
	latest  atomic.Pointer[monitor.Outcome]
	present atomic.Pointer[Present]
}

// Open resumes from the store, and loads the models, unless Run does.
func Open(opts Opts) (*Gateway, error) {
	g := &Gateway{opts: opts, busy: semaphore.NewWeighted(1), acted: make(chan struct{}, 1)}
	if err := g.open(); err != nil {
		return nil, errors.Join(err, g.Close())
	}
	return g, nil
}

func (g *Gateway) open() (err error) {
	format := g.opts.Source.Format()
	g.narrator = sourceNarrator{log: g.opts.Log, format: format}
	g.clock.log = g.opts.Log.With(systemd.Subject("clock"))
	g.budget.log = g.opts.Log.With(systemd.Subject("budget"))
	identity := monitor.Identity{Gateway: g.opts.Name, Source: format.Kind, Stream: unstoredStream,
		Origin: format.Origin}
	waveformBytes := g.opts.Store.BudgetBytes / waveformParts
	g.opts.Store.BudgetBytes -= waveformBytes
	if g.opts.Store.Dir != "" || g.opts.Broker.IsSet() {
		g.opts.Store.Origin, g.opts.Store.Log, g.opts.Store.NoHistory = format.Origin, g.opts.Log,
			g.opts.Store.Dir == ""
		g.store, err = store.Open(g.opts.Store)
		if err != nil {
			return err
		}
		g.opts.Name = cmp.Or(g.opts.Name, defaultName(g.store.ID))
		identity.Gateway, identity.Stream = g.opts.Name, g.store.Stream()
	}
	for _, settings := range g.opts.Bearings {
		g.bearings = append(g.bearings, &watched{
			Bearing:  monitor.NewBearing(identity, settings, nil),
			setup:    describeSetup(format, settings.Channels),
			narrator: narrator{log: g.opts.Log, summaryEvery: g.opts.SummaryEvery},
		})
	}
	if g.store != nil {
		if err := g.resume(); err != nil {
			return err
		}
	}
	g.resumeView()
	g.setUpDelivery()
	g.notePresent()
	if g.opts.Idle {
		return nil
	}
	if err := g.startRecorder(waveformBytes); err != nil {
		return err
	}
	if g.loadsModelsLate() {
		return nil
	}
	return g.openModels()
}

// loadsModelsLate is true for a replay that neither keeps nor sends. It has nothing
// to spoil by starting, so it reads its first files while the models load.
func (g *Gateway) loadsModelsLate() bool {
	return g.store == nil && g.narrator.format.Kind == acquire.Recorded
}

// defaultName adds to the host's name, because every new Pi has the same one.
func defaultName(storeID string) string {
	const suffixLength, mostOfHost = 5, 50
	host, _ := os.Hostname() // an empty one is replaced
	host = host[:min(len(host), mostOfHost)]
	if naming.Check(host) != nil {
		host = "gateway"
	}
	return host + "-" + storeID[:min(len(storeID), suffixLength)]
}

// Name returns the gateway's name in topics.
func (g *Gateway) Name() string { return g.opts.Name }

func (g *Gateway) names() (names []string) {
	for _, b := range g.bearings {
		names = append(names, b.Settings.Name)
	}
	return names
}

// Close finishes the waveforms, and releases the store and the models.
func (g *Gateway) Close() error {
	_ = g.busy.Acquire(context.Background(), 1) // for good, so that no command follows
	if g.recorder != nil {
		g.recorder.Close()
	}
	if bundle := g.bundle.Load(); bundle != nil {
		bundle.Close()
	}
	if g.store == nil {
		return nil
	}
	return g.store.Close()
}
