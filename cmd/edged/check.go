package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"edged/internal/check"
	"edged/internal/cli"
)

type checkCommand struct {
	Levels time.Duration `placeholder:"5m" help:"Listen this long while you stop and run the machine, and propose its thresholds."`
	Relay  string        `placeholder:"PIN" help:"Only drop this relay for 3 s, which stops a machine wired to it."`

	configFlag  `embed:""`
	cli.Runtime `embed:""`
}

func (*checkCommand) Help() string {
	return `It samples for a few seconds once the sensors have settled.
If the daemon is running, it asks that instead.
It stores nothing, and only offers messages to the broker, without releasing them.

Examples:

	sudo edged check
	sudo edged check --levels 5m
	sudo edged check --relay GPIO17`
}

func (c *checkCommand) Run(ctx context.Context) error {
	if c.Relay != "" && c.Levels != 0 {
		return errors.New("give --relay or --levels, and not both")
	}
	if c.Relay != "" {
		return check.Relay(ctx, os.Stdout, c.Config, c.Relay)
	}
	if c.Levels < 0 || c.Levels > 24*time.Hour {
		return fmt.Errorf("--levels %s: must be above 0 and at most 24h", c.Levels)
	}
	return check.Run(ctx, os.Stdout, c.Config, c.Library, c.Levels)
}
