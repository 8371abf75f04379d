package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"edged/internal/eval"
	"edged/internal/install"
)

type evalCommand struct {
	Lives       []string `arg:"" name:"path" help:"Recordings, folders of them, or exports. PATH:1,2 picks columns, and FILE:NAME a bearing."`
	Models      string   `xor:"bundle" placeholder:"DIR" help:"Bundle to score (default: the one shipped)."`
	LeaveOneOut bool     `xor:"bundle" help:"Score each bearing with a bundle trained on the others. The training flags are for this."`
	Out         string   `default:"report" placeholder:"DIR" help:"Folder for report.json and report.html (default: ${default})."`

	training `embed:""`
}

func (*evalCommand) Help() string {
	return `Examples:

	train eval --models my-bundle pronostia/Full_Test_Set
	train eval --leave-one-out pronostia/Learning_set ims/2nd_test:1
	train eval pronostia/Test_set pronostia/Full_Test_Set   # adds the PHM 2012 score`
}

func (c *evalCommand) Run(ctx context.Context) error {
	job, err := c.start()
	if err != nil {
		return err
	}
	lives, err := c.Read(ctx, c.Lives...)
	if err != nil {
		return err
	}
	var report *eval.Report
	if job.Progress = nil; c.LeaveOneOut {
		report, err = eval.LeaveOneOut(ctx, job, lives, showProgress)
	} else {
		report, err = eval.OfBundle(ctx, cmp.Or(c.Models, install.Models()), lives, showProgress)
	}
	if err != nil {
		return err
	}
	fmt.Printf("Scores of %s.\n", report.Method)
	for _, table := range report.Tables() {
		table.Print(os.Stdout)
	}
	if err := report.Write(c.Out); err != nil {
		return err
	}
	fmt.Printf("\nWrote %s and report.json.\n", filepath.Join(c.Out, "report.html"))
	return nil
}
