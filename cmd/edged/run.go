package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"edged/internal/cli"
	"edged/internal/config"
	"edged/internal/control"
	"edged/internal/gateway"
	"edged/internal/install"
	"edged/internal/monitor"
	"edged/internal/page"
	"edged/systemd"
)

const (
	summaryEvery = time.Hour
	// drainTimeout is short enough for a failed daemon to be restarted soon.
	// What is unsent by then stays in the outbox.
	drainTimeout = 30 * time.Second
)

type runCommand struct {
	configFlag  `embed:""`
	cli.Runtime `embed:""`

	Stay bool `help:"When a simulated source or a pipe has ended, keep the status page and the commands up until a signal comes."`
}

func (*runCommand) Help() string {
	return `Example:

	edged run --config examples/simulated.toml`
}

func (c *runCommand) Run(ctx context.Context) (err error) {
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	cfg, err := config.Load(c.Config)
	if err != nil {
		return err
	}
	debug.SetGCPercent(gateway.GCPercent)
	log, service := systemd.NewLogger(), systemd.NewNotifier()
	cfg.Store.Persevere = true
	var site *page.Page
	link := newPlantLink(cfg)
	g, err := openWhenFree(ctx, gateway.Opts{
		Name: cfg.Gateway, Source: cfg.Source, Bearings: cfg.Bearings, Roster: cfg.Roster,
		Library: c.Library, Models: cfg.Models, SpareModels: install.Models(),
		Store: cfg.Store, Broker: cfg.Broker, Log: log, SummaryEvery: summaryEvery, DrainTimeout: drainTimeout,
		Progress: service.Progress, View: link.view, Commands: link.commands,
		Stored: func(readings []monitor.Reading) error {
			site.Hear()
			service.Status(statusLine(readings))
			return nil
		},
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, g.Close()) }()
	d := daemon{g, c.Config}
	go d.reloadOn(ctx, hangups)
	defer link.start(ctx, g, log)()
	defer control.KeepServing(cfg.Store.Dir, d, log)()

	format := cfg.Source.Format()
	log.Info(fmt.Sprintf("edged %s on gateway %s is watching %s.", install.Version(), g.Name(), format.Describe()))
	if !cfg.Broker.IsSet() {
		log.Info("The config has no mqtt.broker, so readings are stored and not published.")
	}
	site = page.New(page.Opts{Gateway: g, Bearings: cfg.Bearings, StateDir: cfg.Store.Dir,
		Snapshot: format.SnapshotLength(), RateHz: format.RateHz})
	if cfg.Listen != "" {
		defer site.KeepServing(cfg.Listen, log)()
	}
	service.Status("Waiting for the first reading.")
	service.Ready()
	defer service.Stopping()
	switch err := g.Run(ctx); {
	case ctx.Err() != nil:
		log.Info("edged was asked to exit. Bearings are not watched until it starts again.")
	case err != nil:
		return err
	case c.Stay:
		site.End()
		log.Info("The source has ended. The status page stays up until edged is stopped.")
		g.Stay(ctx)
	default:
		log.Info("The source has ended, so edged exits.")
	}
	return nil
}

// daemon is a gateway that can read its config again.
type daemon struct {
	*gateway.Gateway
	config string
}

func (d daemon) Reload(ctx context.Context) error {
	return d.Gateway.Reload(ctx, func() (string, error) {
		cfg, err := config.Load(d.config)
		if err != nil {
			return "", err
		}
		return cfg.Models, nil
	})
}

func (d daemon) reloadOn(ctx context.Context, signals <-chan os.Signal) {
	for range signals {
		_ = d.Reload(ctx) // the gateway has logged it
	}
}

// statusLine puts the most urgent bearing first, and stays within the 4096 bytes
// that systemd takes.
func statusLine(readings []monitor.Reading) string {
	const mostBytes = 2000
	slices.SortStableFunc(readings, gateway.ByUrgency)
	var summaries []string
	for _, r := range readings {
		summaries = append(summaries, r.Summary())
	}
	line := strings.Join(summaries, " ")
	return strings.ToValidUTF8(line[:min(len(line), mostBytes)], "")
}
