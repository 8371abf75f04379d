package main

import (
	"context"
	"fmt"
	"math"
	"os"
	"strings"

	"edged/infer"
	"edged/internal/cli"
	"edged/internal/hours"
	"edged/internal/install"
	"edged/internal/modelbundle"
	"edged/internal/training/learn"
	"edged/internal/training/life"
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
	t.Warn = func(text string) { fmt.Fprintln(os.Stderr, "Warning:", text) }
	return learn.Job{Settings: t.Settings, Library: t.Library, Progress: showProgress}, infer.LoadRuntime(t.Library)
}

// readLives returns an error if every life was left out.
func (t *training) readLives(ctx context.Context, paths []string) ([]*life.Life, error) {
	lives, err := t.Read(ctx, paths...)
	if err == nil && len(lives) == 0 {
		err = tooShort(paths)
	}
	return lives, err
}

// readFailures returns the lives that ended in failure. A path whose lives all went on is a mistake.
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
		if len(lives) > 0 && len(failures) == before {
			return nil, fmt.Errorf("%s holds no life that ended in failure: "+
				"export one with `edged export --failed BEARING`, "+
				"and for PRONOSTIA use Full_Test_Set, since Test_set stops short", path)
		}
	}
	if len(failures) == 0 {
		return nil, tooShort(paths)
	}
	return failures, nil
}

func tooShort(paths []string) error {
	return fmt.Errorf("no life in %s is long enough to use", strings.Join(paths, ", "))
}

type fitCommand struct {
	Lives []string `arg:"" name:"path" help:"Recordings, exports or trend tables that end in failure, or folders of recordings or of tables. PATH:1,2 picks columns, and FILE:NAME a bearing."`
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
	job.Labelled, err = c.readFailures(ctx, c.Lives)
	if err != nil {
		return err
	}
	job.FallbackHours = modelbundle.DefaultRemainingLife()
	job.FallbackNetworks = install.Models()
	job.Approve = func(b *modelbundle.Bundle) error {
		record, err := learn.RecordOf(b)
		if err != nil {
			return err
		}
		describeHours(b.RemainingLife(), record.Ablation)
		if len(life.WithSpectra(job.Labelled)) == 0 && b.Manifest.HIWSAN != nil {
			fmt.Println("Trend tables have no spectra, so the bundle has the default one's networks.")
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

func describeHours(m *hours.Model, ablation *learn.Ablation) {
	if ablation == nil {
		fmt.Printf("Calibrating rul_hours needs --folds and %d bearings that show damage. "+
			"The bundle has the default one's calibration.\n", learn.FewestToCalibrate)
		return
	}
	fmt.Printf("rul_hours is calibrated on %d left-out bearings. They failed at about %.1f times their healthy RMS, "+
		"and once there is damage the interval reaches %.1f times the estimate either way.\n",
		m.Lives, math.Exp(m.Damage.FailureLevel), m.Damage.Reach())
	if ablation.With != nil {
		use := map[bool]string{true: "count", false: "do not count"}[m.Damage.UsesNetworks()]
		fmt.Printf("It is off by a factor of %.2f with the networks' answers and %.2f without, so they %s.\n",
			ablation.With.OffBy, ablation.Without.OffBy, use)
	}
	if m.MedianHours > 0 {
		fmt.Printf("Your own bearings last about %.3g running hours. That stands in for a missing expected_life.\n",
			m.MedianHours)
	}
}
