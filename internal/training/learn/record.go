package learn

import (
	"encoding/json"
	"fmt"
	"slices"

	"edged/internal/modelbundle"
	"edged/internal/training/life"
)

// Record is the manifest's account of how a bundle was made.
type Record struct {
	Settings Settings `json:"settings"`
	// Base is the bundle that this one was adapted from. Its lives are listed too.
	Base       string      `json:"base,omitempty"`
	Labelled   []life.Info `json:"labelled"`
	Unlabelled []life.Info `json:"unlabelled,omitempty"`
	// Ablation is nil unless this run fitted the model of remaining life.
	Ablation *Ablation `json:"ablation,omitempty"`
	// Losses holds the course of each part's loss.
	Losses map[string][]float32 `json:"losses"`
}

// RecordOf returns a bundle's record, which is empty if it has none.
func RecordOf(bundle *modelbundle.Bundle) (r Record, err error) {
	if bundle.Manifest.Training == nil {
		return r, nil
	}
	if err := json.Unmarshal(bundle.Manifest.Training, &r); err != nil {
		return r, fmt.Errorf("the training record of model %s is damaged: %w", bundle.ID(), err)
	}
	return r, nil
}

// Saw says how training saw a life: "labelled", "unlabelled", or "" if it did not.
func (r Record) Saw(l life.Info) string {
	switch {
	case slices.ContainsFunc(r.Labelled, l.SharesSignalWith):
		return "labelled"
	case slices.ContainsFunc(r.Unlabelled, l.SharesSignalWith):
		return "unlabelled"
	}
	return ""
}

// merged returns the earlier lives that the later ones do not repeat, and then those.
func merged(earlier []life.Info, later []*life.Life) []life.Info {
	infos := life.Infos(later)
	repeated := func(l life.Info) bool { return slices.ContainsFunc(infos, l.SharesSignalWith) }
	return append(slices.DeleteFunc(slices.Clone(earlier), repeated), infos...)
}
