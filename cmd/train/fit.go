package main

import (
	"context"
	"fmt"
	"os"
	"text/tabwriter"

	"edged/infer"
	"edged/internal/cli"
	"edged/internal/learn"
)

type fitCommand struct {
	Lives      []string `arg:"" name:"path" help:"Recordings that end in failure, or folders of them. PATH:1,2 picks vibration columns."`
	Out        string   `required:"" placeholder:"DIR" help:"New folder for the bundle."`
	Unlabelled []string `placeholder:"PATH" sep:"none" help:"Recordings from the machine to adapt to; they need not end in failure. Repeatable."`
	HoldOut    []string `placeholder:"PATH" sep:"none" help:"Recordings that end in failure, to score and not train on. Repeatable."`

	lifeReader     `embed:""`
	learn.Settings `embed:""`
	cli.Runtime    `embed:""`
}

func (*fitCommand) Help() string {
	return `Example:

	train fit pronostia/Learning_set ims/2nd_test:1 \
	    --hold-out pronostia/Full_Test_Set --out my-bundle`
}

func (c *fitCommand) Run(ctx context.Context) (err error) {
	if err := learn.CheckOut(c.Out); err != nil {
		return err
	}
	if err := infer.LoadRuntime(c.Library); err != nil {
		return err
	}
	job := learn.Job{Settings: c.Settings, Library: c.Library, Out: c.Out, Progress: showProgress}
	if job.Labelled, err = c.read(ctx, c.Lives, true); err != nil {
		return err
	}
	if job.Unlabelled, err = c.read(ctx, c.Unlabelled, false); err != nil {
		return err
	}
	if job.HeldOut, err = c.read(ctx, c.HoldOut, true); err != nil {
		return err
	}
	record, err := learn.Fit(ctx, job)
	if err != nil {
		return err
	}
	fmt.Printf("Wrote %s. Try it with: edged replay --models %[1]s PATH\n", c.Out)
	return printScores(record.HeldOut)
}

func printScores(scores []learn.Score) error {
	if len(scores) == 0 {
		return nil
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "\nMAE of the share of life left\tmodel\tage only\talways 0.5")
	for _, s := range scores {
		fmt.Fprintf(table, "%s\t%.3f\t%.3f\t%.3f\n", s.Name, s.MAE, s.AgeOnlyMAE, s.ConstantMAE)
	}
	return table.Flush()
}
