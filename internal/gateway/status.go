package gateway

import (
	"encoding/json"
	"runtime"
	"slices"
	"time"

	"edged/internal/control"
	"edged/internal/install"
	"edged/internal/monitor"
	"edged/internal/plant"
	"edged/internal/store"
)

// Status implements control.Daemon, for a gateway with a state folder. It reads
// the store and not the monitor, so any goroutine may call it.
func (g *Gateway) Status() (status control.Status, err error) {
	status = control.Status{
		Gateway: g.opts.Name, Version: install.Version(), Model: *g.modelID.Load(),
		Source: g.format.Describe(), Outage: g.sourceLog.Outage(),
		Readings: g.latency.Readings.Load(), BudgetOverruns: g.latency.Overruns.Load(),
		Broker: g.opts.Broker.String(), DeliveryTroubles: []string{},
		Goroutines: runtime.NumGoroutine(),
	}
	if g.publisher != nil {
		status.Connected = g.publisher.Connected()
		status.DeliveryTroubles = append(status.DeliveryTroubles, g.publisher.Troubles()...)
	}
	if at := g.readAt.Load(); at != nil {
		status.SilenceS = new(time.Since(*at).Seconds())
	}
	if trouble := g.store.Trouble(); trouble != nil {
		status.StoreTrouble = new(trouble.Error())
	}
	for _, b := range g.bearings {
		bearing, err := g.statusOf(b)
		if err != nil {
			return status, err
		}
		status.Bearings = append(status.Bearings, bearing)
	}
	status.Backlog, err = g.store.Backlog()
	return status, err
}

func (g *Gateway) statusOf(b *watched) (status control.Bearing, err error) {
	status.Name = b.Settings.Name
	if latest := b.latest.Load(); latest != nil {
		status.Channels = latest.Channels
	}
	if stored := g.store.Latest(status.Name); stored != nil {
		var reading monitor.Reading
		if err := json.Unmarshal(stored, &reading); err != nil {
			return status, err
		}
		status.Latest = new(b.present.Load().Update(reading))
	}
	status.LastAction, err = g.store.LastAction(status.Name)
	return status, err
}

// Outcome returns a bearing's newest in this run, or nil. Any goroutine may call it,
// and none may change what it returns.
func (g *Gateway) Outcome(bearing string) *monitor.Outcome {
	if i := slices.IndexFunc(g.bearings, func(b *watched) bool { return b.Settings.Name == bearing }); i >= 0 {
		return g.bearings[i].latest.Load()
	}
	return nil
}

// Store returns the gateway's store, for reading.
func (g *Gateway) Store() *store.Store { return g.store }

func (g *Gateway) notePresent() {
	for _, b := range g.bearings {
		b.present.Store(new(plant.PresentOf(&b.State)))
	}
}

// Present returns that of one of the gateway's bearings. Any goroutine may call it.
func (g *Gateway) Present(bearing string) plant.Present {
	return *g.bearings[slices.Index(g.names(), bearing)].present.Load()
}
