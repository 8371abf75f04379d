package dsp

import (
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"
)

func noiseScratch(n int) *scratch {
	rng, s := rand.New(rand.NewPCG(1, 1)), borrowScratch(n/2)
	for i := range s.samples() {
		s.samples()[i] = rng.NormFloat64()
	}
	return s
}

func TestTransformsAgreeWithGonumAtEveryLength(t *testing.T) {
	const tolerance = 1e-9
	for n := leastFFT; n <= longestBlock; n *= 2 {
		f, s, got := NewFFT(n), noiseScratch(n), make([]complex128, n/2)
		f.Complex(got, s.in)
		if !cmplxs.EqualApprox(got, fourier.NewCmplxFFT(n/2).Coefficients(nil, s.in), tolerance) {
			t.Errorf("the transform of %d complex samples differs", n/2)
		}
		want := fourier.NewFFT(n).Coefficients(nil, s.samples())
		f.bins(got, s)
		if !cmplxs.EqualApprox(got, want[:n/2], tolerance) {
			t.Errorf("the transform of %d real samples differs", n)
		}
		power, wantPower := make([]float64, len(want)), make([]float64, len(want))
		cmplxs.Abs(wantPower, want)
		floats.Mul(wantPower, wantPower)
		f.addPower(power, s)
		if !floats.EqualApprox(power, wantPower, tolerance) {
			t.Errorf("the power of %d real samples differs", n)
		}
	}
}
