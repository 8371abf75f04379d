package dsp

import (
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

func TestSolveNormalAgreesWithGonum(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for n := 1; n <= MaxBridged; n++ {
		random := mat.NewDense(n, 2*n+1, nil)
		random.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, random)
		var a mat.SymDense
		a.SymOuterK(1, random)
		var want mat.VecDense
		b := mat.Col(nil, 0, random)
		err := want.SolveVec(&a, random.ColView(0))
		if err != nil || !solveNormal(a.RawSymmetric().Data, b) ||
			!floats.EqualApprox(b, want.RawVector().Data, 1e-10) {
			t.Errorf("%d unknowns: got %v, want %v: %v", n, b, want.RawVector().Data, err)
		}
	}
	if solveNormal([]float64{1, 2, 2, 1}, []float64{1, 1}) {
		t.Error("an indefinite matrix was solved")
	}
}
