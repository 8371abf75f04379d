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
	// first is the first step's representation.
	first []float32
}

// Output is what HIWSAN makes of a step.
type Output struct {
	// RUL is the share of the whole life that is left.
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

// Step runs input as the newest step. Unless keep is set, the next call takes
// that step's place.
func (s *Stream) Step(input []float32, keep bool) (out Output, err error) {
	session := &s.bundle.hiwsan
	copy(session.values["input"], input)
	past := session.values["past"][:0]
	for i, l := range s.bundle.Manifest.HIWSAN.Layers {
		past = append(past, s.slot(i, s.steps)...)
		past = append(past, s.slot(i, s.steps+l.Dilation)...)
	}
	if out.RUL, err = session.run(); err != nil {
		return out, err
	}
	encoding := session.values["encoding"]
	if s.steps == 0 {
		s.first = slices.Clone(encoding)
	}
	out.Distance = dsp.Wasserstein(s.first, encoding)
	if keep {
		present := session.values["present"]
		for i := range s.rings {
			present = present[copy(s.slot(i, s.steps), present):]
		}
		s.steps++
	}
	return out, nil
}

// Rebuild keeps each of the steps in turn, and returns the last output.
func (s *Stream) Rebuild(steps [][]float32) (out Output, err error) {
	for _, input := range steps {
		if out, err = s.Step(input, true); err != nil {
			break
		}
	}
	return out, err
}

func (s *Stream) slot(layer, step int) []float32 {
	l := s.bundle.Manifest.HIWSAN.Layers[layer]
	return s.rings[layer][step%(2*l.Dilation)*l.Width:][:l.Width]
}
