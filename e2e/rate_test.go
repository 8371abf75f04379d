package e2e

import (
	"encoding/json"
	"fmt"
	"math"
	"syscall"
	"testing"

	"gonum.org/v1/gonum/floats"

	"edged/internal/testkit"
)

// pageCurve is a spectrum as the page gets it, from bin 1.
type pageCurve struct {
	BinHz  float64 `json:"bin_hz"`
	Values []float64
}

// wantTone fails unless a spectrum holds a sine of 1 g peak at a frequency, and nothing else within 60 dB.
// It returns the errors of both, as shares.
func (c pageCurve) wantTone(t *testing.T, name string, hz float64) (levelError, hzError float64) {
	t.Helper()
	const skirt = 20 // bins, by which the window's leakage has died away
	// The emulated clock's period is whole nanoseconds, which is 13 ppm short at 25600 Hz.
	const clockError = 15e-6
	top := floats.MaxIdx(c.Values)
	power, moment := 0.0, 0.0
	for i := top - skirt; i <= top+skirt; i++ {
		power += c.Values[i] * c.BinHz
		moment += c.Values[i] * c.BinHz * float64(i+1) * c.BinHz
	}
	levelError, hzError = math.Abs(math.Sqrt(2*power)-1), math.Abs(moment/power/hz-1)
	rest := floats.Sum(c.Values)*c.BinHz/power - 1
	if !(levelError < 0.002 && hzError < clockError && rest < 1e-6) {
		t.Errorf("%s has %.4f g at %.3f Hz, and the rest at %.0f dB; want 1 g at %g Hz",
			name, math.Sqrt(2*power), moment/power, 10*math.Log10(rest), hz)
	}
	return levelError, hzError
}

func TestTheMCC172HearsToTheTopOfAHigherRate(t *testing.T) {
	t.Parallel()
	wantHeard(t, 5120, 2300)
}

func TestSweepConverterRatesOfTheMCC172(t *testing.T) {
	t.Parallel()
	var worstLevel, worstHz float64
	for rateHz, toneHz := range map[float64]float64{5120: 2300, 6400: 2001, 10240: 4600, 12800: 5790, 25600: 6000} {
		levelError, hzError := wantHeard(t, rateHz, toneHz)
		worstLevel, worstHz = max(worstLevel, levelError), max(worstHz, hzError)
	}
	testkit.Table(t, "converter-rates", "Level within | Frequency within",
		fmt.Sprintf("%.2f%% | %.0f ppm", 100*worstLevel, 1e6*worstHz))
}

// wantHeard follows a tone into the page and a waveform, and returns the errors of the newest spectrum.
func wantHeard(t *testing.T, rateHz, toneHz float64) (levelError, hzError float64) {
	config := configWith(t, `bearing = [{ name = "b", channels = [1, 2] }]
[source]
kind = "mcc172"
rate_hz = %.0f
emulated = true
emulator.tone_hz = %g
simulated = { life = "75s", speedup = inf }`, rateHz, toneHz)
	daemon := edged(t, "run", "--stay", "--config", config)
	page := siteIn(t, &daemon.stderr)
	daemon.stderr.waitFor(t, "The source has ended")
	state := stateOf(config)
	testkit.Eventually(t, "the baseline's waveform", func() bool { return len(captures(t, state, "b")) > 0 })
	var status status
	testkit.Check(t, json.Unmarshal([]byte(page.get(t, "status.json")), &status))
	var detail struct {
		NyquistHz float64 `json:"nyquist_hz"`
		Spectra   struct{ PSD, Baseline pageCurve }
	}
	testkit.Check(t, json.Unmarshal([]byte(page.get(t, "bearings/b/detail.json?channel=2")), &detail))
	daemon.stop(t, syscall.SIGTERM)

	live := status.Bearings[0].Latest
	if math.Abs(live["sample_rate_hz"].(float64)/rateHz-1) > 0.001 || live["missed_samples"] != 0.0 {
		t.Errorf("%v", live)
	}
	if detail.NyquistHz != rateHz/2 {
		t.Errorf("the page's spectrum ends at %g Hz", detail.NyquistHz)
	}
	detail.Spectra.Baseline.wantTone(t, "the baseline's", toneHz)
	replay := edged(t, "replay", captures(t, state, "b")[0].Path).succeeds(t)
	for _, r := range []reading{live, parseReadings(t, replay.stdout.String())[0]} {
		if math.Abs(r["rms_g"].(float64)*math.Sqrt2-1) > 0.002 {
			t.Errorf("%v", r)
		}
	}
	return detail.Spectra.PSD.wantTone(t, "the newest spectrum", toneHz)
}
