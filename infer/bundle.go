package infer

import (
	"fmt"
	"math"

	ort "github.com/yalue/onnxruntime_go"

	"edged/internal/modelinput"
)

// probeTolerance allows for another processor's rounding.
const probeTolerance = 1e-4

// Bundle is a loaded set of models. It and its streams are for one goroutine.
type Bundle struct {
	Manifest Manifest

	session                   *ort.AdvancedSession
	tensors                   []ort.Value
	input, past, rul, present []float32
}

// Open loads the bundle in dir, after LoadRuntime. It refuses one that is
// damaged, is meant for other inputs, or does not repeat its trainer's output.
func Open(dir string) (*Bundle, error) {
	b := new(Bundle)
	if err := b.load(dir); err != nil {
		b.Close()
		return nil, fmt.Errorf("model bundle %s: %w", dir, err)
	}
	return b, nil
}

func (b *Bundle) load(dir string) (err error) {
	if b.Manifest, err = readManifest(dir); err != nil {
		return err
	}
	model := b.Manifest.HIWSAN
	data, err := model.read(dir)
	if err != nil {
		return err
	}
	state := StateWidth(model.Layers)
	b.input, b.past = make([]float32, modelinput.Width), make([]float32, 2*state)
	b.rul, b.present = make([]float32, 1), make([]float32, state)
	for _, values := range [][]float32{b.input, b.past, b.rul, b.present} {
		tensor, err := ort.NewTensor(ort.NewShape(1, int64(len(values))), values)
		if err != nil {
			return err
		}
		b.tensors = append(b.tensors, tensor)
	}
	if b.session, err = newSession(data, b.tensors[:2], b.tensors[2:]); err != nil {
		return fmt.Errorf("ONNX Runtime cannot load %s: %w", model.File, err)
	}
	if err := b.probe(); err != nil {
		return fmt.Errorf("%s does not match %s: %w", model.File, ManifestFile, err)
	}
	return nil
}

func (b *Bundle) probe() error {
	got, err := b.NewStream().Rebuild(ProbeInputs())
	if want := b.Manifest.HIWSAN.Probe; err == nil && math.Abs(float64(got-want)) > probeTolerance {
		return fmt.Errorf("its self-test gives %g, not %g", got, want)
	}
	return err
}

// ID names the bundle in readings.
func (b *Bundle) ID() string { return "hiwsan-" + b.Manifest.HIWSAN.SHA256[:12] }

// Close frees the library's memory.
func (b *Bundle) Close() {
	if b.session != nil {
		_ = b.session.Destroy()
	}
	for _, tensor := range b.tensors {
		_ = tensor.Destroy()
	}
}
