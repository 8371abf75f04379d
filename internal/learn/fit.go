package learn

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"edged/infer"
)

// Job is what to train on and where the bundle goes.
type Job struct {
	Settings Settings
	// Labelled lives end in failure. Unlabelled ones are the target domain.
	// HeldOut ones end in failure too, and are only scored.
	Labelled, Unlabelled, HeldOut []*Life
	Library, Out                  string
	Progress                      Progress
}

// Record is the manifest's account of how a bundle was made.
type Record struct {
	Settings   Settings `json:"settings"`
	Labelled   []*Life  `json:"labelled"`
	Unlabelled []*Life  `json:"unlabelled,omitempty"`
	HeldOut    []Score  `json:"held_out,omitempty"`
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

// Fit trains a bundle and scores it. The folder appears whole or not at all.
func Fit(ctx context.Context, job Job) (*Record, error) {
	if err := job.checkHeldOut(); err != nil {
		return nil, err
	}
	out, err := filepath.Abs(job.Out)
	if err != nil {
		return nil, err
	}
	draft := fmt.Sprintf("%s.%d.part", out, os.Getpid())
	if err := os.MkdirAll(draft, 0o755); err != nil {
		return nil, err
	}
	defer os.RemoveAll(draft)

	backend, err := newBackend(job.Library)
	if err != nil {
		return nil, err
	}
	defer backend.Finalize()
	t := newTrainer(ctx, backend, job.Settings, job.Progress)
	if err := t.train(job.Labelled, job.Unlabelled); err != nil {
		return nil, err
	}
	manifest, err := t.net.export(draft)
	if err != nil {
		return nil, err
	}
	record, err := job.record(draft)
	if err != nil {
		return nil, err
	}
	if manifest.Training, err = json.Marshal(record); err != nil {
		return nil, err
	}
	if err := writeManifest(draft, manifest); err != nil {
		return nil, err
	}
	_ = os.Remove(out) // an empty folder; Rename reports anything else
	return record, os.Rename(draft, out)
}

func (job Job) checkHeldOut() error {
	for _, held := range job.HeldOut {
		for _, seen := range slices.Concat(job.Labelled, job.Unlabelled) {
			if held.sharesSignalWith(seen) {
				return fmt.Errorf("%s is held out, but training would see it as %s", held.Name, seen.Name)
			}
		}
	}
	return nil
}

// record opens the bundle as a gateway would, and scores the held-out lives.
func (job Job) record(dir string) (*Record, error) {
	bundle, err := infer.Open(dir)
	if err != nil {
		return nil, err
	}
	defer bundle.Close()
	record := &Record{Settings: job.Settings, Labelled: job.Labelled, Unlabelled: job.Unlabelled}
	for _, life := range job.HeldOut {
		s, err := score(life, bundle, job.Labelled)
		if err != nil {
			return nil, fmt.Errorf("scoring %s: %w", life.Name, err)
		}
		record.HeldOut = append(record.HeldOut, s)
	}
	return record, nil
}
