package health

import (
	"math"
	"testing"
	"time"
)

func TestEachCauseOfCritical(t *testing.T) {
	for words, c := range map[string]struct {
		worn      bool
		how       running
		snapshots int
	}{
		"times as much (limit 3)":        {false, running{louder: 2.4}, parameters.limitSnapshots},
		"for 16 snapshots":               {false, running{hum: 5e-3}, parameters.tonalSnapshots},
		"over its whole band":            {false, running{hum: 5e-2}, parameters.limitSnapshots},
		"2.5 times as much (limit 2.25)": {true, running{louder: 1.5}, parameters.limitSnapshots},
		"both the level and the":         {true, running{louder: 1.1, impulsive: 5}, parameters.limitSnapshots},
	} {
		r, before := newRig(t), Healthy
		if c.worn {
			r, before = r.worn(), Degrading
		} else {
			r.learned()
		}
		r.want(r.run(c.snapshots-1, c.how), Running, before)
		r.run(1, running{})
		r.want(r.run(c.snapshots-1, c.how), Running, before)
		r.want(r.run(1, c.how), Running, Critical, words)
	}
}

func TestCriticalNeedsNoBaseline(t *testing.T) {
	r := newRig(t)
	r.settings.WarmUp = time.Hour
	r.run(parameters.knownAfter, running{})
	r.want(r.run(parameters.limitSnapshots, running{louder: 3}), Running, Critical)
	r = newRig(t)
	r.settings.CriticalAboveG = 0.02
	r.want(r.run(parameters.limitSnapshots, running{}), Running, Critical, "critical_above_g is 0.02")
}

func TestClippingDoesNotSilenceTheAlarm(t *testing.T) {
	clip := func(r *rig, louder, share float64) (last outcome) {
		for range parameters.limitSnapshots {
			s := r.snapshot(running{louder: louder})
			s.Channels[0].Clipped = share
			last = r.add(s)
		}
		return last
	}
	// The converter's range keeps the level far under the usual limit.
	r := newRig(t).learned()
	r.want(clip(r, 0.8, 0.05), SensorFault, Healthy)
	r.run(1, running{louder: 0.6})
	r.want(clip(r, 0.8, 0.05), SensorFault, Critical, "rose until the converter clipped")
	r = newRig(t).learned()
	r.want(clip(r, 3, 0.1), SensorFault, Critical)
}

func TestCriticalHoldsUntilAcknowledgedAndGone(t *testing.T) {
	r := newRig(t).worn()
	worn, between, loud := running{wear: 10}, running{wear: 10, louder: 0.9}, running{wear: 10, louder: 2}
	r.run(parameters.limitSnapshots, loud)
	r.want(r.run(500, worn), Running, Critical)

	r.run(1, loud)
	if reason := r.tracker.Acknowledge(); reason != "" {
		t.Errorf("lowered with the cause present: %s", reason)
	}
	r.want(r.stop(100), Stopped, Critical, "may be a seizure")
	r.want(r.run(100, between), Running, Critical)
	r.want(r.run(parameters.lastingSnapshots-1, worn), Running, Critical)
	r.want(r.run(1, worn), Running, Degrading, "acknowledged")

	r.want(r.run(100, between), Running, Degrading)
	r.run(parameters.limitSnapshots, loud)
	r.want(r.run(100, worn), Running, Critical)
}

func TestDegradingFallsOnlyWithTheSpectrum(t *testing.T) {
	r := newRig(t).worn()
	r.want(r.run(200, running{}), Running, Degrading)
	r.run(20, running{wear: 10})
	r.tracker.Acknowledge()
	r.want(r.run(200, running{wear: 10}), Running, Degrading)
	r.want(r.run(300, running{}), Running, Healthy)
	r.want(r.run(200, running{wear: 100}), Running, Degrading)
}

func TestAnAcknowledgedBurstLeavesAHealthyBearing(t *testing.T) {
	r := newRig(t).learned()
	r.run(8, running{louder: 20, wear: 1000})
	v := r.run(50, running{})
	r.want(v, Running, Critical)
	r.tracker.Acknowledge()
	if r.tracker.Stage != Healthy || v.HI > 0.01 {
		t.Errorf("%s with HI %g", r.tracker.Stage, v.HI)
	}
}

func TestAnOlderBearingsChangeMustLast(t *testing.T) {
	r := newRig(t).learned()
	calm := r.run(4000, running{})
	// Fresh grease: sudden, and gone in some hours.
	for i := range 1500 {
		r.run(1, running{wear: 8 * math.Exp(-float64(i)/150)})
	}
	if v := r.run(1, running{}); v.HI > calm.HI+0.02 || !v.Healthy {
		t.Errorf("from HI %g to %+v", calm.HI, v)
	}
	r.want(r.run(200, running{wear: 8}), Running, Healthy)
	r.want(r.run(400, running{wear: 8}), Running, Degrading)
}

// jumpy runs a worn rig whose spectrum jumps, as with its load, for some hours.
func (r *rig) jumpy(hours int) (last outcome) {
	for i := range hours * 72 {
		last = r.run(1, running{wear: float64(4 + 8*(i/9%2))})
	}
	return last
}

func TestWearThatKeepsJumpingAddsUp(t *testing.T) {
	r := newRig(t).learned()
	r.run(4000, running{})
	r.want(r.jumpy(3), Running, Healthy)
	r.want(r.jumpy(9), Running, Degrading)
}

func TestChangesThatGoEachDayNeverAddUp(t *testing.T) {
	r := newRig(t).learned()
	r.run(4000, running{})
	for range 5 {
		r.jumpy(3)
		r.want(r.run(21*72, running{}), Running, Healthy)
	}
}

func TestEachCauseOfDegrading(t *testing.T) {
	for words, how := range map[string]running{
		"a defect frequency":                         {heard: true},
		"without tones, the RMS of channel 1 from 3": {wear: 10},
		"the kurtosis of channel 1 is":               {impulsive: 6},
		"degrading_above_g is 0.05":                  {louder: 0.8},
	} {
		for _, before := range []int{30, 300} {
			r := newRig(t)
			r.settings.DegradingAboveG = 0.05
			v := r.run(before, running{})
			for n := 0; n < 30 && !r.tracker.Alarmed(); n++ {
				v = r.run(1, how)
			}
			r.want(v, Running, Degrading, words)
		}
	}
}

func TestRunningInAndMoreLoadAreNoDamage(t *testing.T) {
	r := newRig(t).learned()
	r.want(r.run(300, running{louder: 0.9}), Running, Healthy)
	r.want(r.run(100, running{rough: 1.5}), Running, Degrading)
	r = newRig(t).learned()
	r.want(r.run(300, running{louder: -0.5, wear: 10}), Running, Healthy)
}

func TestABearingWornFromTheStartIsNeverHealthy(t *testing.T) {
	r := newRig(t)
	r.run(6, running{wear: 10})
	r.want(r.run(500, running{wear: 10, heard: true}), Running, Degrading)
	r.want(r.run(parameters.limitSnapshots, running{wear: 10, heard: true, louder: 0.6}), Running, Critical,
		"limit 1.5")
}

func TestARefittedSensorFreesTheBearing(t *testing.T) {
	r := newRig(t).learned()
	r.want(r.run(200, running{louder: 2.5, rough: 1}), Running, Critical)
	r.tracker.Remount(1)
	r.tracker.Acknowledge()
	if v := r.run(30, running{}); r.tracker.Stage != Healthy || math.Abs(v.LevelRatio-1) > 0.05 {
		t.Errorf("%s: %+v", r.tracker.Stage, v)
	}
	r.want(r.run(300, running{}), Running, Healthy)
}

func TestABaselineLearnedInAnAlarmCanReturnToHealthy(t *testing.T) {
	r := newRig(t).worn()
	r.run(100, running{wear: 10, slower: 0.4})
	r.tracker.Acknowledge()
	r.want(r.run(100, running{wear: 10, slower: 0.4}), Running, Degrading)
	r.want(r.run(30, running{slower: 0.4}), Running, Healthy)
}

func TestARemountCarriesTheWearOver(t *testing.T) {
	r := newRig(t).worn()
	before := r.run(200, running{wear: 10, louder: 0.7})
	r.tracker.Remount(1)
	// The new mount gives four times the level, and a resonance of its own.
	remounted := running{wear: 30, louder: 4*1.7 - 1}
	for range 300 {
		v := r.run(1, remounted)
		r.want(v, Running, Degrading)
		if !v.HIKnown || v.HI < before.HI || v.HI > 1.3*before.HI {
			t.Fatalf("from HI %g to %+v", before.HI, v)
		}
	}
	remounted.louder = 4*2.3 - 1
	r.want(r.run(parameters.limitSnapshots, remounted), Running, Critical)
}
