package main

import (
	"context"
	"log/slog"

	"edged/internal/config"
	"edged/internal/control"
	"edged/internal/gateway"
	"edged/internal/plant"
	"edged/internal/relay"
	"edged/internal/remote"
	"edged/publish"
)

// plantLink joins a daemon to its relays, its Modbus server and its commands over MQTT.
type plantLink struct {
	cfg  *config.Config
	view *plant.View
	// commands is nil unless some are allowed.
	commands chan publish.Command
	// relays is nil unless there are some.
	relays *relay.Feed
}

func newPlantLink(cfg *config.Config) *plantLink {
	p := &plantLink{cfg: cfg, view: plant.NewView(cfg.Source.Format().SnapshotLength())}
	if len(cfg.Plant.Commands) > 0 {
		p.commands = make(chan publish.Command, remote.QueueLength)
	}
	return p
}

// start runs the parts that the config has, until its result is called. Only a daemon
// whose ctx is done by then was asked to exit, and may be restarting.
func (p *plantLink) start(ctx context.Context, g *gateway.Gateway, log *slog.Logger) (stop func()) {
	setup := p.cfg.Plant
	p.view.Start(setup.Settle)
	if len(setup.Relays.Relays) > 0 {
		p.relays = setup.Relays.KeepOrdering(p.cfg.StateDir, p.view, log)
	}
	stopModbus := func() {}
	if setup.Modbus.Listen != "" {
		stopModbus = setup.Modbus.KeepServing(p.view, log)
	}
	serving, stopCommands := context.WithCancel(ctx)
	if p.commands != nil {
		go remote.New(g, p.view, setup.Commands, log).Serve(serving, p.commands)
	}
	return func() {
		stopCommands()
		stopModbus()
		if p.relays != nil {
			p.relays.Stop(ctx.Err() != nil)
		}
	}
}

// describe adds the relays to a status.
func (p *plantLink) describe(status *control.Status) {
	if p.relays != nil {
		status.Relays, status.RelayTrouble = len(p.cfg.Plant.Relays.Relays), p.relays.Trouble()
	}
}
