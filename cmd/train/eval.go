package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"edged/internal/install"
	"edged/internal/monitor"
	"edged/internal/training/eval"
	"edged/internal/training/life"
)

type evalCommand struct {
	Lives        []string      `arg:"" name:"path" help:"Recordings, trend tables, folders of either, or exports. PATH:1,2 picks columns, and FILE:NAME a bearing."`
	Models       string        `xor:"bundle" placeholder:"DIR" help:"Bundle to score (default: the one shipped)."`
	LeaveOneOut  bool          `xor:"bundle" help:"Score each bearing with a bundle trained on the others. The training flags are for this."`
	ExpectedLife time.Duration `placeholder:"3h" help:"Median running life of such bearings (default: for each, that of the others of its rig)."`
	Out          string        `default:"report" placeholder:"DIR" help:"Folder for report.json and report.html (default: ${default})."`
	Evidence     string        `hidden:"" enum:",rul,networks" default:"" help:"Also print these means for docs/evidence."`

	training `embed:""`
}

func (*evalCommand) Help() string {
	return `Examples:

	train eval --models my-bundle pronostia/Full_Test_Set
	train eval --leave-one-out pronostia/Learning_set ims/2nd_test:1
	train eval pronostia/Test_set pronostia/Full_Test_Set   # adds the PHM 2012 score`
}

func (c *evalCommand) Validate() error {
	if err := monitor.CheckExpectedLife(c.ExpectedLife); err != nil {
		return fmt.Errorf("--expected-life %s: %w", c.ExpectedLife, err)
	}
	return c.Settings.Validate()
}

func (c *evalCommand) Run(ctx context.Context) error {
	job, err := c.start()
	if err != nil {
		return err
	}
	lives, err := c.readLives(ctx, c.Lives)
	if err != nil {
		return err
	}
	for _, l := range life.WithSlow(lives) {
		l.Expected = c.ExpectedLife.Hours()
	}
	var report *eval.Report
	job.Progress = nil
	if c.LeaveOneOut {
		report, err = eval.LeaveOneOut(ctx, job, lives, showProgress)
	} else {
		report, err = eval.OfBundle(ctx, cmp.Or(c.Models, install.Models()), lives, showProgress)
	}
	if err != nil {
		return err
	}
	for _, sentence := range report.Verdict {
		fmt.Println(sentence)
	}
	fmt.Printf("\nScores of %s.\n", report.Method)
	for _, table := range report.Tables() {
		table.Print(os.Stdout)
	}
	switch c.Evidence {
	case "rul":
		report.RULEvidence().PrintEvidence(os.Stdout)
	case "networks":
		report.NetworkEvidence().PrintEvidence(os.Stdout)
	}
	if err := report.Write(c.Out); err != nil {
		return err
	}
	fmt.Printf("\nWrote %s and report.json.\n", filepath.Join(c.Out, "report.html"))
	return nil
}
