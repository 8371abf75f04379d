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
	var b Baseline
	observe := func(first, second, rms float64, uses ...health.Use) *Observation {
		s := health.Snapshot{Channels: []health.Channel{{PSD: []float64{first, 1}, RMS: rms}, {PSD: []float64{second, 1}, RMS: 10 * rms}}}
		v := health.Verdict{Uses: uses, Faults: make([]string, 2)}
		return b.Observe(s, BandSpectra(s, v), v)
	}
	observe(1, 4, 1, health.Learned, health.Learned)
	if o := observe(4, 16, 4, health.Learned, health.Learned); o != nil {
		t.Errorf("learning gave %v", o)
	}
	// The geometric means are 2 and 8, and 2 and 20 for the level.
	for second, want := range map[health.Use]float64{health.Measured: 4, health.Ignored: 2} {
		o := observe(4, 64, 6, health.Measured, second)
		if low, high := math.Exp(o.Bands[0]), math.Exp(o.Bands[Bands-1]); math.Abs(low-want)+math.Abs(high-1)+math.Abs(math.Exp(o.Level)-3) > 1e-9 {
			t.Errorf("ratios %g, %g and %g, want %g, 1 and 3", low, high, math.Exp(o.Level), want)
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
