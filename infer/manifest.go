package infer

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"

	"edged/internal/modelinput"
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

// The tensors of a streaming step. "past" holds each layer's input from two
// dilations and from one dilation ago; "present" holds its input of this step.
var (
	InputNames  = []string{"input", "past"}
	OutputNames = []string{"rul", "present"}
)

// Manifest describes a bundle.
type Manifest struct {
	Format int    `json:"format"`
	Recipe string `json:"recipe"`
	HIWSAN Model  `json:"hiwsan"`
	// Training is the trainer's record of its data, settings and scores.
	Training json.RawMessage `json:"training"`
}

// Model describes one ONNX file.
type Model struct {
	File   string  `json:"file"`
	SHA256 string  `json:"sha256"`
	Layers []Layer `json:"layers"`
	// Probe is the trainer's own output after the steps of ProbeInputs.
	Probe float32 `json:"probe"`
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

// ProbeInputs returns a fixed sequence that is long enough to reach every tap.
func ProbeInputs() [][]float32 {
	inputs := make([][]float32, 130)
	for step := range inputs {
		inputs[step] = make([]float32, modelinput.Width)
		for i := range inputs[step] {
			inputs[step][i] = float32(0.25 + 0.25*math.Sin(0.37*float64(step)+0.11*float64(i)))
		}
	}
	return inputs
}

// Checksum returns the SHA-256 of a model file as the manifest spells it.
func Checksum(model []byte) string { return fmt.Sprintf("%x", sha256.Sum256(model)) }

func readManifest(dir string) (Manifest, error) {
	var m Manifest
	data, err := readLimited(filepath.Join(dir, ManifestFile), maxManifestBytes)
	if err != nil {
		return m, err
	}
	// The version comes first: a later format may not fit the other fields.
	var version struct{ Format int }
	if json.Unmarshal(data, &version) == nil && version.Format != FormatVersion {
		return m, fmt.Errorf("%s has format %d, and this edged reads format %d", ManifestFile, version.Format, FormatVersion)
	}
	if err := json.Unmarshal(data, &m); err != nil {
		return m, fmt.Errorf("%s is damaged: %w", ManifestFile, err)
	}
	if m.Recipe != modelinput.Recipe {
		return m, fmt.Errorf("%s asks for the input recipe %q, and this edged makes %q", ManifestFile, m.Recipe, modelinput.Recipe)
	}
	if err := m.HIWSAN.validate(); err != nil {
		return m, fmt.Errorf("%s is damaged: %w", ManifestFile, err)
	}
	return m, nil
}

func (m Model) validate() error {
	if !filepath.IsLocal(m.File) {
		return fmt.Errorf("the model file %q is not inside the bundle", m.File)
	}
	if len(m.Layers) == 0 || len(m.Layers) > maxLayers {
		return fmt.Errorf("%d layers, not 1 to %d", len(m.Layers), maxLayers)
	}
	for i, l := range m.Layers {
		if l.Width < 1 || l.Width > maxLayerWidth || l.Dilation < 1 || l.Dilation > maxDilation {
			return fmt.Errorf("layer %d has width %d and dilation %d", i+1, l.Width, l.Dilation)
		}
	}
	return nil
}

func (m Model) read(dir string) ([]byte, error) {
	data, err := readLimited(filepath.Join(dir, m.File), maxModelBytes)
	if err == nil && Checksum(data) != m.SHA256 {
		err = errors.New(m.File + " is damaged or from another bundle: its checksum is not the manifest's")
	}
	return data, err
}

func readLimited(path string, limit int64) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, limit+1))
	if int64(len(data)) > limit {
		return nil, fmt.Errorf("%s is over the limit of %d MiB", filepath.Base(path), limit>>20)
	}
	return data, err
}
