// Package reproduce runs the experiments of both papers, and sets our figures
// beside theirs.
package reproduce

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"edged/internal/training/eval"
	"edged/internal/training/learn"
	"edged/internal/training/life"
)

// Opts sets up a run. Its tags are those of the flags.
type Opts struct {
	Data     []string `arg:"" name:"folder" help:"Folders that hold the PRONOSTIA, IMS and XJTU-SY data sets, or some of them."`
	Work     string   `default:"reproduce" placeholder:"DIR" help:"Folder for each run's bundle and result, and for tables.json (default: ${default})."`
	Schedule string   `default:"default" enum:"quick,default,paper" help:"Length of training: ${enum}. The quick one shows only that all runs; the papers' takes days."`
	Seeds    int      `default:"3" help:"Seeds of each main figure. Ablations use one."`
	Only     []string `placeholder:"PART" enum:"tasks,leave-one-out,ash,ablations,lambda,indicators,xjtu" help:"Run only these of: ${enum}."`
	Evidence bool     `hidden:"" help:"Also print the main figures for docs/evidence."`
}

// Validate returns an error that names a bad option.
func (o Opts) Validate() error {
	if o.Seeds < 1 || o.Seeds > 100 {
		return fmt.Errorf("--seeds %d: must be from 1 to 100", o.Seeds)
	}
	return nil
}

// A part plans its trials, and returns what makes its tables once they have run.
type part func(*lab) func() []eval.Table

var parts = []struct {
	name string
	plan part
}{
	{"tasks", planTasks}, {"leave-one-out", planLeaveOneOut}, {"ash", planASH},
	{"ablations", planAblations}, {"lambda", planLambda}, {"indicators", planIndicators}, {"xjtu", planXJTU},
}

// Run prints the tables of each part that the data allow.
func Run(ctx context.Context, opts Opts, library string, progress life.Progress, out io.Writer) error {
	bearings, err := findBearings(opts.Data)
	if err != nil {
		return err
	}
	l := &lab{Opts: opts, library: library, bearings: bearings}
	var makers []func() []eval.Table
	for _, p := range parts {
		if len(opts.Only) == 0 || slices.Contains(opts.Only, p.name) {
			makers = append(makers, p.plan(l))
		}
	}
	if len(l.trials) == 0 {
		return fmt.Errorf(
			"%v hold too few of the papers' bearings for any of these experiments; docs/evidence/models.md lists them",
			opts.Data)
	}
	if err := l.runAll(ctx, progress); err != nil {
		return err
	}
	fmt.Fprintf(out, "Real recordings, %s schedule. A ± is the standard deviation over seeds.\n", opts.Schedule)
	var tables []eval.Table
	for _, makeTables := range makers {
		for _, t := range makeTables() {
			if len(t.Rows) == 0 {
				fmt.Fprintf(out, "\n%s\n  Skipped: its bearings are not in the given folders.\n", t.Title)
				continue
			}
			t.Print(out)
			tables = append(tables, t)
		}
	}
	if opts.Evidence {
		header := []string{"Measure", "Ours", "Paper", "Age only"}
		eval.Table{Title: "papers", Header: header, Rows: l.headlines}.PrintEvidence(out)
	}
	data, err := json.MarshalIndent(tables, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(opts.Work, "tables.json"), append(data, '\n'), 0o644)
}

// headline notes one of the main figures, with the paper's and that of the age alone.
func (l *lab) headline(name, ours, paper, ageOnly string) {
	l.headlines = append(l.headlines, []string{name, ours, paper, ageOnly})
}

// settings returns those of HIWSAN alone, or of the ASH model alone, for a seed counted from 0.
func (l *lab) settings(ash bool, seed int) learn.Settings {
	s := learn.Defaults()
	s.Seed, s.Folds = s.Seed+uint64(seed), 0 // the papers give no hours
	switch l.Schedule {
	case "quick":
		s.Variants, s.EncoderSteps, s.PredictorSteps, s.ASHSteps = 8, 2, 20, 4
	case "paper":
		// 200 epochs of HIWSAN in steps of the rate, and 100 of the ASH model. An epoch
		// is taken to be 2,000 snapshots of a source, and 10,000 windows.
		s.EncoderSteps, s.PredictorSteps, s.ASHSteps, s.StepDecay = 200*16, 200*6, 100*320, !ash
	}
	if ash {
		s.EncoderSteps, s.PredictorSteps = 0, 0
	} else {
		s.ASHSteps = 0
	}
	return s
}

func (l *lab) seeds() int {
	if l.Schedule == "quick" {
		return 1
	}
	return l.Seeds
}
