package monitor

import (
	"math"
	"testing"
	"time"

	"edged/acquire"
	"edged/acquire/simrig"
	"edged/health"
	"edged/internal/testkit"
	"edged/motion"
)

// slewed is a simulated rig as one bearing's monitor saw it.
type slewed struct {
	*simrig.Rig
	*watched
}

// watchSlews plays the rig's seconds from one on to a bearing for each source of the speed.
func watchSlews(t *testing.T, opts simrig.Opts, from, length time.Duration, sources ...motion.Source) (all []slewed) {
	opts.Tacho = true
	rig := simrig.New(opts)
	var bearings []Settings
	for _, source := range sources {
		s := slewingRig
		s.Name, s.StoppedBelowG = string(source), 0.003
		switch source {
		case motion.FromTachometer:
			s.Mechanics.TachoChannel, s.Mechanics.TachoPulses = simrig.TachoChannel, simrig.TachoPulses
		case motion.FromReports:
			s.SpeedTopic, s.Mechanics.DriveHz, s.Mechanics.GearTeeth, s.Mechanics.PinionTeeth = "rpm", nil, 0, 0
		}
		bearings = append(bearings, s)
		all = append(all, slewed{rig, &watched{Bearing: NewBearing(Identity{}, s, nil), snapshot: opts.Snapshot}})
	}
	extractor := NewExtractor(rig.Format(), func(f *Features) error {
		for _, w := range all {
			w.add(f, w.Settings.Name)
		}
		return nil
	}, bearings...)
	start := from - time.Duration(leadSeconds*float64(time.Second))
	extractor.Reports = func(time.Time) map[string][]motion.Report {
		var reports []motion.Report
		for at := time.Duration(0); at < opts.Snapshot; at += time.Second / 4 {
			reports = append(reports,
				motion.Report{At: float64(at) / float64(opts.Snapshot), RPM: math.Abs(rig.RPM(start + at))})
		}
		start += opts.Snapshot
		return map[string][]motion.Report{"rpm": reports}
	}
	var block acquire.Block
	for at := from; at < from+length; at += time.Second {
		rig.Second(&block, int64(at.Seconds()))
		testkit.Check(t, extractor.Add(&block))
	}
	return all
}

var everySource = []motion.Source{motion.FromTachometer, motion.FromReports, motion.FromLines}

func TestSweepFigureASoundBearingSlewsWithoutAlarm(t *testing.T) {
	const snapshot = 10 * time.Second
	length := 100 * time.Minute
	if *whole {
		length = 12 * time.Hour
	}
	for name, opts := range map[string]simrig.Opts{
		"inching":                    {Duty: simrig.Inching},
		"crane":                      {Duty: simrig.Crane},
		"a crane beside a neighbour": {Duty: simrig.Crane, Tones: simrig.Neighbour(0)},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			opts.Seed, opts.Life, opts.Snapshot = *seed, month, snapshot
			for _, w := range watchSlews(t, opts, 0, length, everySource...) {
				s := &score{T: t, watched: w.watched, figures: figures{}}
				turning, revolutions := w.Turned(length)
				s.want("stage", float64(w.last().StageCode), 0, 1)
				s.want("learned", w.last().LearningProgress, 0.3, 1)
				s.want("hours_off", w.last().RunningHours/turning.Hours()-1, -0.1, 0.1)
				s.want("revolutions_off", w.State.Revolutions/revolutions-1, -0.2, 0.2)
				s.want("hi", w.State.Health.HI.Value(), 0, 0.03)
				s.want("events", float64(len(w.events)), 0, 20+2*length.Hours())
				t.Log(w.Settings.Name, s.figures, w.story())
				for _, e := range w.events {
					if e.Changed == StageChanged {
						t.Logf("%s at reading %d: %s", e.To, e.Seq, e.Reason)
					}
				}
			}
		})
	}
}

func TestSweepADefectIsNamedThroughSlewsAtAnySpeed(t *testing.T) {
	for name, opts := range map[string]simrig.Opts{
		"outer_race": {Duty: simrig.Crane, PartialArcs: true},
		"inner_race": {Duty: simrig.Crane},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			opts.Seed, opts.Life, opts.Snapshot, opts.Fault = *seed, 100*time.Hour, period, simrig.Fault(name)
			for _, w := range watchSlews(t, opts, 75*time.Hour, 100*period, everySource...) {
				if named := w.first(FaultChanged, name); named > 2 || w.last().StageCode != int(health.Degrading) {
					t.Errorf("by %s: named after %g h, and %s", w.Settings.Name, named, w.last().Summary())
				}
				t.Log(w.Settings.Name, w.first(FaultChanged, name), w.story())
			}
		})
	}
}

func TestAWrongTachometerIsReported(t *testing.T) {
	rig := simrig.New(simrig.Opts{Seed: 1, Life: month, Snapshot: 5 * time.Second, Tacho: true})
	for words, c := range map[string]struct{ pulses, volts float64 }{
		"the speed is 60 rpm by the tachometer, but 30 by the drive's lines": {simrig.TachoPulses / 2, 1},
		"the tachometer gives 0 rpm, but the vibration is that of a turning": {simrig.TachoPulses, 0},
	} {
		settings := slewingRig
		settings.Mechanics.TachoChannel, settings.Mechanics.TachoPulses = simrig.TachoChannel, c.pulses
		w := &watched{Bearing: NewBearing(Identity{}, settings, nil)}
		extractor := NewExtractor(rig.Format(), func(f *Features) error {
			w.add(f, settings.Name)
			return nil
		}, settings)
		var block acquire.Block
		for second := range int64(60) {
			rig.Second(&block, second)
			for i := range block.Samples[2] {
				block.Samples[2][i] *= c.volts
			}
			testkit.Check(t, extractor.Add(&block))
		}
		if len(w.events) != 1 || w.events[0].To != Disputed || w.last().Condition != "running" {
			t.Fatalf("%s, with %+v", w.last().Summary(), w.events)
		}
		testkit.WantText(t, w.events[0].Reason, words)
	}
}
