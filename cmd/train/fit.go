package main

import (
	"context"
	"fmt"
	"math"

	"edged/infer"
	"edged/internal/cli"
	"edged/internal/install"
	"edged/internal/learn"
	"edged/internal/life"
)

// training holds the flags of every command that reads lives and can train.
type training struct {
	life.Reader    `embed:""`
	learn.Settings `embed:""`
	cli.Runtime    `embed:""`
}

// start loads the library first, so that nobody waits for the lives only to learn that it is missing.
func (t *training) start() (learn.Job, error) {
	t.Progress = showProgress
	return learn.Job{Settings: t.Settings, Library: t.Library, Progress: showProgress}, infer.LoadRuntime(t.Library)
}

// readFailures reads paths that must each hold a life that ended in failure, and returns those.
func (t *training) readFailures(ctx context.Context, paths []string) (failures []*life.Life, err error) {
	for _, path := range paths {
		lives, err := t.Read(ctx, path)
		if err != nil {
			return nil, err
		}
		before := len(failures)
		for _, l := range lives {
			if l.Failed {
				failures = append(failures, l)
			} else {
				fmt.Printf("Left out %s, which did not end in failure.\n", l.Name)
			}
		}
		if len(failures) == before {
			return nil, fmt.Errorf("%s holds no life that ended in failure: export one with `edged export --failed BEARING`, "+
				"and for PRONOSTIA use Full_Test_Set, since Test_set stops short", path)
		}
	}
	return failures, nil
}

type fitCommand struct {
	Lives []string `arg:"" name:"path" help:"Recordings or exports that end in failure, or folders of recordings. PATH:1,2 picks columns, and FILE:NAME a bearing."`
	Out   string   `required:"" placeholder:"DIR" help:"New folder for the bundle."`

	training `embed:""`
}

func (*fitCommand) Help() string {
	return `Example:

	train fit pronostia/Learning_set ims/2nd_test:1 failed-bearing.db --out my-bundle`
}

func (c *fitCommand) Run(ctx context.Context) error {
	job, err := c.start()
	if err == nil {
		err = learn.CheckOut(c.Out)
	}
	if err != nil {
		return err
	}
	if job.Labelled, err = c.readFailures(ctx, c.Lives); err != nil {
		return err
	}
	if shipped, err := infer.Open(install.Models()); err == nil { // without it, there is none to spare
		job.SpareHours = shipped.Manifest.Hours
		shipped.Close()
	}
	job.Approve = func(b *infer.Bundle) error {
		switch calibration := b.Manifest.Hours; calibration {
		case nil, job.SpareHours:
			fmt.Printf("Calibrating rul_hours needs --folds and %d bearings with an onset. The bundle has the default one's calibration, if that is installed.\n", learn.FewestToCalibrate)
		default:
			fmt.Printf("rul_hours is calibrated on %d left-out bearings: its interval runs from %.2f to %.1f times the estimate.\n",
				calibration.Lives, math.Exp(calibration.Low), math.Exp(calibration.High))
		}
		if b.Manifest.ASH == nil && c.ASHSteps > 0 {
			fmt.Println("No life has an onset, so the bundle has no ASH model and gives no rul_ash.")
		}
		return nil
	}
	if err := learn.Fit(ctx, job, c.Out); err != nil {
		return err
	}
	fmt.Printf("Wrote %s. Score it on other bearings with: train eval --models %[1]s PATH\n", c.Out)
	return nil
}
