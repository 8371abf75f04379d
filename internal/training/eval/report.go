package eval

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"edged/internal/modelbundle"
	"edged/internal/training/learn"
	"edged/internal/training/life"
	"edged/internal/training/metrics"
)

// Report is the result of `train eval`.
type Report struct {
	Format int `json:"format"`
	// Verdict is the outcome in a few sentences.
	Verdict []string `json:"verdict"`
	// Method says which bundles were scored.
	Method string  `json:"method"`
	Lives  []Score `json:"lives"`
	// Slow holds the same lives resampled to 2 kHz, where they were recorded faster.
	Slow []Score `json:"lives_at_2khz"`
	// Challenge is nil unless a truncated life came with its whole one.
	Challenge *Challenge `json:"phm_2012"`
	// Losses are those of the bundle, or of the first fold's.
	Losses map[string][]float32 `json:"losses"`
}

// Challenge is the score of the PHM 2012 challenge.
type Challenge struct {
	Score       float64      `json:"score"`
	Predictions []Prediction `json:"predictions"`
}

// Prediction is the time left at the end of a truncated life.
type Prediction struct {
	Name         string  `json:"name"`
	Seen         string  `json:"seen"`
	Seconds      float64 `json:"seconds"`
	TrueSeconds  float64 `json:"true_seconds"`
	Accuracy     float64 `json:"accuracy"`
	AgeOnlyScore float64 `json:"age_only_accuracy"`
}

// OfBundle scores one bundle on each life.
func OfBundle(ctx context.Context, dir string, lives []*life.Life, progress life.Progress) (*Report, error) {
	done := progress("scoring", 1)
	r, err := ofBundle(ctx, dir, lives)
	if err == nil {
		done(1)
		r.Method, r.Verdict = "model "+r.Lives[0].Model, r.conclude()
	}
	return r, err
}

func ofBundle(ctx context.Context, dir string, lives []*life.Life) (*Report, error) {
	bundle, err := modelbundle.Open(dir)
	if err != nil {
		return nil, err
	}
	defer bundle.Close()
	record, err := learn.RecordOf(bundle)
	if err != nil {
		return nil, err
	}
	r := &Report{Format: 2, Losses: record.Losses}
	scores, err := Run(ctx, bundle, life.WithSlow(lives)...)
	if err != nil {
		return nil, err
	}
	for _, s := range scores {
		if slices.Contains(lives, s.life) {
			r.Lives = append(r.Lives, s)
		} else {
			r.Slow = append(r.Slow, s)
		}
	}
	for _, s := range r.Lives {
		whole := slices.IndexFunc(lives, func(l *life.Life) bool {
			return l.Failed && l.Hours > s.Hours && l.SharesSignalWith(s.Info)
		})
		if !s.Failed && whole >= 0 {
			r.addPredictions(s.predict(lives[whole].Hours))
		}
	}
	return r, nil
}

// predict takes rul_hours at the last reading. Where that is null, it scores 0.
func (s Score) predict(wholeHours float64) Prediction {
	p := Prediction{Name: s.Name, Seen: s.Seen, TrueSeconds: 3600 * (wholeHours - s.Hours)}
	last := len(s.informed) - 1
	if e := s.informed[last].Hours; e != nil {
		p.Seconds = 3600 * e.Hours
		p.Accuracy = metrics.Accuracy(p.Seconds, p.TrueSeconds)
	}
	if s.ExpectedLife > 0 {
		p.AgeOnlyScore = metrics.Accuracy(3600*s.ageOnlyForecasts()[last].Hours.Hours, p.TrueSeconds)
	}
	return p
}

func (r *Report) addPredictions(predictions ...Prediction) {
	if r.Challenge == nil {
		r.Challenge = new(Challenge)
	}
	c := r.Challenge
	c.Predictions = append(c.Predictions, predictions...)
	c.Score = 0
	for _, p := range c.Predictions {
		c.Score += p.Accuracy / float64(len(c.Predictions))
	}
}

// LeaveOneOut scores each bearing with a bundle that the job trains on all the
// other lives that failed. Copies of a bearing are left out together.
func LeaveOneOut(ctx context.Context, job learn.Job, lives []*life.Life, progress life.Progress) (*Report, error) {
	folds := life.Bearings(lives)
	work, err := os.MkdirTemp("", "edged-folds-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(work)

	done := progress("training and scoring the folds", len(folds))
	reports := make([]*Report, len(folds))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, fold := range folds {
		group.Go(func() (err error) {
			job, dir := job, filepath.Join(work, strconv.Itoa(i))
			job.Labelled = life.FailedOtherThan(lives, fold)
			if len(job.Labelled) == 0 {
				return errors.New("leaving one out needs at least two bearings that ended in failure")
			}
			if len(life.WithSpectra(fold)) == 0 {
				job.Settings = job.Settings.WithoutNetworks() // none would run on a trend table
			}
			if err := learn.Fit(ctx, job, dir); err != nil {
				return err
			}
			defer done(1)
			reports[i], err = ofBundle(ctx, dir, fold)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	all := reports[0]
	all.Method = fmt.Sprintf("a bundle for each bearing, trained on the others with seed %d", job.Settings.Seed)
	for _, r := range reports[1:] {
		all.Lives = append(all.Lives, r.Lives...)
		all.Slow = append(all.Slow, r.Slow...)
		if r.Challenge != nil {
			all.addPredictions(r.Challenge.Predictions...)
		}
	}
	all.Verdict = all.conclude()
	return all, nil
}
