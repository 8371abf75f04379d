package main

import (
	"fmt"

	"edged/internal/config"
	"edged/internal/control"
)

type captureCommand struct {
	Bearing string `arg:"" optional:"" help:"The bearing's name, if the gateway has several."`

	configFlag `embed:""`
}

func (*captureCommand) Help() string {
	return `The running daemon saves the last 50 s as a WAV, and this prints its path. Example:

	sudo cp "$(sudo edged capture slewing)" /media/usb/`
}

func (c *captureCommand) Run() error {
	cfg, err := config.Load(c.Config)
	if err != nil {
		return err
	}
	capture, err := control.Capture(cfg.StateDir, c.Bearing)
	if err == nil {
		fmt.Println(capture.Path)
	}
	return err
}
