package main

import (
	"fmt"

	"edged/internal/config"
	"edged/internal/store"
)

type exportCommand struct {
	File   string   `arg:"" type:"path" help:"New file for the history."`
	Failed []string `placeholder:"BEARING" help:"Mark this bearing as having run until it failed, so that train can learn from it. Repeatable."`

	stateFlags `embed:""`
}

func (*exportCommand) Help() string {
	return `The daemon can keep running. Examples:

	sudo edged export rig.db                    # for train adapt
	sudo edged export rig.db --failed slewing   # for train fit`
}

func (c *exportCommand) Run() error {
	dir, err := c.stateDir()
	if err != nil {
		return err
	}
	lives, err := store.Export(dir, c.File, c.Failed)
	if err == nil {
		listLives("Wrote "+c.File, lives)
	}
	return err
}

// stateFlags are shared by the commands that copy a store.
type stateFlags struct {
	State string `placeholder:"DIR" help:"Use this state folder, and not the config's."`

	configFlag `embed:""`
}

func (f *stateFlags) stateDir() (string, error) {
	if f.State != "" {
		return f.State, nil
	}
	cfg, err := config.Load(f.Config)
	if err != nil {
		return "", err
	}
	return cfg.StateDir, nil
}

func listLives(heading string, lives []store.Life) {
	fmt.Println(heading)
	for _, l := range lives {
		ending := "not marked as failed"
		if l.Failed {
			ending = "ended in failure"
		}
		fmt.Printf("    %s: %d readings, %.1f running hours, %s\n", l.Name(), l.Readings, l.Hours, ending)
	}
}
