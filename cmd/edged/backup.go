package main

import (
	"fmt"

	"edged/internal/store"
)

type backupCommand struct {
	File string `arg:"" type:"path" help:"New file for the backup."`

	stateFlags `embed:""`
}

func (*backupCommand) Help() string {
	return `It holds the baselines, the history and what is still unsent. The daemon can keep running. Example:

	sudo edged backup /media/usb/rig.backup`
}

func (c *backupCommand) Run() error {
	dir, err := c.stateDir()
	if err != nil {
		return err
	}
	lives, err := store.Backup(dir, c.File)
	if err != nil {
		return err
	}
	listLives("Wrote "+c.File, lives)
	fmt.Println("The config, passwords, certificates and model bundles are not in it: copy them too.")
	return nil
}
