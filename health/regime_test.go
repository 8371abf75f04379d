package health

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestGate(t *testing.T) {
	sound := Channel{RMS: 0.1}
	for _, c := range []struct {
		first, second Channel
		sampling      Snapshot
		want          Condition
		cause         string
	}{
		{Channel{RMS: 0.001}, Channel{RMS: 0.006}, Snapshot{Coverage: 1}, Running, ""},
		{Channel{RMS: 0.0001}, Channel{RMS: 0.004}, Snapshot{Coverage: 1}, Stopped, "vibration is 0.004 g"},
		{sound, Channel{RMS: 0.1, Clipped: 0.0005}, Snapshot{Coverage: 0.96, Bridged: 0.04}, Running, ""},
		{sound, Channel{}, Snapshot{Coverage: 1}, Running, "channel 7 is a flat line"},
		{sound, Channel{RMS: 0.002}, Snapshot{Coverage: 1}, Running,
			"channel 7 is silent: 0.002 g RMS, while channel 3 has 0.1"},
		{Channel{RMS: math.NaN()}, Channel{RMS: 9, Clipped: 0.02}, Snapshot{Coverage: 1}, SensorFault,
			"channel 3 has samples that are not finite; channel 7 is clipping on 2%"},
		{Channel{RMS: 4e-5, SilentBelowG: 1e-4}, Channel{RMS: 1, Fault: "is on fire"}, Snapshot{Coverage: 1},
			SensorFault,
			"channel 3 is silent: 4e-05 g RMS is only the converter's own noise; channel 7 is on fire"},
		{Channel{RMS: 0.001}, Channel{}, Snapshot{Coverage: 1}, SensorFault, "channel 7 is a flat line"},
		{sound, sound, Snapshot{Coverage: 0.4}, SensorFault, "only 40%"},
		{sound, sound, Snapshot{Coverage: 0.9, Bridged: 0.1}, SensorFault, "10% of the samples were missed"},
		{Channel{}, Channel{}, Snapshot{Outage: "no chip answers"}, SensorFault, "no chip answers"},
	} {
		c.first.Number, c.second.Number = 3, 7
		c.sampling.Channels = []Channel{c.first, c.second}
		v := new(Tracker).Assess(c.sampling, Settings{})
		if v.Condition != c.want || !strings.HasPrefix(v.Cause, c.cause) || (v.Cause == "") != (c.cause == "") {
			t.Errorf("got %s (%s), want %s (%s)", v.Condition, v.Cause, c.want, c.cause)
		}
	}
}

// runPair feeds two channels, the second ten times as loud unless it is unplugged.
func (m *machine) runPair(count int, fault, gain float64, unplugged bool) (last outcome) {
	for range count {
		s := m.snapshot(fault, gain)
		s.Channels = append(s.Channels, m.snapshot(fault, 10*gain).Channels...)
		if unplugged {
			s.Channels[1] = Channel{Number: 2, PSD: make([]float64, testBins)}
		}
		last = step(&m.tracker, s, Settings{}, false)
	}
	return last
}

func TestASurvivingChannelKeepsWatch(t *testing.T) {
	both, one := newMachine(6), newMachine(6)
	both.runPair(600, 0, 1, false)
	before := one.runPair(300, 0, 1, false)
	if v := one.runPair(300, 0, 1, true); v.Condition != Running || v.HI < before.HI || v.HI > 2*before.HI {
		t.Errorf("from HI %g to %+v", before.HI, v)
	}
	one.wantStage(t, Healthy)
	if v := one.runPair(1, 0, 0.01, true); v.Condition != Stopped {
		t.Errorf("a stop reads %s", v.Condition)
	}

	want, got := both.runPair(200, 5, 1, false).HI, one.runPair(200, 5, 1, true).HI
	one.wantStage(t, Degrading)
	if back := one.runPair(200, 5, 1, false).HI; math.Abs(got/want-1) > 0.1 || back < got || back > 1.1*want {
		t.Errorf("HI %g with both channels, %g with one, and %g once the other is back", want, got, back)
	}
	one.runPair(parameters.limitSnapshots, 5, 4, true)
	one.wantStage(t, Critical)
}

func TestAChannelCanJoinLate(t *testing.T) {
	m := newMachine(7)
	m.runPair(300, 0, 1, true)
	if v := m.runPair(300, 0, 1, false); len(v.Changes) != 2 {
		t.Errorf("the second channel is not measured: %+v", v)
	}
	m.wantStage(t, Healthy)
}

func TestHeavyClippingIsOnlyAFaultUnlessItFollowsARise(t *testing.T) {
	m := newMachine(8)
	clip := func(count int) {
		for range count {
			s := m.snapshot(0, 20)
			s.Channels[0].Clipped = 0.6
			if v := step(&m.tracker, s, Settings{}, false); v.Condition != SensorFault {
				t.Fatalf("clipping reads %s", v.Condition)
			}
		}
	}
	m.run(300, 0, 1)
	clip(50)
	m.wantStage(t, Healthy)
	m.run(1, 0, 4)
	clip(parameters.limitSnapshots - 1)
	m.wantStage(t, Critical)
}

func TestAMachineAtRestIsNeverLearned(t *testing.T) {
	hum := func(hz float64) Snapshot {
		psd := slices.Repeat([]float64{1e-9}, 512)
		addLine(psd, hz, 1e-4)
		addLine(psd, 2*hz, 5e-5)
		return snapshotOf(psd, 2)
	}
	r := newRig(t)
	r.want(r.stop(500), Stopped, Learning)
	for range 250 {
		r.want(r.add(hum(50)), Stopped, Learning, "mains hum")
		r.want(r.add(hum(60)), Stopped, Learning, "mains hum")
	}
	knocked := r.snapshot(running{})
	knocked.Channels[0].QuietestRMS, knocked.Channels[0].SteadyRMS = 0.001, 0.001
	r.want(r.add(knocked), Stopped, Learning)
	if r.tracker.Watched > 0 {
		t.Errorf("it has aged by %s", r.tracker.Watched)
	}
	r.want(r.run(300, running{louder: 4}), Running, Healthy)
	r.want(r.add(hum(123)), Stopped, Healthy, "lines are gone")
	r.want(r.run(1, running{louder: -0.5}), Running, Healthy)
}

func TestRunUpsDoNotCountUnlessTheyAreTheDuty(t *testing.T) {
	r := newRig(t).learned()
	for i := range 2 * parameters.limitSnapshots {
		s := r.snapshot(running{})
		s.Channels[0].QuietestRMS = 0.001
		v, counts := r.add(s), i >= parameters.limitSnapshots
		if (v.Turning > 0) != counts || v.HIKnown != counts || (v.Condition == Running) != counts {
			t.Errorf("snapshot %d: %+v", i+1, v)
		}
	}
}

func TestLearningOutlastsTheWarmUp(t *testing.T) {
	r := newRig(t)
	r.settings.WarmUp = time.Hour
	if v := r.run(72, running{wear: 10}); r.tracker.HI.progress() > 0 || v.Turning == 0 {
		t.Errorf("while cold: %+v", v)
	}
	r.want(r.run(LeastLearningSnapshots-1, running{}), Running, Learning)
	v := r.run(100, running{})
	r.want(v, Running, Healthy)
	if v.HI > 0.01 {
		t.Errorf("HI %g once warm", v.HI)
	}
}

func TestAKnockStaysOutOfTheBaseline(t *testing.T) {
	r := newRig(t)
	r.run(7, running{})
	r.run(2, running{wear: 1e4, impulsive: 50})
	if v := r.run(400, running{}); v.HI > 0.01 {
		t.Errorf("HI %g", v.HI)
	}
}

func TestAKnockAtTheVeryStartIsNotTheUsualLevel(t *testing.T) {
	m := newMachine(9)
	m.run(1, 0, 20)
	if v := m.run(300, 0, 1); v.Condition != Running || v.HI > 0.01 || math.Abs(v.LevelRatio-1) > 0.05 {
		t.Errorf("%+v", v)
	}
	m.wantStage(t, Healthy)
}

func TestAMachineAtRestBesideAnotherIsStopped(t *testing.T) {
	r := newRig(t).learned()
	age := r.tracker.Turned
	r.want(r.run(50, running{louder: -0.97, rough: -0.5, slower: 0.999, hum: 3e-4}), Stopped, Healthy,
		"only tones from elsewhere")
	if r.tracker.Turned != age {
		t.Errorf("it has aged by %s", r.tracker.Turned-age)
	}
}

func TestALooseSensorIsAFaultAndLeavesNoMark(t *testing.T) {
	r := newRig(t).learned()
	before := r.run(1, running{})
	r.want(r.run(parameters.lastingSnapshots-1, running{dull: true}), Running, Healthy)
	r.want(r.run(300, running{dull: true}), SensorFault, Healthy, "channel 1 has lost its high frequencies")
	if v := r.run(50, running{}); v.Condition != Running || v.HI > before.HI+0.001 {
		t.Errorf("from HI %g to %+v", before.HI, v)
	}
}

func TestOneDullSnapshotDoesNotKeepASpeedFromBeingLearned(t *testing.T) {
	r := newRig(t).learned()
	r.run(1, running{dull: true})
	if v := r.run(30, running{slower: 0.3}); v.Changes == nil {
		t.Errorf("%+v", v)
	}
}

func TestAForeignToneIsNoticedAndLeavesNoMark(t *testing.T) {
	r := newRig(t).learned()
	before, v := r.run(1, running{}), r.run(500, running{hum: 3e-4})
	r.want(v, Running, Healthy)
	if len(v.TonesHz) != 1 || math.Abs(v.TonesHz[0]-230) > 1 || v.HI > before.HI+0.001 || r.tracker.HI.OnsetReached {
		t.Errorf("from HI %g to %+v", before.HI, v)
	}
	if v := r.run(1, running{}); v.TonesHz != nil {
		t.Errorf("it has gone, and is still at %v Hz", v.TonesHz)
	}
}

func TestADefectsHarmonicsAreNoForeignTones(t *testing.T) {
	r := newRig(t).learned()
	var v outcome
	for defect := 1e-8; defect < 2e-5; defect *= 1.03 {
		v = r.run(1, running{defect: defect})
	}
	if v.TonesHz != nil || v.HI < 0.02 {
		t.Errorf("%+v", v)
	}
}

func TestOrdinaryRestsAreRoutineAndALongOneIsNot(t *testing.T) {
	r := newRig(t).worn()
	r.want(r.stop(1), Stopped, Degrading, "may be a seizure")
	for range keptRests {
		r.run(1, running{wear: 10})
		r.stop(3)
	}
	r.run(1, running{wear: 10})
	if v := r.stop(7); !v.Routine || strings.Contains(v.Cause, "seizure") {
		t.Errorf("at twice the usual rest: %+v", v)
	}
	r.want(r.stop(1), Stopped, Degrading, "may be a seizure")
	r.run(100, running{wear: 10})
	if v := r.stop(1); v.Routine {
		t.Error("after an hour without a rest, a stop is no habit")
	}
}

func TestLearningShowsItsProgressAndWhenItIsStuck(t *testing.T) {
	r := newRig(t)
	r.settings.WarmUp = time.Hour
	r.run(146, running{})
	hours := int(time.Hour / (50 * time.Second))
	r.stop(5 * hours)
	if math.Abs(r.tracker.Learning.Progress-0.5) > 0.04 || r.tracker.Stuck() {
		t.Errorf("half way: %+v", r.tracker.Learning)
	}
	r.stop(hours)
	if !r.tracker.Stuck() {
		t.Error("six hours without progress is stuck")
	}
	r.learned().stop(24 * hours)
	if r.tracker.Learning.Progress != 1 || r.tracker.Stuck() {
		t.Errorf("once learned: %+v", r.tracker.Learning)
	}
}
