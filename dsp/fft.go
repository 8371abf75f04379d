package dsp

import (
	"math"
	"math/bits"
	"math/cmplx"
	"sync"
)

// leastFFT fills the first pass of an FFT.
const leastFFT = 8

// FFT transforms n real samples or n/2 complex ones, in under half of the time of
// gonum's FFTPACK. It packs real samples in pairs, transforms them by decimation in
// time, four points at once, and then parts odd from even. Goroutines may share one.
type FFT struct {
	// reversed holds, for each pair in the first quarter of the samples, its group of four in the first pass.
	reversed []int32
	// passes holds the twiddle factors of each later pass of four.
	passes [][][3]complex128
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
		twiddles := make([][3]complex128, quarter)
		for k := range twiddles {
			twiddles[k] = [3]complex128{root(2*k, 4*quarter), root(k, 4*quarter), root(3*k, 4*quarter)}
		}
		f.passes = append(f.passes, twiddles)
	}
	for k := range n / 2 {
		f.roots = append(f.roots, root(k, n))
	}
	return f
}

// add adds |FFT((samples − mean) · window)|² to power, which has n/2 + 1 values.
// z is room for n/2 more.
func (f *FFT) add(power, samples, window []float64, mean float64, z []complex128) {
	f.firstPass(z, samples, window, mean)
	f.laterPasses(z)
	f.unpack(power, z)
}

// Complex writes the transform of n/2 complex samples to dst, which must not overlap them.
func (f *FFT) Complex(dst, samples []complex128) {
	n := len(samples) / 4
	x0, x1, x2, x3 := samples[:n], samples[n:][:n], samples[2*n:][:n], samples[3*n:][:n]
	for i, group := range f.reversed[:n] {
		out := (*[4]complex128)(dst[4*group:])
		out[0], out[1], out[2], out[3] = butterfly(x0[i], x2[i], x1[i], x3[i])
	}
	f.laterPasses(dst)
}

// Real writes bins 0 to n/2 − 1 of the transform of n real samples to dst.
func (f *FFT) Real(dst []complex128, samples []float64) {
	n := len(samples) / 4
	for i, group := range f.reversed {
		pair := func(quarter int) complex128 { return complex(samples[quarter*n+2*i], samples[quarter*n+2*i+1]) }
		out := (*[4]complex128)(dst[4*group:])
		out[0], out[1], out[2], out[3] = butterfly(pair(0), pair(2), pair(1), pair(3))
	}
	f.laterPasses(dst)
	half := len(dst)
	dst[0], dst[half/2] = complex(real(dst[0])+imag(dst[0]), 0), cmplx.Conj(dst[half/2])
	for k, root := range f.roots[1 : half/2] {
		even, odd := part(dst[k+1], dst[half-k-1], root)
		dst[k+1], dst[half-k-1] = (even+odd)*0.5, cmplx.Conj(even-odd)*0.5
	}
}

// part returns twice the transforms of the even samples and of the odd ones, from bins k and n/2 − k of their pairs.
func part(a, b, root complex128) (even, odd complex128) {
	return complex(real(a)+real(b), imag(a)-imag(b)), root * complex(imag(a)+imag(b), real(b)-real(a))
}

func (f *FFT) laterPasses(z []complex128) {
	for _, twiddles := range f.passes {
		passOfFour(z, twiddles)
	}
	if done := 4 << (2 * len(f.passes)); done < len(z) {
		low, high := z[:done], z[done:][:done]
		for k, even := range low {
			odd := high[k] * f.roots[2*k]
			low[k], high[k] = even+odd, even-odd
		}
	}
}

func (f *FFT) firstPass(z []complex128, x, w []float64, mean float64) {
	n := len(x) / 4
	x0, x1, x2, x3 := x[:n], x[n:][:n], x[2*n:][:n], x[3*n:][:n]
	w0, w1, w2, w3 := w[:n], w[n:][:n], w[2*n:][:n], w[3*n:][:n]
	for i := 1; i < n; i += 2 {
		pair := func(x, w []float64) complex128 { return complex((x[i-1]-mean)*w[i-1], (x[i]-mean)*w[i]) }
		out := (*[4]complex128)(z[4*f.reversed[i/2]:])
		out[0], out[1], out[2], out[3] = butterfly(pair(x0, w0), pair(x2, w2), pair(x1, w1), pair(x3, w3))
	}
}

func butterfly(a, b, c, d complex128) (_, _, _, _ complex128) {
	a, b, c, d = a+b, a-b, c+d, complex(imag(c)-imag(d), real(d)-real(c))
	return a + c, b + d, a - c, b - d
}

func passOfFour(z []complex128, twiddles [][3]complex128) {
	for n := len(twiddles); len(z) > 0; z = z[4*n:] {
		a, b, c, d := z[:n], z[n:][:n], z[2*n:][:n], z[3*n:][:n]
		for k := range twiddles {
			w := &twiddles[k]
			a[k], b[k], c[k], d[k] = butterfly(a[k], b[k]*w[0], c[k]*w[1], d[k]*w[2])
		}
	}
}

// unpack gets bins k and n/2 − k of the real signal from those of its pairs.
func (f *FFT) unpack(power []float64, z []complex128) {
	squared := func(c complex128) float64 { return real(c)*real(c) + imag(c)*imag(c) }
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
