package main

import (
	"fmt"

	"edged/internal/store"
)

type restoreCommand struct {
	File string `arg:"" type:"path" help:"A file from edged backup."`

	stateFlags `embed:""`
}

func (*restoreCommand) Help() string {
	return `Put the config in place and stop the daemon first. A store that is already there is set aside. Example:

	sudo edged restore /media/usb/rig.backup`
}

func (c *restoreCommand) Run() error {
	dir, err := c.stateDir()
	if err != nil {
		return err
	}
	lives, aside, err := store.Restore(c.File, dir)
	if aside != "" {
		fmt.Println("Moved the store that was there to", aside)
	}
	if err == nil {
		listLives("Restored to "+dir, lives)
	}
	return err
}
