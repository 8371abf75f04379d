package main

import (
	"fmt"

	"edged/internal/config"
	"edged/internal/store"
)

type exportCommand struct {
	File   string   `arg:"" type:"path" help:"New file for the history."`
	Failed []string `placeholder:"BEARING" help:"Mark this bearing as having run until it failed, so that train can learn from it. Repeatable."`
	State  string   `placeholder:"DIR" help:"Export this state folder, and not the config's."`

	configFlag `embed:""`
}

func (*exportCommand) Help() string {
	return `The daemon can keep running. Examples:

	sudo edged export rig.db                    # for train adapt
	sudo edged export rig.db --failed slewing   # for train fit`
}

func (c *exportCommand) Run() error {
	if c.State == "" {
		cfg, err := config.Load(c.Config)
		if err != nil {
			return err
		}
		c.State = cfg.StateDir
	}
	lives, err := store.Export(c.State, c.File, c.Failed)
	if err != nil {
		return err
	}
	fmt.Println("Wrote", c.File)
	for _, l := range lives {
		ending := "not marked as failed"
		if l.Failed {
			ending = "ended in failure"
		}
		fmt.Printf("    %s: %d readings, %.1f running hours, %s\n", l.Name(), l.Readings, l.Hours, ending)
	}
	return nil
}
