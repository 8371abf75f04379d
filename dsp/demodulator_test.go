package dsp

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// swelling returns 50 s at 2 kHz of a 600 Hz tone whose amplitude of 1 swings by
// a tenth at each rate, under a bias and a louder 39 Hz line.
func swelling(ratesHz ...float64) []float64 {
	samples := make([]float64, 100_000)
	for i := range samples {
		turn, amplitude := 2*math.Pi*float64(i)/2000, 1.0
		for _, hz := range ratesHz {
			amplitude += 0.1 * math.Sin(hz*turn)
		}
		samples[i] = 9 + 3*math.Sin(39*turn) + amplitude*math.Sin(600*turn)
	}
	return samples
}

func demodulator(frames int, topHz float64, whitened bool) *Demodulator {
	return NewDemodulator(DemodulatorOpts{RateHz: 2000, Frames: frames, Bands: []Passband{{250, 950, whitened}},
		TopHz: topHz, BinHz: 0.04})
}

func peakNear(s *EnvelopeSpectrum, hz float64) float64 {
	return max(s.At(hz-s.BinHz), s.At(hz), s.At(hz+s.BinHz))
}

func TestEnvelopeResolvesTheRigsLinesAcrossGaps(t *testing.T) {
	samples := swelling(14.7, 15.8, 17, 49)
	for _, missed := range []int{0, 407} {
		d := demodulator(len(samples), 50, false)
		for part := range slices.Chunk(samples, 20_000) {
			if missed > 0 {
				d.Skip(missed)
			}
			d.Add(part[missed:])
		}
		s := d.Spectra()[0]
		for _, hz := range []float64{14.7, 15.8, 17, 49} {
			// The RMS swings by 0.1/√2. A line between two bins loses up to 7%, and the gaps take their share.
			if got := s.Amplitude(peakNear(s, hz)) * math.Sqrt2; got < 0.088 || got > 0.101 {
				t.Errorf("with gaps of %d: %g Hz swings by %.3g, want 0.1", missed, hz, got)
			}
		}
		for _, hz := range []float64{15.25, 16.4, 39} {
			// Regular gaps give each line sidebands of their size, and two can add up.
			if got := s.Amplitude(peakNear(s, hz)); got > 0.005 {
				t.Errorf("with gaps of %d: %g Hz has %.2g, want no line", missed, hz, got)
			}
		}
		if got := s.RMS * math.Sqrt2; math.Abs(got-1.01) > 0.01 {
			t.Errorf("with gaps of %d: an amplitude of %.3f, want 1.01", missed, got)
		}
	}
}

func TestWhiteningUncoversImpactsBesideATone(t *testing.T) {
	rng, samples := rand.New(rand.NewPCG(1, 1)), make([]float64, 40_000)
	for i := range samples {
		turn := 2 * math.Pi * float64(i) / 2000
		samples[i] = 30*math.Sin(400*turn) + (1+0.5*math.Sin(15*turn))*rng.NormFloat64()
	}
	// The square of 1 + sin/2 swings by 8/9 of its mean, and the tone keeps a few cells.
	for whitened, want := range map[bool][2]float64{false: {0, 0.02}, true: {0.75, 0.9}} {
		d := demodulator(len(samples), 50, whitened)
		d.Add(samples)
		if depth := math.Sqrt(peakNear(d.Spectra()[0], 15)); depth < want[0] || depth > want[1] {
			t.Errorf("whitened %v: a depth of %.3f, want %v", whitened, depth, want)
		}
	}
}

func TestEnvelopeDoesNotDependOnBlocksOrThePast(t *testing.T) {
	samples := swelling(15)
	rapid.Check(t, func(t *rapid.T) {
		frames, topHz := rapid.IntRange(128, 30_000).Draw(t, "frames"), rapid.Float64Range(0.1, 2000).Draw(t, "top")
		whole, cut := demodulator(frames, topHz, true), demodulator(frames, topHz, true)
		whole.Add(samples[:frames])
		cut.Add(samples[:rapid.IntRange(0, frames).Draw(t, "past")])
		cut.Skip(rapid.IntRange(0, 99).Draw(t, "gap"))
		cut.Reset()
		for part := range slices.Chunk(samples[:frames], rapid.IntRange(1, frames).Draw(t, "block")) {
			cut.Add(part)
		}
		if got, want := cut.Spectra(), whole.Spectra(); len(want) != 1 || !reflect.DeepEqual(got, want) {
			t.Fatalf("%d and %d spectra, which differ", len(got), len(want))
		}
	})
}

// The blocks are long enough for the bands to run side by side, and the narrow band keeps fewer values.
func TestABandIsTheSameAloneAsAmongOthers(t *testing.T) {
	const rateHz = 20_000
	samples := swelling(15)
	demodulate := func(bands ...Passband) []*EnvelopeSpectrum {
		d := NewDemodulator(DemodulatorOpts{RateHz: rateHz, Frames: len(samples), Bands: bands, TopHz: 2000, BinHz: 1})
		d.Add(samples[:40_000])
		d.Skip(1000)
		d.Add(samples[41_000:])
		return d.Spectra()
	}
	bands := []Passband{{2500, 9500, false}, {5700, 6300, false}}
	for i, among := range demodulate(bands...) {
		// At ten times the rate, the tone swings by a tenth at 150 Hz.
		for _, s := range []*EnvelopeSpectrum{among, demodulate(bands[i])[0]} {
			if depth := math.Sqrt(peakNear(s, 150)); math.Abs(depth-0.19) > 0.015 {
				t.Errorf("%+v: a depth of %.3f, want nearly 0.2", s.Passband, depth)
			}
		}
	}
}

func TestAFlatLineOrAGapHasNoEnvelope(t *testing.T) {
	d := demodulator(4000, 50, true)
	for _, value := range []float64{5, math.NaN(), math.Inf(1)} {
		d.Add(slices.Repeat([]float64{value}, 4000))
		if spectra := d.Spectra(); len(spectra) > 0 {
			t.Errorf("%g has %+v", value, spectra[0])
		}
	}
	d.Skip(4000)
	if len(d.Spectra()) > 0 {
		t.Error("a gap has a spectrum")
	}
}

func BenchmarkDemodulator(b *testing.B) {
	samples := swelling(15)
	d := demodulator(len(samples), 80, true)
	for b.Loop() {
		d.Add(samples)
		d.Spectra()
		d.Reset()
	}
}
