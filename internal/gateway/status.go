package gateway

import (
	"encoding/json"
	"runtime"
	"time"

	"edged/internal/control"
	"edged/internal/install"
)

// Status implements control.Daemon, for a gateway with a state folder. It reads
// the store and not the monitor, so any goroutine may call it.
func (g *Gateway) Status() (status control.Status, err error) {
	status = control.Status{
		Gateway: g.opts.Name, Version: install.Version(), Source: g.opts.Source.Format().Describe(),
		Model:  g.bundle.Load().ID(),
		Outage: g.narrator.outage.Load(), Goroutines: runtime.NumGoroutine(),
		Readings: g.budget.readings.Load(), BudgetOverruns: g.budget.overruns.Load(),
		Broker: g.opts.Broker.String(), DeliveryTroubles: []string{},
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
		bearing := control.Bearing{Name: b.Settings.Name}
		if latest := b.latest.Load(); latest != nil {
			bearing.Channels = latest.Channels
		}
		if reading := g.store.Latest(bearing.Name); reading != nil {
			err = json.Unmarshal(reading, &bearing.Latest)
		}
		if err == nil {
			bearing.LastAction, err = g.store.LastAction(bearing.Name)
		}
		if err != nil {
			return status, err
		}
		status.Bearings = append(status.Bearings, bearing)
	}
	status.Backlog, err = g.store.Backlog()
	return status, err
}
