// Package gateway joins a source, the monitor, the store and the publisher.
// A daemon calls Run, and a replay Replay.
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
	"edged/internal/eventlog"
	"edged/internal/monitor"
	"edged/internal/naming"
	"edged/internal/plant"
	"edged/internal/speedtopic"
	"edged/internal/store"
	"edged/internal/waveform"
	"edged/publish"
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
	// Started, if set, is called once the models are loaded.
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
	format acquire.Format
	models models
	// modelID is for other goroutines, and empty while no bundle is loaded.
	modelID atomic.Pointer[string]
	// busy is held while a block or a command is worked on. Unlike a mutex, a wait for it can be given up.
	busy *semaphore.Weighted
	// acted tells Stay that a command has left events to send.
	acted     chan struct{}
	store     *store.Store       // nil if nothing is kept or sent
	publisher *publish.Publisher // nil without a broker
	recorder  *waveform.Recorder // nil if no waveforms are kept
	bearings  []*watched
	// departed lists the names that bearings had until they were removed or renamed.
	departed []string
	speeds   *speedtopic.Tachometer

	sourceLog *eventlog.Source
	clockLog  *eventlog.Clock
	latency   *eventlog.Latency
	// readAt is when the newest reading was stored. Its own time may step.
	readAt atomic.Pointer[time.Time]
}

type watched struct {
	*monitor.Bearing
	// setup is the config's, and storedSetup that of the baselines. They differ only when Idle.
	setup, storedSetup string
	log                *eventlog.Bearing
	// latest and present are for other goroutines.
	latest  atomic.Pointer[monitor.Outcome]
	present atomic.Pointer[plant.Present]
}

// Open resumes from the store, and loads the models. Without a store, Run or Replay loads them.
func Open(opts Opts) (*Gateway, error) {
	format := opts.Source.Format()
	g := &Gateway{
		opts: opts, format: format, busy: semaphore.NewWeighted(1), acted: make(chan struct{}, 1),
		speeds:    speedtopic.New(opts.Log, format.SnapshotLength()),
		sourceLog: eventlog.NewSource(opts.Log, format),
		clockLog:  eventlog.NewClock(opts.Log),
		latency:   eventlog.NewLatency(opts.Log),
	}
	g.modelID.Store(new(""))
	if err := g.open(); err != nil {
		return nil, errors.Join(err, g.Close())
	}
	return g, nil
}

func (g *Gateway) open() error {
	waveformBytes := g.opts.Store.BudgetBytes / waveformParts
	if g.opts.Store.Dir != "" || g.opts.Broker.IsSet() {
		if err := g.openStore(g.opts.Store.BudgetBytes - waveformBytes); err != nil {
			return err
		}
	}
	g.addBearings()
	if g.store == nil {
		g.notePresent()
		return nil
	}
	if err := g.resume(); err != nil {
		return err
	}
	g.notePresent()
	g.setUpDelivery()
	if g.opts.Idle {
		return nil
	}
	if err := g.startRecorder(waveformBytes); err != nil {
		return err
	}
	return g.openModels()
}

func (g *Gateway) openStore(budgetBytes int64) (err error) {
	opts := g.opts.Store
	opts.Origin, opts.Log = g.format.Origin, g.opts.Log
	opts.BudgetBytes, opts.NoHistory = budgetBytes, opts.Dir == ""
	g.store, err = store.Open(opts)
	if err != nil {
		return err
	}
	g.opts.Name = cmp.Or(g.opts.Name, defaultName(g.store.ID))
	return nil
}

func (g *Gateway) addBearings() {
	identity := monitor.Identity{
		Gateway: g.opts.Name, Source: g.format.Kind, Stream: unstoredStream, Origin: g.format.Origin,
	}
	if g.store != nil {
		identity.Stream = g.store.Stream()
	}
	for _, settings := range g.opts.Bearings {
		g.bearings = append(g.bearings, &watched{
			Bearing: monitor.NewBearing(identity, settings, nil),
			setup:   describeSetup(g.format, settings.Channels),
			log:     eventlog.NewBearing(g.opts.Log, g.opts.SummaryEvery),
		})
	}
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
	g.models.close()
	if g.store == nil {
		return nil
	}
	return g.store.Close()
}
