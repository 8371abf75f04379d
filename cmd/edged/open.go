package main

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"edged/internal/config"
	"edged/internal/control"
	"edged/internal/gateway"
	"edged/internal/store"
)

// gatewayOptsOf returns what a config says of its gateway.
func gatewayOptsOf(cfg *config.Config, log *slog.Logger) gateway.Opts {
	return gateway.Opts{
		Name: cfg.Gateway, Source: cfg.Source, Bearings: cfg.Bearings, Roster: cfg.Roster, Broker: cfg.Broker,
		Store: store.Opts{Dir: cfg.StateDir, BudgetBytes: cfg.DiskBudgetBytes, OutboxReadings: cfg.OutboxReadings},
		Log:   log,
	}
}

// openWhenFree waits for a state folder that a command holds for a moment, or a daemon
// that is still starting. One that a daemon answers from is not going to be free.
func openWhenFree(ctx context.Context, opts gateway.Opts) (*gateway.Gateway, error) {
	const (
		longestWait = time.Minute // systemd gives a start 90 s
		retry       = 100 * time.Millisecond
	)
	ctx, cancel := context.WithTimeout(ctx, longestWait)
	defer cancel()
	for waited := false; ; waited = true {
		g, err := gateway.Open(opts)
		if !errors.Is(err, store.ErrInUse) {
			return g, err
		}
		if _, silence := control.GetStatus(opts.Store.Dir); !errors.Is(silence, control.ErrNoDaemon) {
			return nil, err
		}
		if !waited {
			opts.Log.Info("Another edged is using the state folder. Waiting for it.")
		}
		select {
		case <-time.After(retry):
		case <-ctx.Done():
			return nil, err
		}
	}
}
