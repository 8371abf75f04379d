package infer

import (
	"fmt"
	"math"

	"edged/infer/modelinput"
)

// EncodingWidth is the length of HIWSAN's representation of a step.
const EncodingWidth = 320

// The models' tensors. HIWSAN's streaming step takes "past", which is what earlier
// steps add to each layer's output, and gives "present", each layer's input now.
// Its recall makes "past" of "taps": those inputs from two dilations and from one ago.
var (
	HIWSANSignature = Signature{[]string{"input", "past"}, []string{"rul", "present", "encoding"}}
	RecallSignature = Signature{[]string{"taps"}, []string{"past"}}
	ASHSignature    = Signature{[]string{"hi", "system", "context"}, []string{"rul"}}
)

// Bundle is a loaded set of models. It and its streams are for one goroutine.
type Bundle struct {
	Manifest            Manifest
	dir                 string
	hiwsan, recall, ash session
}

// Open loads the bundle in dir, after LoadRuntime. It refuses one that is
// damaged, is meant for other inputs, or does not repeat its trainer's output.
func Open(dir string) (*Bundle, error) {
	manifest, err := readManifest(dir)
	if err != nil {
		return nil, fmt.Errorf("model bundle %s: %w", dir, err)
	}
	return (&Bundle{Manifest: manifest, dir: dir}).Clone()
}

// Clone loads the models again, for another goroutine.
func (b *Bundle) Clone() (*Bundle, error) {
	defer trimHeap()
	clone := &Bundle{Manifest: b.Manifest, dir: b.dir}
	if err := clone.load(); err != nil {
		clone.Close()
		return nil, fmt.Errorf("model bundle %s: %w", b.dir, err)
	}
	return clone, nil
}

func (b *Bundle) load() error {
	if model := b.Manifest.HIWSAN; model != nil {
		state := StateWidth(model.Layers)
		past := PastWidth(model.Layers)
		input := modelinput.Width + model.Evidence
		if err := b.hiwsan.load(b.dir, model.Model, HIWSANSignature, input, past, 1, state, EncodingWidth); err != nil {
			return err
		}
		if err := b.recall.load(b.dir, model.Recall, RecallSignature, 2*state, past); err != nil {
			return err
		}
		last, err := b.NewStream().Rebuild(ProbeInputs(model.Evidence))
		if err := model.checkProbe(last.RUL, err); err != nil {
			return err
		}
	}
	if model := b.Manifest.ASH; model != nil {
		probe := ProbeASHInput(model.Evidence)
		lengths := []int{len(probe.HI), len(probe.System), len(probe.Context), 1}
		if err := b.ash.load(b.dir, *model, ASHSignature, lengths...); err != nil {
			return err
		}
		return model.checkProbe(b.ASH(probe))
	}
	return nil
}

// ASH returns the fraction of the life after the onset that is left.
func (b *Bundle) ASH(input modelinput.ASHInput) (float32, error) {
	copy(b.ash.values["hi"], input.HI)
	copy(b.ash.values["system"], input.System)
	copy(b.ash.values["context"], input.Context)
	return b.ash.run()
}

// Close frees the library's memory.
func (b *Bundle) Close() {
	b.hiwsan.close()
	b.recall.close()
	b.ash.close()
	trimHeap()
}

func wave(length int, phase float64) []float32 {
	values := make([]float32, length)
	for i := range values {
		values[i] = float32(0.25 + 0.25*math.Sin(phase+0.11*float64(i)))
	}
	return values
}

// ProbeInputs returns a fixed sequence that is long enough to reach every tap.
func ProbeInputs(evidence int) (inputs [][]float32) {
	for step := range 130 {
		inputs = append(inputs, wave(modelinput.Width+evidence, 0.37*float64(step)))
	}
	return inputs
}

// ProbeASHInput returns a fixed input.
func ProbeASHInput(evidence int) modelinput.ASHInput {
	return modelinput.ASHInput{
		HI:      wave(modelinput.Window*modelinput.Views, 0),
		System:  wave(modelinput.Window*modelinput.SystemViews, 1),
		Context: append([]float32{0.5, 1}, wave(evidence, 2)...),
	}
}
