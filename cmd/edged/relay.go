package main

import (
	"context"
	"os/signal"
	"syscall"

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
	signal.Ignore(syscall.SIGHUP) // one that is meant for the daemon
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
