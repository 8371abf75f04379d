package health

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"edged/dsp"
)

const testBins = 256

// machine makes noisy spectra with a peak, and a fault in the top quarter.
type machine struct {
	rng     *rand.Rand
	noise   float64
	tracker Tracker
}

func newMachine(seed uint64) *machine {
	return &machine{rng: rand.New(rand.NewPCG(seed, 0)), noise: 0.3}
}

func (m *machine) snapshot(fault, gain float64) Snapshot {
	psd := make([]float64, testBins)
	for i := range psd {
		psd[i] = gain * gain * (1 + 50*math.Exp(-math.Pow(float64(i-20)/4, 2))) * math.Exp(m.noise*m.rng.NormFloat64())
		if i >= testBins*3/4 {
			psd[i] *= 1 + fault
		}
	}
	return Snapshot{Channels: []Channel{{Number: 1, PSD: psd, RMS: 0.1 * gain}}, Coverage: 1}
}

func (m *machine) run(count int, fault, gain float64) (last outcome) {
	for range count {
		last = step(&m.tracker, m.snapshot(fault, gain), Settings{}, false)
	}
	return last
}

func (m *machine) wantStage(t *testing.T, want Stage) {
	t.Helper()
	if m.tracker.Stage != want {
		t.Fatalf("stage %s, want %s", m.tracker.Stage, want)
	}
}

func TestBaselineStopsBetweenItsBounds(t *testing.T) {
	count := func(noise float64) (n int) {
		m := newMachine(1)
		for m.noise = noise; !m.run(1, 0, 1).HIKnown; {
			n++
		}
		return n
	}
	quiet, middling, wild := count(0.01), count(0.4), count(2)
	if quiet != minAverageSnapshots || wild != maxAverageSnapshots || middling <= quiet || middling >= wild {
		t.Errorf("baselines of %d, %d and %d snapshots", quiet, middling, wild)
	}
}

func TestSkewnessIsEquationFive(t *testing.T) {
	// Mean 4, sample variance 50/3, cubed deviations summing to 180.
	want := 4.0 / (3 * 2) * 180 / math.Pow(50.0/3, 1.5)
	got := dsp.Skewness([]float64{1, 2, 3, 10})
	if math.Abs(got-want) > 1e-12 || dsp.Skewness([]float64{2, 2, 2}) != 0 {
		t.Errorf("got %g, want %g", got, want)
	}
}

func TestSearchesFollowTheSkewness(t *testing.T) {
	// With one peak in each 32nd part, finer segments would hold no peak and
	// coarser ones would be fewer.
	comb, ramp := make([]float64, 2048), make([]float64, 2048)
	for i := range comb {
		comb[i], ramp[i] = 1, float64(i)
		if i%64 == 32 {
			comb[i] = 100
		}
	}
	if got := chooseSegments(comb); got != 32 {
		t.Errorf("%d segments, want 32", got)
	}
	if settled, unsettled := chooseSmoothing(ramp), chooseSmoothing(comb); settled != 2 || unsettled != 32 {
		t.Errorf("smoothing %d and %d, want 2 and the bound of 32", settled, unsettled)
	}
}

func TestStagesOfALife(t *testing.T) {
	m := newMachine(2)
	m.run(LeastLearningSnapshots-1, 0, 1)
	m.wantStage(t, Learning)
	healthy := m.run(300, 0, 1)
	m.wantStage(t, Healthy)
	worn := m.run(200, 5, 1)
	m.wantStage(t, Degrading)
	if healthy.HI > 0.01 || worn.HI < 20*healthy.HI {
		t.Errorf("HI %g when healthy and %g when worn", healthy.HI, worn.HI)
	}
	if healed := m.run(200, 0, 1); healed.HI < worn.HI {
		t.Errorf("HI fell from %g to %g on healing", worn.HI, healed.HI)
	}
	m.run(parameters.limitSnapshots-1, 5, 4)
	m.wantStage(t, Degrading)
	if v := m.run(1, 5, 4); !strings.Contains(v.reason, "0.4 g RMS") {
		t.Errorf("reason %q lacks the level", v.reason)
	}
	m.run(50, 0, 1)
	m.wantStage(t, Critical)
}

func TestViolenceIsCriticalWhileLearningAndDuringAFault(t *testing.T) {
	m := newMachine(3)
	m.run(50, 0, 1)
	for range parameters.limitSnapshots {
		s := m.snapshot(0, 10)
		s.Coverage = 0.1
		step(&m.tracker, s, Settings{}, false)
	}
	m.wantStage(t, Critical)
}

func TestAKnockLeavesNoMark(t *testing.T) {
	calm, knocked := newMachine(4), newMachine(4)
	calm.run(302, 0, 1)
	knocked.run(300, 0, 1)
	knocked.run(2, 1000, 20)
	if want, got := calm.run(200, 0, 1).HI, knocked.run(200, 0, 1).HI; math.Abs(got-want) > 0.001 {
		t.Errorf("HI %g after a knock, %g without", got, want)
	}
	knocked.wantStage(t, Healthy)
}

func TestABurstLeavesNoMarkAndALastingChangeDoes(t *testing.T) {
	hiAfter := func(length int) float64 {
		m := newMachine(5)
		m.run(300, 0, 1)
		m.run(length, 100, 1)
		hi := m.run(300-length, 0, 1).HI
		return hi
	}
	calm := hiAfter(0)
	for _, length := range []int{3, 6, 14} {
		if hi := hiAfter(length); math.Abs(hi-calm) > 0.001 {
			t.Errorf("HI %g after a burst of %d snapshots, %g without", hi, length, calm)
		}
	}
	if hi := hiAfter(2 * burstSnapshots); hi < 20*calm {
		t.Errorf("HI %g after a change that lasted, %g without", hi, calm)
	}
}

func TestOnsetNeedsPersistence(t *testing.T) {
	o := onset{Count: onsetWindow, Threshold: 0.1}
	for i := 1; i <= 3*onsetPersistence; i++ {
		d := distances{runningMax: 0.2, now: 0.2}
		if i == onsetPersistence {
			d.now = 0
		}
		if got := o.add(d, time.Minute, 0); got != (i >= 2*onsetPersistence) {
			t.Fatalf("snapshot %d: onset %t", i, got)
		}
	}
}

func TestStopsAndRestartsChangeNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m, idle := newMachine(rapid.Uint64().Draw(t, "seed")), newMachine(0)
		stops := rapid.SliceOfN(rapid.IntRange(0, 299), 1, 5).Draw(t, "stops")
		var interrupted Tracker
		previous := 0.0
		for i := range 300 {
			if slices.Contains(stops, i) {
				v := step(&interrupted, idle.snapshot(50, 0.01), Settings{}, false)
				if v.Condition != Stopped || v.HIKnown {
					t.Fatalf("a stop gave %+v", v)
				}
				stored, err := json.Marshal(&interrupted)
				interrupted = Tracker{}
				if err != nil || json.Unmarshal(stored, &interrupted) != nil {
					t.Fatalf("the state does not round-trip: %v", err)
				}
			}
			s := m.snapshot(max(float64(i-240), 0), 1)
			want, got := step(&m.tracker, s, Settings{}, false), step(&interrupted, s, Settings{}, false)
			if !reflect.DeepEqual(got, want) || !(got.HI >= previous && got.HI <= 1) {
				t.Fatalf("snapshot %d: got %+v after HI %g, want %+v", i, got, previous, want)
			}
			previous = got.HI
		}
	})
}

func TestAPureToneStaysFinite(t *testing.T) {
	var tracker Tracker
	psd := make([]float64, 16)
	psd[3] = 1
	for range 300 {
		v := step(&tracker, Snapshot{Channels: []Channel{{PSD: psd, RMS: 1}}, Coverage: 1}, Settings{}, false)
		if !(v.HI < 0.01) || tracker.Stage > Healthy {
			t.Fatalf("HI %g, stage %s", v.HI, tracker.Stage)
		}
	}
}
