package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/user"
	"path/filepath"

	"edged/internal/config"
	"edged/internal/control"
	"edged/internal/monitor"
	"edged/internal/store"
	"edged/systemd"
)

// actionFlags are shared by ack and reset.
type actionFlags struct {
	Bearing string `arg:"" optional:"" help:"The bearing's name, if the gateway has several."`
	Why     string `placeholder:"TEXT" help:"What was found or done. It is stored, logged and published."`
	Who     string `placeholder:"NAME" help:"Who says so (default: your login name)."`

	configFlag `embed:""`
}

func (f *actionFlags) apply(kind monitor.Kind, hours float64) error {
	cfg, err := config.Load(f.Config)
	if err != nil {
		return err
	}
	who := cmp.Or(f.Who, os.Getenv("SUDO_USER"))
	if login, err := user.Current(); err == nil {
		who = cmp.Or(who, login.Username)
	}
	action := monitor.Action{Kind: kind, Bearing: f.Bearing, Who: who, Why: f.Why, Hours: hours}
	events, err := control.Apply(cfg.StateDir, action)
	if errors.Is(err, control.ErrNoDaemon) {
		events, err = applyToStore(cfg, action)
	}
	if err == nil {
		fmt.Printf("%s\nThe stage is %s.\n", events[0].Summary(), events[0].Stage)
	}
	return err
}

// applyToStore stands in for a daemon that is not running. The events wait in its outbox.
func applyToStore(cfg *config.Config, action monitor.Action) (_ []monitor.Event, err error) {
	if _, err := os.Stat(filepath.Join(cfg.StateDir, store.FileName)); err != nil {
		return nil, fmt.Errorf("the daemon is not running, and has stored nothing: %w", err)
	}
	opts := gatewayOptsOf(cfg, systemd.NewLogger())
	opts.Idle = true
	g, err := openWhenFree(context.Background(), opts)
	if errors.Is(err, store.ErrInUse) {
		return control.Apply(cfg.StateDir, action) // a daemon has started meanwhile
	}
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, g.Close()) }()
	return g.Apply(context.Background(), action)
}

type ackCommand struct {
	actionFlags `embed:""`
}

func (*ackCommand) Help() string {
	return `The stage falls only once the machine runs without the alarm's cause, now or later. Example:

	sudo edged ack slewing --why "a loose guard was rattling; tightened"`
}

func (c *ackCommand) Run() error { return c.apply(monitor.Ack, 0) }
