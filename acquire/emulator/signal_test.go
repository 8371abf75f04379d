package emulator

import (
	"math"
	"testing"
	"time"

	"edged/acquire"
	"edged/acquire/simrig"
	"edged/dsp"
	"edged/internal/testkit"
)

const (
	rigSeconds = 10
	rigBands   = 64
)

// bandsDB returns the spectrum of some seconds at the rig's rate.
func bandsDB(samples []float64) []float64 {
	welch := dsp.NewWelch(4096, simrig.RateHz)
	welch.Add(samples)
	psd, bands := make([]float64, welch.Bins()), make([]float64, rigBands)
	welch.PSD(psd)
	dsp.BandMeans(bands, psd[1:])
	for i, power := range bands {
		bands[i] = 10 * math.Log10(power)
	}
	return bands
}

func TestTheRigSoundsTheSameAtAnySamplingPhase(t *testing.T) {
	const toleranceDB = 0.05
	const period = time.Second / simrig.RateHz
	rig := testkit.Rig(1, 1000)
	var own []float64
	var b acquire.Block
	for second := range int64(rigSeconds) {
		rig.Second(&b, second)
		own = append(own, b.Samples[0]...)
	}
	var first []float64
	for phase := time.Duration(0); phase < period; phase += 47 * time.Microsecond {
		signal, samples := NewRig(rig), make([]float64, len(own))
		for i := range samples {
			samples[i] = signal.G(0, phase+time.Duration(i)*period)
		}
		got := bandsDB(samples)
		if first == nil {
			first = got
		}
		// Only the top band may differ from the rig's own, since it holds the filter's edge.
		want := bandsDB(own)
		want[rigBands-1] = first[rigBands-1]
		for band := range got {
			if off := got[band] - want[band]; !(math.Abs(off) < toleranceDB) {
				t.Fatalf("at a phase of %s, band %d of %d is off by %.2f dB", phase, band+1, rigBands, off)
			}
		}
	}
}
