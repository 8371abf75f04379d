package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"edged/internal/install"
	"edged/internal/modelbundle"
	"edged/internal/training/eval"
	"edged/internal/training/learn"
	"edged/internal/training/life"
)

const noSources = `both methods need labelled lives beside yours, and edged ships none. Give --source for each:
  - an earlier export of a bearing that ran until it failed: edged export FILE --failed BEARING
  - PRONOSTIA's Learning_set, from the IEEE PHM 2012 challenge's data
    (the "FEMTO Bearing" set of NASA's prognostics data repository)
  - IMS set 2 as 2nd_test:1, from the same repository ("Bearings"), or XJTU-SY, from its authors`

type adaptCommand struct {
	Targets []string `arg:"" name:"path" help:"Exports or recordings of the machine to adapt to. They need no failure, and no onset."`
	Sources []string `name:"source" placeholder:"PATH" sep:"none" help:"Recordings or exports that end in failure. Repeatable."`
	Models  string   `placeholder:"DIR" help:"Bundle to start from (default: the one shipped)."`
	Out     string   `required:"" placeholder:"DIR" help:"New folder for the adapted bundle."`

	training `embed:""`
}

func (*adaptCommand) Help() string {
	return `Example:

	train adapt rig.db --source pronostia/Learning_set --out rig-bundle`
}

func (c *adaptCommand) Run(ctx context.Context) error {
	if len(c.Sources) == 0 {
		return errors.New(noSources)
	}
	job, err := c.start()
	if err == nil {
		err = learn.CheckOut(c.Out)
	}
	if err != nil {
		return err
	}
	job.Base = cmp.Or(c.Models, install.Models())
	base, err := modelbundle.Open(job.Base)
	if err != nil {
		return err
	}
	defer base.Close()
	job.Unlabelled, err = c.readTargets(ctx)
	if err != nil {
		return err
	}
	job.Labelled, err = c.readFailures(ctx, c.Sources)
	if err != nil {
		return err
	}
	job.Approve = func(adapted *modelbundle.Bundle) error {
		changes, err := eval.Compare(ctx, base, adapted, job.Labelled)
		for _, change := range changes {
			fmt.Printf("On the source lives, the %s was %.3f and is now %.3f.\n",
				change.Measure, change.Before, change.After)
		}
		return err
	}
	if err := learn.Fit(ctx, job, c.Out); err != nil {
		return err
	}
	fmt.Printf("Wrote %s. Copy it to the gateway, name it in the models key, and run: sudo systemctl reload edged\n",
		c.Out)
	return nil
}

// readTargets takes no target's end for a failure, as a recording's is elsewhere.
func (c *adaptCommand) readTargets(ctx context.Context) ([]*life.Life, error) {
	targets, err := c.readLives(ctx, c.Targets)
	for _, l := range targets {
		l.Failed = false
	}
	return targets, err
}
