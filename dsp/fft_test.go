package dsp

import (
	"math/rand/v2"
	"slices"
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

// GOAMD64=v3 would fuse the products in Go, so a bit or two may differ.
func TestThisProcessorsPassesAgreeWithThoseInGo(t *testing.T) {
	for n := 2 * leastFFT; n <= longestBlock; n *= 2 {
		f, s := NewFFT(n), noiseScratch(n)
		got, want := s.out, slices.Clone(s.out)
		firstPass(got, s.in, f.reversed)
		firstPassGo(want, s.in, f.reversed)
		for _, twiddles := range f.passes {
			laterPass(got, twiddles)
			laterPassGo(want, twiddles)
		}
		if !cmplxs.EqualApprox(got, want, 1e-12) {
			t.Errorf("%d samples differ", n)
		}
	}
}
