package health

import (
	"encoding/json"
	"math"
	"reflect"
	"testing"

	"pgregory.net/rapid"
)

func TestASpeedBeyondTheRangeIsHeldAndThenLearned(t *testing.T) {
	for _, slower := range []float64{0.5, 0.3, -0.25, -1} {
		r := newRig(t).learned()
		v := r.run(parameters.knownAfter, running{slower: slower})
		r.want(v, OffSpeed, Healthy, "of the nearest one learned")
		if v.HIKnown || v.Turning == 0 || math.Abs(v.SpeedRatio/(1-slower)-1) > 0.01 {
			t.Errorf("at %g of the speed: %+v", 1-slower, v)
		}
		v = r.run(200, running{slower: slower})
		r.want(v, Running, Healthy)
		if v.HI > 0.01 {
			t.Errorf("HI %g at a second speed", v.HI)
		}
		r.want(r.run(30, running{slower: slower, wear: 10}), Running, Degrading)
	}
}

func TestEverySpeedWithinTheRangeHasAnHI(t *testing.T) {
	r := newRig(t).learned()
	r.run(30, running{slower: 0.5})
	r.run(30, running{slower: -1})
	for range 300 {
		v := r.run(1, running{slower: 0.5 - 1.5*r.rng.Float64()})
		r.want(v, Running, Healthy)
		if !v.HIKnown || v.HI > 0.01 || math.Abs(v.LevelRatio-1) > 0.15 {
			t.Fatalf("%+v", v)
		}
	}
}

func TestSlipAndLoadAreTheSameSpeedAndNoWear(t *testing.T) {
	r := newRig(t).learned()
	for _, how := range []running{{slower: 0.025, louder: 0.6}, {slower: -0.02, louder: -0.5}} {
		v := r.run(300, how)
		r.want(v, Running, Healthy)
		if v.HI > 0.01 {
			t.Errorf("HI %g for %+v", v.HI, how)
		}
	}
}

func TestASpeedThatCannotBeToldIsNotLearned(t *testing.T) {
	r := newRig(t).learned()
	if v := r.run(300, running{slower: 0.6}); v.SpeedRatio != 0 || v.HI > 0.01 {
		t.Errorf("%+v", v)
	}
	if v := r.run(100, running{}); math.Abs(v.LevelRatio-1) > 0.02 || r.tracker.Stage != Healthy {
		t.Errorf("%s: %+v", r.tracker.Stage, v)
	}
}

func TestAFirstCrawlIsNotTheUsualSpeed(t *testing.T) {
	r := newRig(t)
	r.run(4, running{slower: 0.5})
	if v := r.learned().run(1, running{}); math.Abs(v.SpeedRatio-1) > 0.01 || v.HI > 0.01 {
		t.Errorf("%+v", v)
	}
}

func TestADefectsLinesAreNoNewSpeed(t *testing.T) {
	r := newRig(t).learned()
	// Its harmonics fit the motor's at 86% of the speed, and at last bury them.
	for defect := 1e-7; defect < 1; defect *= 1.05 {
		if v := r.run(1, running{defect: defect}); v.Condition != Running {
			t.Fatalf("at a power of %g: %s", defect, v.Cause)
		}
	}
	r.want(r.run(1, running{defect: 1}), Running, Critical)
}

func TestDragIsNotLearnedAway(t *testing.T) {
	r := newRig(t).learned()
	dragging := running{slower: 0.2, louder: 1.2}
	for range 3 {
		r.run(10, running{})
		r.want(r.run(500, dragging), OffSpeed, Healthy, "may be damage or drag")
	}
	dragging.louder = 3.2
	r.want(r.run(parameters.limitSnapshots, dragging), OffSpeed, Critical, "times")
	r = newRig(t).worn()
	r.want(r.run(1, running{slower: 0.2, wear: 10}), OffSpeed, Degrading, "may be dragging")
}

func TestDamageThatComesWithANewSpeedIsNotLearned(t *testing.T) {
	r := newRig(t).learned()
	r.want(r.run(50, running{slower: 0.3, wear: 30}), OffSpeed, Degrading)
}

func TestANewSpeedAfterTheOnsetCarriesTheWearOver(t *testing.T) {
	r := newRig(t).worn()
	loud := running{wear: 10, louder: 0.7}
	slow, before := loud, r.run(200, loud)
	slow.slower = 0.3
	v := r.run(300, slow)
	r.want(v, Running, Degrading)
	if v.HI < before.HI || v.HI > 1.3*before.HI || math.Abs(v.LevelRatio/before.LevelRatio-1) > 0.05 {
		t.Errorf("from %+v\nto %+v", before, v)
	}
	slow.wear, slow.louder = 40, 0.75
	if grown := r.run(100, slow); grown.HI < 1.5*v.HI {
		t.Errorf("more wear took HI from %g only to %g", v.HI, grown.HI)
	}
	slow.louder = 1.3
	r.want(r.run(parameters.limitSnapshots, slow), Running, Critical)
}

func TestAReportedSpeedOverridesTheLines(t *testing.T) {
	r := newRig(t)
	r.want(r.run(300, running{motion: reported(30)}), Running, Healthy)
	r.want(r.run(1, running{motion: reported(20)}), OffSpeed, Healthy,
		"the speed is 20 rpm, and the nearest one learned is 30")
	r.want(r.run(1, running{motion: reported(30.5)}), Running, Healthy)
	r.want(r.run(1, running{slower: 0.5}), OffSpeed, Healthy, "15 rpm")
}

func TestVibrationOutranksASpeedOfZero(t *testing.T) {
	r := newRig(t).learned()
	r.want(r.run(1, running{motion: reported(0), slower: 0.999, rough: 900, hum: 3e-4}), Stopped, Healthy, "0 rpm")
	r.want(r.run(30, running{motion: reported(0), wear: 10}), Running, Degrading, "speed_topic gives 0 rpm")
	if !r.tracker.SpeedDisputed() {
		t.Error("the sources must be in dispute")
	}
}

func TestAnyCourseOfEventsSurvivesARestart(t *testing.T) {
	rapid.Check(t, func(pt *rapid.T) {
		r, restarted, highest := newRig(t), Tracker{}, 0.0
		for range rapid.IntRange(1, 25).Draw(pt, "spells") {
			pick := func(name string, values ...float64) float64 { return rapid.SampledFrom(values).Draw(pt, name) }
			how := running{
				slower: pick("slower", 0, 0, 0.3, 0.5, -0.4), louder: pick("louder", 0, 0, -1, -0.99, 4),
				wear: pick("wear", 0, 10), defect: pick("defect", 0, 0, 1e-4), impulsive: pick("impulsive", 0, 0, 30),
			}
			if rpm := pick("rpm", -1, -1, -1, 0, 30, 12); rpm >= 0 {
				how.motion = reported(rpm)
			}
			how.motion.RestShare, how.hum, how.dull = pick("rest", 0, 0, 0.5), pick("hum", 0, 0, 1e-3),
				pick("dull", 0, 0, 0, 1) > 0
			for range int(pick("length", 1, 6, 45)) {
				s, stage := r.snapshot(how), r.tracker.Stage
				want, got := r.add(s), step(&restarted, s, Settings{}, false)
				if !reflect.DeepEqual(got, want) || got.HIKnown && !(got.HI >= highest && got.HI <= 1) ||
					r.tracker.Stage < stage && stage < Degrading {
					pt.Fatalf("got %+v after HI %g, want %+v", got, highest, want)
				}
				highest = max(highest, got.HI)
			}
			switch pick("action", 0, 0, 0, 1, 2) {
			case 1:
				r.tracker.Remount(1)
				restarted.Remount(1)
			case 2:
				r.tracker.Acknowledge()
				restarted.Acknowledge()
			}
			stored, err := json.Marshal(&restarted)
			restarted = (Tracker{})
			if err != nil || json.Unmarshal(stored, &restarted) != nil {
				pt.Fatalf("the state does not round-trip: %v", err)
			}
		}
	})
}
