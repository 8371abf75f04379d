// Package modelbundle joins the two kinds of model in a bundle: the
// networks, which infer runs, and the model of remaining useful life.
package modelbundle

import (
	"encoding/json"
	"fmt"
	"sync"

	"edged/infer"
	"edged/internal/hours"
	"edged/models"
)

// Bundle is for one goroutine.
type Bundle struct {
	*infer.Bundle
	// own is the manifest's model of remaining life, or nil.
	own *hours.Model
}

// Open is infer.Open, and also refuses a model of remaining life that no fit gives.
func Open(dir string) (*Bundle, error) {
	networks, err := infer.Open(dir)
	if err != nil {
		return nil, err
	}
	own, err := decode(networks.Manifest)
	if err != nil {
		networks.Close()
		return nil, fmt.Errorf("model bundle %s: %s is damaged: %w", dir, infer.ManifestFile, err)
	}
	return &Bundle{networks, own}, nil
}

func decode(m infer.Manifest) (*hours.Model, error) {
	if m.RemainingLife == nil {
		return nil, nil
	}
	model := new(hours.Model)
	if err := json.Unmarshal(*m.RemainingLife, model); err != nil {
		return nil, err
	}
	return model, model.Check()
}

// Encode returns a model of remaining life as a manifest holds it. Both may be nil.
func Encode(model *hours.Model) (*json.RawMessage, error) {
	if model == nil {
		return nil, nil
	}
	text, err := json.Marshal(model)
	return new(json.RawMessage(text)), err
}

// Clone loads the networks again, for another goroutine.
func (b *Bundle) Clone() (*Bundle, error) {
	networks, err := b.Bundle.Clone()
	if err != nil {
		return nil, err
	}
	return &Bundle{networks, b.own}, nil
}

// ID names the bundle in readings. It is empty for a nil bundle.
func (b *Bundle) ID() string {
	if b == nil {
		return ""
	}
	var checksums string
	if b.Manifest.HIWSAN != nil {
		checksums = b.Manifest.HIWSAN.SHA256 + b.Manifest.HIWSAN.Recall.SHA256
	}
	if b.Manifest.ASH != nil {
		checksums += b.Manifest.ASH.SHA256
	}
	if b.own != nil {
		checksums += fmt.Sprint(*b.own)
	}
	return infer.Checksum([]byte(checksums))[:12]
}

// RemainingLife returns the model that gives the bundle's hours, or nil if it gives none.
func (b *Bundle) RemainingLife() *hours.Model {
	if b.own == nil && len(b.Manifest.ReleasedHours) > 0 {
		return DefaultRemainingLife()
	}
	return b.own
}

// WithoutNetworks returns a bundle that gives only the hours, and needs no closing.
func (b *Bundle) WithoutNetworks() *Bundle { return &Bundle{new(infer.Bundle), b.RemainingLife()} }

// DefaultRemainingLife returns the default bundle's model, which no caller may change.
var DefaultRemainingLife = sync.OnceValue(func() *hours.Model {
	var manifest struct {
		RemainingLife *hours.Model `json:"remaining_life"`
	}
	if err := json.Unmarshal(models.DefaultManifest, &manifest); err != nil {
		panic(err) // it is built in
	}
	return manifest.RemainingLife
})
