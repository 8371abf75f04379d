package learn

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"edged/internal/hours"
	"edged/internal/modelbundle"
	"edged/internal/training/life"
)

// observe returns the lives as a bundle's networks see them, each also at 2 kHz.
func observe(ctx context.Context, bundle *modelbundle.Bundle, lives []*life.Life) (all []history, err error) {
	lives = life.WithSlow(lives)
	forecasts, err := life.ForecastEach(ctx, bundle, lives, nil)
	if err != nil {
		return nil, err
	}
	for i, l := range lives {
		all = append(all, newHistory(l, forecasts[i]))
	}
	return all, nil
}

// folds returns the bearings with spectra in groups to leave out, or nil if there are too few.
func (job Job) folds() [][]*life.Life {
	bearings := life.Bearings(life.WithSpectra(job.Labelled))
	if len(bearings) < FewestToCalibrate || !job.Settings.trainsNetworks() {
		return nil
	}
	folds := make([][]*life.Life, min(job.Settings.Folds, len(bearings)))
	for i, copies := range bearings {
		folds[i%len(folds)] = append(folds[i%len(folds)], copies...)
	}
	return folds
}

// histories trains the networks without each fold in turn, below dir, for what they say of it.
func (job Job) histories(ctx context.Context, dir string) (all []history, err error) {
	dir = filepath.Join(dir, "folds")
	defer os.RemoveAll(dir)
	folds := job.folds()
	for i, fold := range folds {
		without := Job{Settings: job.Settings, Library: job.Library, Labelled: life.FailedOtherThan(job.Labelled, fold)}
		without.Settings.Folds = 0
		if job.Progress != nil {
			without.Progress = func(_ string, total int) func(int) {
				return job.Progress(fmt.Sprintf("calibrating, fold %d of %d", i+1, len(folds)), total)
			}
		}
		without.Approve = func(b *modelbundle.Bundle) error {
			seen, err := observe(ctx, b, fold)
			all = append(all, seen...)
			return err
		}
		if err := Fit(ctx, without, filepath.Join(dir, fmt.Sprint(i))); err != nil {
			return nil, err
		}
	}
	for _, l := range life.WithSlow(life.FailedOtherThan(job.Labelled, slices.Concat(folds...))) {
		all = append(all, newHistory(l, nil))
	}
	return all, nil
}

// calibrate fits the model of remaining life, or takes the fallback. It adds how long the user's own bearings last.
func (job Job) calibrate(ctx context.Context, dir string) (*hours.Model, *Ablation, error) {
	if job.Settings.Folds == 0 {
		return job.FallbackHours, nil, nil
	}
	all, err := job.histories(ctx, dir)
	if err != nil {
		return nil, nil, err
	}
	model, ablation := fitHours(all)
	if model == nil {
		return job.FallbackHours, nil, nil
	}
	if median, count := life.TypicalLife(life.OwnRig, life.Infos(job.Labelled)); count >= FewestToCalibrate {
		model.MedianHours = median
	}
	return model, ablation, nil
}

// recalibrate carries a base's model over to the networks adapted from it. Both have
// seen the labelled lives, so only the change between them counts: its mean is
// taken out of the estimate, and its spread widens the interval.
func (job Job) recalibrate(ctx context.Context, adapted *modelbundle.Bundle) (*hours.Model, error) {
	base, err := modelbundle.Open(job.Base)
	if err != nil {
		return nil, err
	}
	defer base.Close()
	if base.RemainingLife() == nil {
		return job.FallbackHours, nil
	}
	model := *base.RemainingLife()
	if !model.Damage.UsesNetworks() {
		return &model, nil
	}
	before, err := observe(ctx, base, job.Labelled)
	if err != nil {
		return nil, err
	}
	after, err := observe(ctx, adapted, job.Labelled)
	if err != nil {
		return nil, err
	}
	var changes []float64
	for i, h := range after {
		change := h.misses(model.Damage)
		floats.Sub(change, before[i].misses(model.Damage))
		changes = append(changes, change...)
	}
	if changes != nil {
		shift, spread := stat.PopMeanStdDev(changes, nil)
		model.Damage.Weights[hours.ConstantTerm] += shift
		model.Damage.Spread = math.Hypot(model.Damage.Spread, spread)
	}
	return &model, nil
}
