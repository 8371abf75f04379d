package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"edged/internal/advice"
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
	tuneRuntime()
	log, service := systemd.NewLogger(), systemd.NewNotifier()
	var site *page.Page
	link := newPlantLink(cfg)
	opts := gatewayOptsOf(cfg, log)
	opts.Store.BufferOnError = true
	opts.Library, opts.Models, opts.FallbackModels = c.Library, cfg.Models, install.Models()
	opts.SummaryEvery, opts.DrainTimeout = summaryEvery, drainTimeout
	opts.Progress, opts.View, opts.Commands = service.Progress, link.view, link.commands
	opts.Stored = func(readings []monitor.Reading) error {
		service.Status(statusLine(readings))
		site.Hear()
		return nil
	}
	g, err := openWhenFree(ctx, opts)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, g.Close()) }()
	d := daemon{g, link, c.Config}
	go d.reloadOn(ctx, hangups)
	defer link.start(ctx, g, log)()
	defer control.KeepServing(cfg.StateDir, d, log)()

	format := cfg.Source.Format()
	log.Info(fmt.Sprintf("edged %s on gateway %s is watching %s.", install.Version(), g.Name(), format.Describe()))
	if !cfg.Broker.IsSet() {
		log.Info("The config has no mqtt.broker, so readings are stored and not published.")
	}
	site = page.New(page.Opts{Gateway: d, Bearings: cfg.Bearings, StateDir: cfg.StateDir,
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

// daemon is a gateway with its link to the plant, which can read its config again.
type daemon struct {
	*gateway.Gateway
	link   *plantLink
	config string
}

func (d daemon) Status() (control.Status, error) {
	status, err := d.Gateway.Status()
	d.link.describe(&status)
	return status, err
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
	slices.SortStableFunc(readings, advice.ByUrgency)
	var summaries []string
	for _, r := range readings {
		summaries = append(summaries, r.Summary())
	}
	line := strings.Join(summaries, " ")
	return strings.ToValidUTF8(line[:min(len(line), mostBytes)], "")
}
