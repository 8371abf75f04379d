package infer

import (
	"slices"

	"edged/dsp"
)

// Stream is one bearing's pass through the encoder and the predictor. It keeps
// each layer's past, so a step costs the same at any age.
type Stream struct {
	bundle *Bundle
	// rings holds each layer's last 2 × dilation inputs. The zeros that they
	// start with are the trainer's causal padding.
	rings [][]float32
	steps int
	// past is empty from a step's closing until Prepare.
	past []float32
	// first is the first step's representation, sorted.
	first []float32
}

// Output is what HIWSAN makes of a step.
type Output struct {
	// RUL is the fraction of the whole life that is left.
	RUL float32
	// Distance is the Wasserstein distance of its representation from the first step's.
	Distance float64
}

// NewStream returns a stream with no past. The bundle must have HIWSAN.
func (b *Bundle) NewStream() *Stream {
	s := &Stream{bundle: b}
	for _, l := range b.Manifest.HIWSAN.Layers {
		s.rings = append(s.rings, make([]float32, 2*l.Dilation*l.Width))
	}
	return s
}

// Prepare does the work that does not depend on the next input, if that is still to do.
func (s *Stream) Prepare() error {
	if len(s.past) > 0 {
		return nil
	}
	recall := &s.bundle.recall
	taps := recall.values["taps"][:0]
	for i, l := range s.bundle.Manifest.HIWSAN.Layers {
		taps = append(append(taps, s.slot(i, s.steps)...), s.slot(i, s.steps+l.Dilation)...)
	}
	err := recall.ort.Run()
	if err == nil {
		s.past = append(s.past, recall.values["past"]...)
	}
	return err
}

// Step runs input as the newest step. Unless keep is set, the next call takes
// that step's place. The evidence that ends an input shapes only its own RUL, and may be left off.
func (s *Stream) Step(input []float32, keep bool) (out Output, err error) {
	if err := s.Prepare(); err != nil {
		return out, err
	}
	session := &s.bundle.hiwsan
	clear(session.values["input"])
	copy(session.values["input"], input)
	copy(session.values["past"], s.past)
	out.RUL, err = session.run()
	if err != nil {
		return out, err
	}
	encoding := session.values["encoding"]
	slices.Sort(encoding)
	if s.steps == 0 {
		s.first = slices.Clone(encoding)
	}
	out.Distance = dsp.Wasserstein(s.first, encoding)
	if keep {
		present := session.values["present"]
		for i := range s.rings {
			present = present[copy(s.slot(i, s.steps), present):]
		}
		s.steps, s.past = s.steps+1, s.past[:0]
	}
	return out, nil
}

// Rebuild keeps each of the steps in turn, and returns the last output.
func (s *Stream) Rebuild(steps [][]float32) (out Output, err error) {
	for _, input := range steps {
		out, err = s.Step(input, true)
		if err != nil {
			break
		}
	}
	return out, err
}

func (s *Stream) slot(layer, step int) []float32 {
	l := s.bundle.Manifest.HIWSAN.Layers[layer]
	return s.rings[layer][step%(2*l.Dilation)*l.Width:][:l.Width]
}
