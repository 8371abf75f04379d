package metrics

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// Scaling turns a whole life's distances into an HI from 0 to 1. Each reads the
// future, so it serves for training weights and for scores only.
type Scaling string

// The scalings of equations 3, 17 and 18.
const (
	MinMax      Scaling = "min-max"
	Sigmoid     Scaling = "sigmoid"
	Exponential Scaling = "exponential"
)

// The paper leaves k and α open. Ours are these, over the range of the distances.
const (
	sigmoidSteepness    = 10
	exponentialStrength = 3
)

// Apply returns the HI, which is all 0 if the distances are equal.
func (s Scaling) Apply(distances []float64) []float64 {
	hi := make([]float64, len(distances))
	if len(distances) == 0 {
		return hi
	}
	lowest := floats.Min(distances)
	highest := floats.Max(distances)
	mean := stat.Mean(distances, nil)
	for i, d := range distances {
		switch span := highest - lowest; {
		case span == 0:
		case s == Sigmoid:
			hi[i] = 1 / (1 + math.Exp(-sigmoidSteepness*(d-mean)/span))
		case s == Exponential:
			hi[i] = math.Expm1(-exponentialStrength*d/span) / math.Expm1(-exponentialStrength*highest/span)
		default:
			hi[i] = (d - lowest) / span
		}
	}
	return hi
}
