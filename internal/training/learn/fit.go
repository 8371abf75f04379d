package learn

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"edged/infer"
	"edged/infer/modelinput"
	"edged/internal/hours"
	"edged/internal/modelbundle"
	"edged/internal/training/life"
)

// Job is what to train on.
type Job struct {
	Settings Settings
	// Labelled lives end in failure. Unlabelled ones are of the target machine.
	Labelled, Unlabelled []*life.Life
	// Base is the folder of a bundle to go on from, if any.
	Base    string
	Library string
	// FallbackHours, if set, stands in where the hours cannot be calibrated.
	FallbackHours *hours.Model
	// FallbackNetworks, if set, is the folder of a bundle whose networks serve if every life is a trend table.
	FallbackNetworks string
	// Progress may be nil.
	Progress life.Progress
	// Approve, if set, can refuse the finished bundle.
	Approve func(*modelbundle.Bundle) error
}

// CheckOut returns an error if a bundle written to dir would replace anything.
func CheckOut(dir string) error {
	entries, err := os.ReadDir(dir)
	switch {
	case len(entries) > 0:
		return fmt.Errorf("%s is not empty: give --out a new folder", dir)
	case os.IsNotExist(err):
		return nil
	}
	return err
}

// Fit trains a bundle into a new folder, which appears whole or not at all.
func Fit(ctx context.Context, job Job, out string) error {
	out, err := filepath.Abs(out)
	if err != nil {
		return err
	}
	if err := infer.LoadRuntime(job.Library); err != nil {
		return err
	}
	draft := fmt.Sprintf("%s.%d.part", out, os.Getpid())
	if err := os.MkdirAll(draft, 0o755); err != nil {
		return err
	}
	defer os.RemoveAll(draft)
	if err := job.write(ctx, draft); err != nil {
		return err
	}
	if job.Base != "" {
		if err := job.rewriteHours(ctx, draft); err != nil {
			return err
		}
	}
	bundle, err := modelbundle.Open(draft) // as a gateway would
	if err != nil {
		return err
	}
	defer bundle.Close()
	if job.Approve != nil {
		if err := job.Approve(bundle); err != nil {
			return err
		}
	}
	_ = os.Remove(out) // an empty folder; Rename reports anything else
	return os.Rename(draft, out)
}

// rewriteHours gives the bundle in dir its base's model of remaining life, recalibrated.
func (job Job) rewriteHours(ctx context.Context, dir string) error {
	bundle, err := modelbundle.Open(dir)
	if err != nil {
		return err
	}
	defer bundle.Close()
	remainingLife, err := job.recalibrate(ctx, bundle)
	if err != nil {
		return err
	}
	return writeManifest(dir, bundle.Manifest, remainingLife)
}

// run is one Job under way.
type run struct {
	Job
	dir            string
	base, manifest infer.Manifest
	done           func(cost int)
}

func (job Job) write(ctx context.Context, dir string) error {
	r := &run{Job: job, dir: dir, manifest: infer.Manifest{Format: infer.FormatVersion, Recipe: infer.Recipe}}
	if err := r.plan(); err != nil {
		return err
	}
	record, err := r.openBase()
	if err != nil {
		return err
	}
	r.done = r.startProgress()

	var losses [2]map[string][]float32
	models, modelsCtx := errgroup.WithContext(ctx)
	for number, train := range []func(*trainer) error{r.trainHIWSAN, r.trainASH} {
		models.Go(func() error {
			t, err := newTrainer(modelsCtx, job.Library, r.Settings, uint64(number), r.done)
			if err != nil {
				return err
			}
			defer t.release()
			losses[number] = t.losses
			return train(t)
		})
	}
	if err := models.Wait(); err != nil {
		return err
	}
	maps.Copy(losses[0], losses[1])
	record.Settings, record.Losses = r.Settings, losses[0]
	record.Labelled = merged(record.Labelled, job.Labelled)
	record.Unlabelled = merged(record.Unlabelled, job.Unlabelled)
	record.Ablation = nil
	var remainingLife *hours.Model
	if job.Base == "" {
		remainingLife, record.Ablation, err = job.calibrate(ctx, dir)
		if err != nil {
			return err
		}
	}
	if len(r.Labelled) == 0 && record.Ablation == nil {
		return fmt.Errorf("only the hours are left to train, which needs --folds and %d lives that show damage",
			FewestToCalibrate)
	}
	r.manifest.Training, err = json.Marshal(record)
	if err != nil {
		return err
	}
	r.manifest.AdaptedTo = r.machines()
	return writeManifest(dir, r.manifest, remainingLife)
}

// plan leaves the run with the lives that the networks can take, and with the steps that those allow.
func (r *run) plan() error {
	if r.Base == "" && !r.Settings.trainsNetworks() {
		r.Labelled = nil
		return nil
	}
	r.Labelled = life.WithSpectra(r.Labelled)
	if !slices.ContainsFunc(r.Labelled, HasOnset) {
		r.Settings.ASHSteps = 0
	}
	switch {
	case r.Base != "" && (len(r.Labelled) == 0 || len(life.WithSpectra(r.Unlabelled)) < len(r.Unlabelled)):
		return errors.New("adapting needs spectra, and a trend table has none: give it to `train fit`")
	case len(r.Labelled) == 0:
		r.Base, r.Settings.PredictorSteps = r.FallbackNetworks, 0
	case !r.Settings.trainsNetworks():
		return errors.New("no life has an onset, so there is nothing to train the ASH model on")
	}
	return nil
}

// machines lists the base's, the targets', and those of the labelled lives from a gateway.
func (r *run) machines() []string {
	names := append([]string{}, r.base.AdaptedTo...)
	for _, l := range slices.Concat(r.Labelled, r.Unlabelled) {
		if !l.Recorded || slices.Contains(r.Unlabelled, l) {
			names = append(names, l.Machine)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func writeManifest(dir string, manifest infer.Manifest, remainingLife *hours.Model) (err error) {
	manifest.RemainingLife, err = modelbundle.Encode(remainingLife)
	if err != nil {
		return err
	}
	data, err := json.MarshalIndent(manifest, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, infer.ManifestFile), append(data, '\n'), 0o644)
}

func (r *run) openBase() (Record, error) {
	if r.Base == "" {
		return Record{}, nil
	}
	bundle, err := modelbundle.Open(r.Base)
	if err != nil {
		return Record{}, err
	}
	defer bundle.Close()
	record, err := RecordOf(bundle)
	r.base, record.Base = bundle.Manifest, bundle.ID()
	if r.base.HIWSAN != nil {
		r.Settings.EncoderSteps = 0 // the predictor's weights are good for this encoder only
	}
	return record, err
}

func (r *run) startProgress() func(int) {
	if r.Progress == nil {
		return func(int) {}
	}
	total := 0
	if r.Settings.PredictorSteps > 0 {
		encoder, predictor := r.Settings.hiwsanParts()
		sources, targets := r.Settings.variantCounts(len(r.Unlabelled))
		total = encoder.steps*encoder.cost + (sources+targets)*encodingCost + predictor.steps*predictor.cost
	}
	pretraining, transfer := r.Settings.ashParts(r.base.ASH != nil, len(r.Unlabelled))
	return r.Progress("training", total+pretraining.steps*pretraining.cost+transfer.steps*transfer.cost)
}

// trainHIWSAN and trainASH keep a base's model as it is if they have no steps for it.
func (r *run) trainHIWSAN(t *trainer) (err error) {
	base := r.base.HIWSAN
	if r.Settings.PredictorSteps == 0 && base == nil {
		return nil
	}
	evidence := modelinput.EvidenceWidth
	if base != nil {
		evidence = base.Evidence
	}
	n, scale := newHIWSAN(t, modelinput.AgeAt, evidence), 0.0
	defer n.whole.Finalize()
	if base != nil {
		n.rate, err = adaptingRate, n.load(r.Base, base)
	}
	if err == nil && r.Settings.PredictorSteps > 0 {
		scale, err = n.train(r.Labelled, r.Unlabelled, base != nil)
	}
	if err != nil {
		return err
	}
	if base != nil {
		scale = base.DistanceScale // so that hi_encoder does not jump
	}
	r.manifest.HIWSAN, err = n.export(r.dir, scale)
	return err
}

func (r *run) trainASH(t *trainer) (err error) {
	base := r.base.ASH
	if r.Settings.ASHSteps == 0 && base == nil {
		return nil
	}
	evidence := modelinput.DamageWidth
	if base != nil {
		evidence = base.Evidence
	}
	n := newASH(t, evidence)
	if base != nil {
		err = load(r.Base, *base, n.variables)
	}
	if err == nil {
		err = n.train(r.Labelled, r.Unlabelled, base != nil)
	}
	if err != nil {
		return err
	}
	r.manifest.ASH, err = n.export(r.dir)
	return err
}
