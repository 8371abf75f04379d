package health

import (
	"encoding/json"
	"math"
	"reflect"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestASpeedIsHeldAndThenLearnedOnItsThirdVisit(t *testing.T) {
	for _, slower := range []float64{0.5, 0.3, 0.08, -0.25, -1} {
		r := newRig(t).learned()
		for range visitsToLearn - 1 {
			v := r.run(50, running{slower: slower})
			r.want(v, OffSpeed, Healthy, "of the nearest one learned")
			if v.HIKnown || !v.Turned || math.Abs(v.SpeedRatio/(1-slower)-1) > 0.01 {
				t.Errorf("at %g of the speed: %+v", 1-slower, v)
			}
			r.want(r.run(1, running{}), Running, Healthy)
		}
		v := r.run(400, running{slower: slower})
		if r.want(v, Running, Healthy); v.HI > 0.01 {
			t.Errorf("HI %g at a second speed", v.HI)
		}
		r.want(r.run(300, running{slower: slower, wear: 10}), Running, Degrading)
	}
}

func TestSlipAndLoadAreTheSameSpeedAndNoWear(t *testing.T) {
	r := newRig(t).learned()
	for _, how := range []running{{slower: 0.025, louder: 0.6}, {slower: -0.02, louder: -0.5}} {
		v := r.run(300, how)
		if r.want(v, Running, Healthy); v.HI > 0.01 {
			t.Errorf("HI %g for %+v", v.HI, how)
		}
	}
}

func TestASpeedThatStaysIsLearnedAfterADay(t *testing.T) {
	r, day := newRig(t).learned(), int(stayToLearn/(50*time.Second))
	r.want(r.run(day-1, running{slower: 0.2}), OffSpeed, Healthy)
	r.want(r.run(1, running{slower: 0.2}), Running, Healthy)
}

func TestAFirstCrawlIsNotTheBaseline(t *testing.T) {
	r := newRig(t)
	r.run(4, running{slower: 0.5})
	if r.learned(); len(r.tracker.Baselines()) != 1 {
		t.Errorf("%d baselines", len(r.tracker.Baselines()))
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
	dragging := running{slower: 0.1, louder: 1}
	for range 2 * visitsToLearn {
		r.run(10, running{})
		r.want(r.run(2000, dragging), OffSpeed, Healthy, "may be damage or drag")
	}
	dragging.louder = 3
	r.want(r.run(alarmPersistence, dragging), OffSpeed, Critical, "times as much")
	r = newRig(t).worn()
	r.want(r.run(1, running{slower: 0.1, wear: 10}), OffSpeed, Degrading, "may be dragging")
}

func TestANewSpeedAfterTheOnsetCarriesTheWearOver(t *testing.T) {
	r := newRig(t).worn()
	loud := running{wear: 10, louder: 0.7}
	slow, before := loud, r.run(200, loud)
	slow.slower = 0.3
	for range visitsToLearn {
		r.run(1, loud)
		r.run(10, slow)
	}
	v := r.run(300, slow)
	if r.want(v, Running, Degrading); v.HI < before.HI || v.HI > 1.3*before.HI || math.Abs(v.LevelRatio/before.LevelRatio-1) > 0.05 {
		t.Errorf("from %+v\nto %+v", before, v)
	}
	slow.wear, slow.louder = 40, 0.75
	if grown := r.run(100, slow); grown.HI < 1.5*v.HI {
		t.Errorf("more wear took HI from %g only to %g", v.HI, grown.HI)
	}
	slow.louder = 1.3
	r.want(r.run(alarmPersistence, slow), Running, Critical)
}

func TestAReportedSpeedOverridesTheLines(t *testing.T) {
	r, at := newRig(t), func(low, high float64) running { return running{rpm: &RPM{low, high}} }
	r.want(r.run(300, at(29.8, 30.2)), Running, Healthy)
	r.want(r.run(1, at(20, 20)), OffSpeed, Healthy, "the speed is 20 rpm, and the nearest one learned is 30")
	r.want(r.run(1, at(20, 30)), OffSpeed, Healthy, "changing")
	r.want(r.run(1, at(0, 0)), Stopped, Healthy, "0 rpm")
	r.want(r.run(1, at(30.5, 30.5)), Running, Healthy)
	r.want(r.run(1, running{slower: 0.5}), OffSpeed, Healthy, "15 rpm")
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
				how.rpm = &RPM{rpm * pick("steadiness", 1, 1, 0), rpm}
			}
			for range int(pick("length", 1, 6, 45)) {
				s, stage := r.snapshot(how), r.tracker.Stage
				want, got := r.add(s), restarted.Add(s, Settings{})
				if !reflect.DeepEqual(got, want) || got.HIKnown && !(got.HI >= highest && got.HI <= 1) || r.tracker.Stage < stage && stage < Degrading {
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
			if restarted = (Tracker{}); err != nil || json.Unmarshal(stored, &restarted) != nil {
				pt.Fatalf("the state does not round-trip: %v", err)
			}
		}
	})
}
