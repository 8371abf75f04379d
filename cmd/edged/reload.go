package main

import (
	"fmt"

	"edged/internal/config"
	"edged/internal/control"
)

type reloadCommand struct {
	configFlag `embed:""`
}

func (*reloadCommand) Help() string {
	return `The daemon reads the models key of its config again. It keeps history and alarms, ` +
		`and keeps its bundle if the new one is bad. "systemctl reload edged" and SIGHUP do the same.`
}

func (c *reloadCommand) Run() error {
	cfg, err := config.Load(c.Config)
	if err != nil {
		return err
	}
	status, err := control.Reload(cfg.StateDir)
	if err == nil {
		fmt.Printf("The daemon now runs model %s.\n", status.Model)
	}
	return err
}
