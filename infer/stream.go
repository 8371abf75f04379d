package infer

import (
	"errors"
	"math"
)

// Stream is one bearing's pass through the encoder and the predictor. It keeps
// each layer's past, so a step costs the same at any age.
type Stream struct {
	bundle *Bundle
	// rings holds each layer's last 2 × dilation inputs. The zeros that they
	// start with are the trainer's causal padding.
	rings [][]float32
	steps int
}

// NewStream returns a stream with no past.
func (b *Bundle) NewStream() *Stream {
	s := &Stream{bundle: b}
	for _, l := range b.Manifest.HIWSAN.Layers {
		s.rings = append(s.rings, make([]float32, 2*l.Dilation*l.Width))
	}
	return s
}

// Step returns the share of life that is left, with input as the newest step.
// Unless keep is set, the next call takes that step's place.
func (s *Stream) Step(input []float32, keep bool) (float32, error) {
	b := s.bundle
	copy(b.input, input)
	past := b.past[:0]
	for i, l := range b.Manifest.HIWSAN.Layers {
		past = append(past, s.slot(i, s.steps)...)
		past = append(past, s.slot(i, s.steps+l.Dilation)...)
	}
	if err := b.session.Run(); err != nil {
		return 0, err
	}
	if math.IsNaN(float64(b.rul[0])) {
		return 0, errors.New("its output is not a number")
	}
	if keep {
		present := b.present
		for i := range s.rings {
			present = present[copy(s.slot(i, s.steps), present):]
		}
		s.steps++
	}
	return b.rul[0], nil
}

// Rebuild keeps each of the steps in turn, and returns the last output.
func (s *Stream) Rebuild(steps [][]float32) (rul float32, err error) {
	for _, input := range steps {
		if rul, err = s.Step(input, true); err != nil {
			break
		}
	}
	return rul, err
}

func (s *Stream) slot(layer, step int) []float32 {
	l := s.bundle.Manifest.HIWSAN.Layers[layer]
	return s.rings[layer][step%(2*l.Dilation)*l.Width:][:l.Width]
}
