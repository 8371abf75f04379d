package hours

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"edged/internal/modelinput"
)

var calibration = Calibration{Weights: Terms{-1, 0.5, 0.5, 0.3, 0.3}, Low: -1, High: 1}

// course returns the estimates over wear of some snapshots, which follows a sound time.
func course(soundHours, period float64, snapshots int, level func(share float64) float64) (all []float64) {
	var pace Pace
	var estimate Estimate
	for i := -50; i < snapshots; i++ {
		share := max(float64(i), 0) / float64(snapshots)
		pace.Add(&modelinput.Observation{HI: math.Tanh((0.05 + share) * (0.05 + share)), Loudness: level(share), Sound: i < 0}, soundHours+float64(i+51)*period)
		if i >= 0 {
			estimate = calibration.Next(estimate, pace.Evidence(nil, nil))
			all = append(all, estimate.Hours)
		}
	}
	return all
}

func TestHoursFollowThePaceAndNotTheAge(t *testing.T) {
	runaway := func(share float64) float64 { return 2 * math.Pow(share, 4) }
	want := course(0, 0.01, 1000, runaway)
	rapid.Check(t, func(t *rapid.T) {
		slower, age := rapid.Float64Range(0.1, 1000).Draw(t, "slower"), rapid.Float64Range(0, 1e5).Draw(t, "age")
		if got := course(age, 0.01*slower, 1000, runaway); math.Abs(got[900]/want[900]/slower-1) > 0.01 {
			t.Fatalf("%g h against %g h", got[900], want[900])
		}
	})
	if want[999] > 0.8*want[600] {
		t.Errorf("a runaway takes the hours from %g to %g", want[600], want[999])
	}
}

func TestHealingRaisesNoHoursUntilTheyAreOutlived(t *testing.T) {
	hours := course(0, 0.01, 4000, func(share float64) float64 {
		if share > 0.2 {
			return 0.2
		}
		return 5 * share
	})
	if healed, later := hours[810], hours[3999]; hours[1100] > healed || later < 2*healed || later > outlivedShare*32.5 {
		t.Errorf("%g h on healing, %g h soon after and %g h after 32 h", healed, hours[1100], later)
	}
}

func TestAForgottenPeakHidesNoLaterRise(t *testing.T) {
	var burst, calm Pace
	for i := range 2000 {
		o := &modelinput.Observation{HI: 0.1, Loudness: max(float64(i-1800), 0) / 200}
		calm.Add(o, float64(i+1))
		if i == 1010 {
			burst.ForgetPeak(0)
		} else if i >= 1000 && i < 1010 {
			o.Loudness = 3
		}
		burst.Add(o, float64(i+1))
	}
	if got, want := burst.Evidence(nil, nil), calm.Evidence(nil, nil); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
