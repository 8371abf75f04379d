package main

import (
	"cmp"
	"fmt"
	"os"
	"os/user"

	"edged/internal/config"
	"edged/internal/control"
	"edged/internal/monitor"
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
	events, err := control.Apply(cfg.StateDir, monitor.Action{Kind: kind, Bearing: f.Bearing, Who: who, Why: f.Why, Hours: hours})
	if err == nil {
		fmt.Printf("%s\nThe stage is %s.\n", events[0].Summary(), events[0].Stage)
	}
	return err
}

type ackCommand struct {
	actionFlags `embed:""`
}

func (*ackCommand) Help() string {
	return `The stage falls only once the machine runs without the alarm's cause, now or later. Example:

	sudo edged ack slewing --why "a loose guard was rattling; tightened"`
}

func (c *ackCommand) Run() error { return c.apply(monitor.Ack, 0) }
