package reproduce

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"edged/internal/install"
	"edged/internal/modelbundle"
	"edged/internal/monitor"
	"edged/internal/training/eval"
	"edged/internal/training/learn"
	"edged/internal/training/life"
	"edged/internal/training/metrics"
)

// trial is one training run and its scores. All that shapes them is in its exported fields.
type trial struct {
	Settings             learn.Settings
	Study                life.Study
	Labelled, Unlabelled []string
	Tests                []string
	// NoisesG, if set, scores the first test with each level of noise added.
	NoisesG []float64
	// Base, if set, is adapted to the first test's history before its onset.
	Base *trial

	dir     string
	results []result
}

// result is a trial's scores on one test life.
type result struct {
	eval.Score
	// Slow is the same life at 2 kHz.
	Slow          *eval.Score
	MAEAfterOnset float64
	Scalings      map[metrics.Scaling]metrics.Quality
}

// lab gathers the trials that the parts need, and runs each once.
type lab struct {
	Opts
	library   string
	bearings  *bearings
	trials    []*trial
	headlines [][]string
}

// plan returns the trial to read the results from, or nil if a bearing is missing.
func (l *lab) plan(t trial) *trial {
	names := slices.Concat(t.Labelled, t.Unlabelled, t.Tests)
	if len(t.Tests) == 0 || len(l.bearings.among(names...)) < len(names) {
		return nil
	}
	identity := []any{install.Version(), t}
	for _, name := range names {
		identity = append(identity, l.bearings.paths[name])
	}
	text, _ := json.Marshal(identity) // it holds only plain values
	t.dir = filepath.Join(l.Work, fmt.Sprintf("%.6x", sha256.Sum256(text)))
	if i := slices.IndexFunc(l.trials, func(other *trial) bool { return other.dir == t.dir }); i >= 0 {
		return l.trials[i]
	}
	l.trials = append(l.trials, &t)
	return &t
}

func (l *lab) runAll(ctx context.Context, progress life.Progress) error {
	pending := slices.DeleteFunc(slices.Clone(l.trials), func(t *trial) bool {
		data, err := os.ReadFile(t.resultPath())
		return err == nil && json.Unmarshal(data, &t.results) == nil
	})
	if len(pending) == 0 {
		return nil
	}
	done := progress(fmt.Sprintf("%d of %d runs to do", len(pending), len(l.trials)), len(pending))
	for _, adapting := range []bool{false, true} { // after their bases
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(runtime.GOMAXPROCS(0))
		for _, t := range pending {
			if (t.Base != nil) == adapting && ctx.Err() == nil {
				group.Go(func() error {
					defer done(1)
					return l.run(ctx, t)
				})
			}
		}
		if err := group.Wait(); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (t *trial) resultPath() string { return filepath.Join(t.dir, "result.json") }
func (t *trial) bundlePath() string { return filepath.Join(t.dir, "bundle") }

func (l *lab) run(ctx context.Context, t *trial) error {
	job, tests, err := l.prepare(ctx, t)
	if err != nil {
		return err
	}
	if err := os.RemoveAll(t.dir); err != nil { // what an interruption left
		return err
	}
	if err := os.MkdirAll(t.dir, 0o755); err != nil {
		return err
	}
	switch {
	// The indicators need no model, and the ASH model has no labels without an onset.
	case t.Settings.PredictorSteps == 0 && !slices.ContainsFunc(job.Labelled, learn.HasOnset):
		for _, test := range tests {
			t.add(eval.Judge(test, make([]monitor.Forecast, len(test.Points)), nil), nil)
		}
	case t.Settings.Paper:
		err = t.runAsThePaper(ctx, job, tests)
	default:
		err = t.runAsAGateway(ctx, job, tests)
	}
	if err != nil {
		return err
	}
	data, err := json.Marshal(t.results)
	if err != nil {
		return err
	}
	// A file that is cut off does not parse, and its trial runs again.
	return os.WriteFile(t.resultPath(), data, 0o644)
}

func (l *lab) prepare(ctx context.Context, t *trial) (job learn.Job, tests []*life.Life, err error) {
	read := func(study life.Study, names []string) (lives []*life.Life) {
		if err == nil {
			lives, err = l.bearings.lives(ctx, study, names)
		}
		return lives
	}
	job = learn.Job{Settings: t.Settings, Library: l.library, Labelled: read(t.Study, t.Labelled),
		Unlabelled: read(t.Study, t.Unlabelled)}
	tests = read(t.Study, t.Tests)
	for _, noise := range t.NoisesG {
		tests = append(tests, read(life.Study{NoiseG: noise}, t.Tests[:1])...)
	}
	if err != nil {
		return job, nil, err
	}
	if t.Base != nil {
		job.Base = t.Base.bundlePath()
	}
	if t.Base != nil || t.Settings.Paper && t.Settings.ASHSteps > 0 {
		job.Unlabelled = []*life.Life{tests[0].BeforeOnset()}
	}
	return job, tests, nil
}

func (t *trial) runAsThePaper(ctx context.Context, job learn.Job, tests []*life.Life) error {
	forecasts, err := learn.AsThePaperHasIt(ctx, job, tests)
	for i := 0; err == nil && i < len(tests); i++ {
		t.add(eval.Judge(tests[i], forecasts[i], life.Infos(job.Labelled)), nil)
	}
	return err
}

func (t *trial) runAsAGateway(ctx context.Context, job learn.Job, tests []*life.Life) error {
	if err := learn.Fit(ctx, job, t.bundlePath()); err != nil {
		return err
	}
	bundle, err := modelbundle.Open(t.bundlePath())
	if err != nil {
		return err
	}
	defer bundle.Close()
	for _, test := range tests {
		scores, err := eval.Run(ctx, bundle, life.WithSlow([]*life.Life{test})...)
		if err != nil {
			return err
		}
		var slow *eval.Score
		if test.Slow != nil {
			slow = &scores[1]
		}
		t.add(scores[0], slow)
	}
	return nil
}

func (t *trial) add(score eval.Score, slow *eval.Score) {
	r := result{score, slow, score.MAEAfterOnset(), map[metrics.Scaling]metrics.Quality{}}
	for _, scaling := range scalings {
		r.Scalings[scaling] = score.EncoderQuality(scaling)
	}
	t.results = append(t.results, r)
}

var scalings = []metrics.Scaling{metrics.MinMax, metrics.Sigmoid, metrics.Exponential}
