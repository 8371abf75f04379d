package main

import (
	"errors"

	"edged/internal/monitor"
)

type resetCommand struct {
	Failed        bool    `xor:"kind" help:"A new bearing is in, and the old one ran until it failed."`
	ReplacedEarly bool    `xor:"kind" help:"A new bearing is in, and the old one had not failed."`
	Remounted     bool    `xor:"kind" help:"A sensor was moved or changed. Age, HI, onset and stage carry over."`
	Undo          bool    `xor:"kind" help:"Take back the last reset."`
	Hours         float64 `placeholder:"N" help:"Hours that the new bearing has already run."`

	actionFlags `embed:""`
}

func (*resetCommand) Help() string {
	return `The daemon keeps running, and the old history is kept. Examples:

	sudo edged reset slewing --failed --why "outer race spalled"
	sudo edged reset slewing --replaced-early --hours 1200
	sudo edged reset slewing --remounted
	sudo edged reset slewing --undo`
}

func (c *resetCommand) Run() error {
	kind := monitor.Undo
	switch {
	case c.Failed:
		kind = monitor.Failed
	case c.ReplacedEarly:
		kind = monitor.ReplacedEarly
	case c.Remounted:
		kind = monitor.Remounted
	case !c.Undo:
		return errors.New("give one of --failed, --replaced-early, --remounted and --undo")
	}
	return c.apply(kind, c.Hours)
}
