package simrig

import (
	"errors"
	"io"
	"math"
	"reflect"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/dsp/window"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"edged/acquire"
)

const testLife = 72 * time.Hour

func rigAt(seed uint64, lifeShare float64) *Rig {
	r := New(Opts{Seed: seed, Life: testLife, Snapshot: time.Second, Speedup: math.Inf(1)})
	r.Skip(int64(lifeShare * testLife.Seconds()))
	return r
}

func radial(t *testing.T, r *Rig, seconds int) (signal []float64) {
	t.Helper()
	var b acquire.Block
	for range seconds {
		if err := r.Read(t.Context(), &b); err != nil {
			t.Fatal(err)
		}
		signal = append(signal, b.Samples[0]...)
	}
	return signal
}

// spectrum has bins of 0.1 Hz, which is no power of two, and so is gonum's.
func spectrum(signal []float64) []float64 {
	const length = 10 * RateHz
	fft, hann, psd := fourier.NewFFT(length), window.NewValues(window.Hann, length), make([]float64, length/2+1)
	scale := 2 / (RateHz * floats.Dot(hann, hann) * float64(len(signal)/length))
	for segment := range slices.Chunk(signal, length) {
		for k, c := range fft.Coefficients(nil, hann.Transform(slices.Clone(segment))) {
			psd[k] += scale * (real(c)*real(c) + imag(c)*imag(c))
		}
	}
	return psd
}

func TestTheSeedDecidesAndARestartGoesOn(t *testing.T) {
	whole, restarted := radial(t, rigAt(1, 0.75), 3), rigAt(1, 0.75)
	restarted.second += 2
	if !reflect.DeepEqual(whole[2*RateHz:], radial(t, restarted, 1)) {
		t.Error("a restarted rig gives other samples")
	}
	if reflect.DeepEqual(whole, radial(t, rigAt(2, 0.75), 3)) {
		t.Error("two seeds give the same samples")
	}
}

func TestAHealthyRigHasItsLines(t *testing.T) {
	psd := spectrum(radial(t, rigAt(1, 0), 200))
	for hz, peakG := range map[float64]float64{0.5: 0.002, 4.87: 0.001, 14.7: 0.001, 15.8: 0.001, 17: 0.03, 34: 0.015,
		39: 0.012} {
		bin := int(math.Round(10 * hz))
		if got := math.Sqrt(2 * 0.1 * floats.Sum(psd[bin-1:bin+2])); math.Abs(got/peakG-1) > 0.1 {
			t.Errorf("%g Hz: %g g, want %g", hz, got, peakG)
		}
	}
}

func TestADefectRingsAtTheOuterRaceRate(t *testing.T) {
	signal := radial(t, rigAt(1, 0.9), 50)
	healthy, worn := spectrum(radial(t, rigAt(1, 0), 50)), spectrum(signal)
	if rise := floats.Sum(worn[5400:6000]) / floats.Sum(healthy[5400:6000]); rise < 20 {
		t.Errorf("the resonance rose only %g times", rise)
	}
	if rise := floats.Sum(worn[1000:2000]) / floats.Sum(healthy[1000:2000]); rise < 3 {
		t.Errorf("the floor rose only %g times", rise)
	}
	floats.Mul(signal, slices.Clone(signal))
	if hz := float64(100+floats.MaxIdx(spectrum(signal)[100:200])) / 10; hz != 14.7 {
		t.Errorf("the envelope peaks at %g Hz", hz)
	}
}

func TestItHealsTwiceAndThenSeizes(t *testing.T) {
	rms := func(lifeShare float64) float64 { return stat.StdDev(radial(t, rigAt(1, lifeShare), 5), nil) }
	for _, share := range HealingShares {
		before, during, after := rms(share-0.03), rms(share), rms(share+0.03)
		if during > 0.85*before || after < before {
			t.Errorf("RMS around %g of the life: %g, %g, %g", share, before, during, after)
		}
	}
	if seized := rms(1); seized > 0.001 {
		t.Errorf("RMS %g after seizing", seized)
	}
	if err := rigAt(1, 1.01).Read(t.Context(), new(acquire.Block)); !errors.Is(err, io.EOF) {
		t.Errorf("past its end the rig returns %v", err)
	}
}
