package main

import (
	"context"
	"os"

	"edged/infer"
	"edged/internal/cli"
	"edged/internal/training/reproduce"
)

type reproduceCommand struct {
	reproduce.Opts `embed:""`
	cli.Runtime    `embed:""`
}

func (*reproduceCommand) Help() string {
	return `Each finished run is kept in the work folder, so the same command goes on after an interruption. Examples:

	train reproduce data --schedule quick
	train reproduce data --only tasks,leave-one-out,ash`
}

func (c *reproduceCommand) Run(ctx context.Context) error {
	if err := infer.LoadRuntime(c.Library); err != nil {
		return err
	}
	return reproduce.Run(ctx, c.Opts, c.Library, showProgress, os.Stdout)
}
