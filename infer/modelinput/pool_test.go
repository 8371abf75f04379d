package modelinput

import (
	"math"
	"testing"

	"edged/health"
)

func TestTenYearsFitTheEncoder(t *testing.T) {
	const snapshots, encoderSteps = 10 * 365 * 24 * 3600 / 50, 509
	var pool Pool
	steps := 0
	for range snapshots {
		if pool.Add(&Observation{}) {
			steps++
		}
	}
	if steps > encoderSteps || steps < 400 {
		t.Errorf("%d steps", steps)
	}
}

func TestObservationsAreRelativeToTheBaseline(t *testing.T) {
	if o := Observe(health.Verdict{}, nil); o != nil {
		t.Errorf("learning gave %v", o)
	}
	verdict := health.Verdict{Changes: []health.Change{
		{Segments: []float64{2, 1}, Power: 6, HealthyPower: 1},
		{Segments: []float64{8, 1}, Power: 30, HealthyPower: 3},
	}}
	for carried, want := range map[*Observation]float64{nil: 3, {Level: math.Ln2}: 6} {
		o := Observe(verdict, carried)
		low, high, level := math.Exp(o.Bands[0]), math.Exp(o.Bands[Bands-1]), math.Exp(o.Level)
		if math.Abs(low-4)+math.Abs(high-1)+math.Abs(level-want) > 1e-9 {
			t.Errorf("ratios %g, %g and %g, want 4, 1 and %g", low, high, level, want)
		}
	}
}

func TestLevelsAreHeldButAKnockIsNot(t *testing.T) {
	var pool Pool
	add := func(level float64, count int) {
		for range count {
			pool.Add(&Observation{Level: level})
		}
	}
	add(0, 10)
	add(3, 2)
	add(-3, 2)
	add(0, 10)
	if pool.Rise != 0 || pool.Lowest != 0 {
		t.Errorf("a knock and a dip left a rise of %g and a low of %g", pool.Rise, pool.Lowest)
	}
	add(1, 10)
	add(0, 10)
	if pool.Rise != 1 {
		t.Errorf("a rise of 1 is held as %g", pool.Rise)
	}
}
