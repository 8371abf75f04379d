package dsp

import (
	"math"
	"math/bits"
	"math/cmplx"
	"sync"
)

// leastFFT fills the first pass of an FFT.
const leastFFT = 8

// FFT transforms n real samples or n/2 complex ones, by radix-4 decimation in time. Real samples
// are packed in pairs, and odd is parted from even afterwards. Goroutines may share one.
//
// A replay must be twice as fast as the tuned Python peer. In CPU time on IMS set 2, it is
// 0.8 times as fast with gonum's FFT, and 1.4 times with this one.
type FFT struct {
	// reversed holds, for each of the first quarter of the complex samples, its group in the first pass.
	reversed []int32
	// passes holds the twiddle factors of each later radix-4 pass.
	passes [][]complex128
	// roots holds exp(−2πik/n) up to n/2.
	roots []complex128
}

// ffts holds an *FFT by its length.
var ffts sync.Map

// NewFFT returns a transform of n samples: a power of two, at least leastFFT.
func NewFFT(n int) *FFT {
	shared, known := ffts.Load(n)
	if !known {
		shared, _ = ffts.LoadOrStore(n, planFFT(n))
	}
	return shared.(*FFT)
}

func planFFT(n int) *FFT {
	if n < leastFFT || bits.OnesCount(uint(n)) != 1 {
		panic("dsp: a segment's length must be a power of two")
	}
	root := func(k, n int) complex128 { return cmplx.Rect(1, -2*math.Pi*float64(k)/float64(n)) }
	f := new(FFT)
	for group := range uint32(n / leastFFT) {
		f.reversed = append(f.reversed, int32(bits.Reverse32(group)>>(32-bits.TrailingZeros(uint(n/leastFFT)))))
	}
	for quarter := 4; 4*quarter <= n/2; quarter *= 4 {
		var twiddles []complex128
		for _, multiple := range [...]int{2, 1, 3} {
			for k := range quarter {
				twiddles = append(twiddles, root(multiple*k, 4*quarter))
			}
		}
		f.passes = append(f.passes, twiddles)
	}
	for k := range n / 2 {
		f.roots = append(f.roots, root(k, n))
	}
	return f
}

// Complex writes the transform of n/2 complex samples to dst, which must not overlap them.
func (f *FFT) Complex(dst, samples []complex128) {
	if n := 4 * len(f.reversed); len(dst) != n || len(samples) != n {
		panic("dsp: a transform of the wrong length")
	}
	firstPass(dst, samples, f.reversed)
	for _, twiddles := range f.passes {
		laterPass(dst, twiddles)
	}
	if done := 4 << (2 * len(f.passes)); done < len(dst) {
		low, high := dst[:done], dst[done:][:done]
		for k, even := range low {
			odd := high[k] * f.roots[2*k]
			low[k], high[k] = even+odd, even-odd
		}
	}
}

// bins writes bins 0 to n/2 − 1 of the transform of the n real samples in s to dst.
func (f *FFT) bins(dst []complex128, s *scratch) {
	z := s.out
	f.Complex(z, s.in)
	half := len(z)
	dst[0] = complex(real(z[0])+imag(z[0]), 0)
	dst[half/2] = cmplx.Conj(z[half/2])
	for k, root := range f.roots[1 : half/2] {
		even, odd := part(z[k+1], z[half-k-1], root)
		dst[k+1] = scaled(even+odd, 0.5)
		dst[half-k-1] = scaled(cmplx.Conj(even-odd), 0.5)
	}
}

// addPower adds the squared magnitudes of bins 0 to n/2 of the n real samples in s to power.
func (f *FFT) addPower(power []float64, s *scratch) {
	z := s.out
	f.Complex(z, s.in)
	half := len(z)
	power[0] += squared(complex(real(z[0])+imag(z[0]), 0))
	power[half] += squared(complex(real(z[0])-imag(z[0]), 0))
	power[half/2] += squared(z[half/2])
	for k, root := range f.roots[1 : half/2] {
		even, odd := part(z[k+1], z[half-k-1], root)
		power[k+1] += squared(even+odd) / 4
		power[half-k-1] += squared(even-odd) / 4
	}
}

func squared(c complex128) float64 { return real(c)*real(c) + imag(c)*imag(c) }

func scaled(c complex128, by float64) complex128 { return complex(by*real(c), by*imag(c)) }

// part returns twice the transforms of the even samples and of the odd ones, from bins k and n/2 − k of their pairs.
func part(a, b, root complex128) (even, odd complex128) {
	return complex(real(a)+real(b), imag(a)-imag(b)), root * complex(imag(a)+imag(b), real(b)-real(a))
}

func butterfly(a, b, c, d complex128) (_, _, _, _ complex128) {
	a, b, c, d = a+b, a-b, c+d, complex(imag(c)-imag(d), real(d)-real(c))
	return a + c, b + d, a - c, b - d
}

// firstPass makes transforms of four samples, in bit-reversed order.
func firstPass(dst, samples []complex128, reversed []int32) {
	n := len(reversed)
	a, c, b, d := samples[:n], samples[n:][:n], samples[2*n:][:n], samples[3*n:][:n]
	for i, group := range reversed {
		out := (*[4]complex128)(dst[4*group:])
		out[0], out[1], out[2], out[3] = butterfly(a[i], b[i], c[i], d[i])
	}
}

// laterPass joins each four transforms in z into one. twiddles holds the factors of the last three in turn.
func laterPass(z, twiddles []complex128) {
	n := len(twiddles) / 3
	wb, wc, wd := twiddles[:n], twiddles[n:][:n], twiddles[2*n:][:n]
	for ; len(z) > 0; z = z[4*n:] {
		a, b, c, d := z[:n], z[n:][:n], z[2*n:][:n], z[3*n:][:n]
		for k := range a {
			a[k], b[k], c[k], d[k] = butterfly(a[k], b[k]*wb[k], c[k]*wc[k], d[k]*wd[k])
		}
	}
}
