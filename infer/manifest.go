package infer

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"edged/infer/modelinput"
)

const (
	// FormatVersion is the bundle format that this release writes and reads.
	FormatVersion = 1
	// ManifestFile is the manifest's name in a bundle's folder.
	ManifestFile = "manifest.json"
)

// Limits of a bundle, far above any that `train` writes.
const (
	maxManifestBytes = 1 << 20
	maxModelBytes    = 256 << 20
	maxLayers        = 64
	maxLayerWidth    = 1024
	maxDilation      = 256
)

// Manifest describes a bundle. It has at least one of the models.
type Manifest struct {
	Format int     `json:"format"`
	Recipe string  `json:"recipe"`
	HIWSAN *HIWSAN `json:"hiwsan"`
	ASH    *Model  `json:"ash"`
	// RemainingLife is no network, and is kept as it was written. It is nil if the bundle has none of its own.
	RemainingLife *json.RawMessage `json:"remaining_life"`
	// ReleasedHours is the first release's rule for hours. The default bundle's model stands in for it.
	ReleasedHours map[string]any `json:"hours,omitempty"`
	// AdaptedTo names the machines whose own history it has learned from.
	AdaptedTo []string `json:"adapted_to"`
	// Training is the trainer's record of its data, settings and scores.
	Training json.RawMessage `json:"training"`
}

// Model describes one ONNX file.
type Model struct {
	File   string `json:"file"`
	SHA256 string `json:"sha256"`
	// Probe is the trainer's own output for a fixed input.
	Probe float32 `json:"probe,omitzero"`
	// Evidence counts the values of modelinput.Evidence that it takes.
	Evidence int `json:"evidence,omitzero"`
	// Weights holds each variable's place in the file, so that training can go on from it.
	Weights map[string]int `json:"weights"`
}

// HIWSAN describes the streaming step of the encoder and the predictor.
type HIWSAN struct {
	Model
	// Recall holds the weights of the earlier taps, which are most of them. It runs only when a step has closed.
	Recall Model   `json:"recall"`
	Layers []Layer `json:"layers"`
	// DistanceScale is the Wasserstein distance of a typical life's end from its start.
	DistanceScale float64 `json:"distance_scale"`
}

// Layer is a causal convolution with three taps.
type Layer struct {
	Width    int `json:"width"`
	Dilation int `json:"dilation"`
}

// StateWidth returns the length of the "present" tensor.
func StateWidth(layers []Layer) int {
	width := 0
	for _, l := range layers {
		width += l.Width
	}
	return width
}

// PastWidth returns the length of the "past" tensor: each layer's output is the next one's input.
func PastWidth(layers []Layer) int { return StateWidth(layers[1:]) + EncodingWidth }

// Checksum returns the SHA-256 of a model file as the manifest spells it.
func Checksum(model []byte) string { return fmt.Sprintf("%x", sha256.Sum256(model)) }

func readManifest(dir string) (Manifest, error) {
	var m Manifest
	var text bytes.Buffer
	if err := copyLimited(&text, filepath.Join(dir, ManifestFile), maxManifestBytes); err != nil {
		return m, err
	}
	data := text.Bytes()
	// The version comes first: a later format may not fit the other fields.
	var version struct{ Format int }
	if json.Unmarshal(data, &version) == nil && version.Format != FormatVersion {
		return m, fmt.Errorf("%s has format %d, and this edged reads format %d",
			ManifestFile, version.Format, FormatVersion)
	}
	if err := json.Unmarshal(data, &m); err != nil {
		return m, fmt.Errorf("%s is damaged: %w", ManifestFile, err)
	}
	if err := checkRecipe(m.Recipe); err != nil {
		return m, err
	}
	if err := m.validate(); err != nil {
		return m, fmt.Errorf("%s is damaged: %w", ManifestFile, err)
	}
	return m, nil
}

func (m Manifest) validate() error {
	switch {
	case m.HIWSAN == nil && m.ASH == nil && m.RemainingLife == nil:
		return errors.New("it names no model")
	case m.ASH != nil && (m.ASH.Evidence < 0 || m.ASH.Evidence > modelinput.DamageWidth):
		return fmt.Errorf("ash takes %d values of evidence, not 0 to %d", m.ASH.Evidence, modelinput.DamageWidth)
	case m.HIWSAN == nil:
		return nil
	case m.HIWSAN.Evidence < 0 || m.HIWSAN.Evidence > modelinput.EvidenceWidth:
		return fmt.Errorf("hiwsan takes %d values of evidence, not 0 to %d",
			m.HIWSAN.Evidence, modelinput.EvidenceWidth)
	case !(m.HIWSAN.DistanceScale > 0):
		return errors.New("distance_scale is not above 0")
	case len(m.HIWSAN.Layers) == 0 || len(m.HIWSAN.Layers) > maxLayers:
		return fmt.Errorf("%d layers, not 1 to %d", len(m.HIWSAN.Layers), maxLayers)
	}
	for i, l := range m.HIWSAN.Layers {
		if l.Width < 1 || l.Width > maxLayerWidth || l.Dilation < 1 || l.Dilation > maxDilation {
			return fmt.Errorf("layer %d has width %d and dilation %d", i+1, l.Width, l.Dilation)
		}
	}
	return nil
}

// Path returns the model's file in a bundle's folder, if it is intact. It holds little of it at a
// time, so that a reload starts no garbage collection, which can make sampling late.
func (m Model) Path(dir string) (string, error) {
	if !filepath.IsLocal(m.File) {
		return "", fmt.Errorf("the model file %q is not inside the bundle", m.File)
	}
	path, digest := filepath.Join(dir, m.File), sha256.New()
	err := copyLimited(digest, path, maxModelBytes)
	if err == nil && fmt.Sprintf("%x", digest.Sum(nil)) != m.SHA256 {
		err = errors.New(m.File + " is damaged or from another bundle: its checksum is not the manifest's")
	}
	return path, err
}

func copyLimited(dst io.Writer, path string, limit int64) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	size, err := io.Copy(dst, io.LimitReader(f, limit+1))
	if size > limit {
		return fmt.Errorf("%s is over the limit of %d MiB", filepath.Base(path), limit>>20)
	}
	return err
}
