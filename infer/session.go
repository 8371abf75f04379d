package infer

import (
	"errors"
	"fmt"
	"math"

	ort "github.com/yalue/onnxruntime_go"
)

// probeTolerance allows for another processor's rounding.
const probeTolerance = 1e-4

// Signature names a model's tensors. Each is one row.
type Signature struct{ Inputs, Outputs []string }

// session is a loaded model, with its tensors by name.
type session struct {
	ort     *ort.AdvancedSession
	tensors []ort.Value
	values  map[string][]float32
}

// load takes the lengths of the inputs, and then of the outputs.
func (s *session) load(dir string, model Model, signature Signature, lengths ...int) error {
	path, err := model.Path(dir)
	if err != nil {
		return err
	}
	s.values = map[string][]float32{}
	for i, name := range append(signature.Inputs, signature.Outputs...) {
		s.values[name] = make([]float32, lengths[i])
		tensor, err := ort.NewTensor(ort.NewShape(1, int64(lengths[i])), s.values[name])
		if err != nil {
			return err
		}
		s.tensors = append(s.tensors, tensor)
	}
	options, err := ort.NewSessionOptions()
	if err != nil {
		return err
	}
	defer options.Destroy()
	// A thread pool spins between runs, which costs far more than these small models do.
	// An arena would hold a megabyte more, and saves no time.
	if err := errors.Join(options.SetIntraOpNumThreads(1), options.SetCpuMemArena(false)); err != nil {
		return err
	}
	inputs := len(signature.Inputs)
	s.ort, err = ort.NewAdvancedSession(path, signature.Inputs, signature.Outputs, s.tensors[:inputs],
		s.tensors[inputs:], options)
	if err != nil {
		return fmt.Errorf("ONNX Runtime cannot load %s: %w", model.File, err)
	}
	return nil
}

// run returns the output "rul".
func (s *session) run() (rul float32, err error) {
	if err := s.ort.Run(); err != nil {
		return 0, err
	}
	rul = s.values["rul"][0]
	if !(rul >= 0 && rul <= 1) {
		return 0, errors.New("its output is not a fraction from 0 to 1")
	}
	return rul, nil
}

func (s *session) close() {
	if s.ort != nil {
		_ = s.ort.Destroy()
	}
	for _, tensor := range s.tensors {
		_ = tensor.Destroy()
	}
}

// checkProbe compares the result of a self-test with the trainer's.
func (m Model) checkProbe(got float32, err error) error {
	if err == nil && math.Abs(float64(got-m.Probe)) > probeTolerance {
		err = fmt.Errorf("its self-test gives %g, not %g", got, m.Probe)
	}
	if err != nil {
		return fmt.Errorf("%s does not match %s: %w", m.File, ManifestFile, err)
	}
	return nil
}
