package main

import (
	"context"
	"os"

	"edged/internal/check"
	"edged/internal/cli"
)

type checkCommand struct {
	configFlag  `embed:""`
	cli.Runtime `embed:""`
}

func (*checkCommand) Help() string {
	return `It samples for a few seconds once the sensors have settled. If the daemon is running, it asks that instead. It stores and publishes nothing.

Example:

	sudo edged check`
}

func (c *checkCommand) Run(ctx context.Context) error {
	return check.Run(ctx, os.Stdout, c.Config, c.Library)
}
