package main

import (
	"context"

	"edged/internal/config"
	"edged/systemd"
)

type relayCommand struct {
	configFlag `embed:""`
}

func (*relayCommand) Help() string {
	return `The service edged-relay runs this. It holds the config's [[relay]] lines while the daemon restarts,
and drops the "ok" relays if that hangs or dies. Without such a table, it exits at once.`
}

func (c *relayCommand) Run(ctx context.Context) error {
	setup, err := config.LoadRelays(c.Config)
	if err != nil {
		return err
	}
	service := systemd.NewNotifier()
	if len(setup.Relays) == 0 {
		service.Ready()
		return nil
	}
	return setup.Drive(ctx, systemd.NewLogger(), service)
}
