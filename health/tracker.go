// Package health turns spectra into a condition, a stage and the anti-self-healing
// health indicator (ASH-HI). It does no I/O and reads no clock. Data flows one way:
//
//	regime    is the snapshot valid, does the machine turn, and how fast?
//	baseline  what is usual at that speed, and how much does it vary?
//	evidence  growth, limits, mounting, tones and the HI, each with its own state
//	stage     a table, which alone owns the stage
//
// Algorithm and section numbers refer to Sensors 25(12):3662, 2025.
package health

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// Tracker follows one bearing. The zero value is a new bearing, and its JSON
// form is its whole state.
type Tracker struct {
	Standing
	// Watched is the length of all snapshots in which the machine turned, and MountedAt that at the last remount.
	Watched   time.Duration `json:"watched_ns"`
	MountedAt time.Duration `json:"mounted_at_ns"`
	// Turned is the time for which it did.
	Turned time.Duration `json:"turned_ns"`
	Habit  habit         `json:"habit"`
	// BandTopHz is the top of the band in which the usual levels were measured.
	BandTopHz float64    `json:"band_top_hz"`
	Unsteady  int        `json:"unsteady"`
	Drive     drive      `json:"drive"`
	Baselines []Baseline `json:"baselines"`
	Channels  []watch    `json:"channels"`
	Limits    limits     `json:"limits"`
	HI        ASHHI      `json:"hi"`
	Learning  learning   `json:"learning"`
}

// watch is one channel's evidence.
type watch struct {
	Growth   growth   `json:"growth"`
	Mounting mounting `json:"mounting"`
	Tones    tones    `json:"tones"`
	// Rise is the recent one above the usual.
	Rise measures `json:"rise"`
}

// Assess takes the next snapshot. All must have the same channels and bins.
func (t *Tracker) Assess(s Snapshot, settings Settings) Verdict {
	if t.Channels == nil {
		t.start(len(s.Channels))
	}
	stoppedBelowG := cmp.Or(settings.StoppedBelowG, DefaultStoppedBelowG)
	v := Verdict{Faults: s.faults(stoppedBelowG)}
	channels := make([]analysed, len(s.Channels))
	for i, c := range s.Channels {
		if v.Faults[i] == "" || t.Limits.trusts(c) {
			channels[i] = analyse(s, c, t.BandTopHz)
		}
	}
	speedBefore := t.Drive.Speed
	r := t.regimeOf(s, channels, v.Faults, stoppedBelowG)
	if r.measured {
		v.SpeedRatio = t.Drive.Speed / t.Drive.Usual
	}
	l := t.levelsOf(s, channels, v.Faults)
	v.LevelRatio, v.AddedPower = l.multiple(), math.Pow(l.rms.root(), 2)-math.Pow(l.usual.root(), 2)

	usable := t.checkMountings(s, channels, &r, v.Faults)
	if r.turned {
		v.Turning = s.Span - time.Duration(s.Motion.RestShare*float64(s.Span))
		t.Watched, t.Turned = t.Watched+s.Span, t.Turned+v.Turning
		t.Habit.turn(s.Span, s.Motion.RestShare > 0)
	}
	t.Limits.add(l, r.condition == Running, t.severeRatio(), settings, &v.Evidence)
	if r.condition == Running {
		t.followLines(s, channels, usable, speedBefore)
		t.judge(s, channels, usable, settings.WarmUp, &r, &v)
	}
	t.followLearning(s.Span, settings.WarmUp)
	v.Evidence.Learned = t.whatWasLearned(l.usual.root())
	v.Evidence.Growth.Gone = t.growthGone(v.Faults)
	v.Condition, v.Routine, v.Dispute, v.Cause = r.condition, r.routine, r.dispute, t.explain(s, v.Faults, r)
	t.describe(s, &v)
	return v
}

func (t *Tracker) start(channels int) {
	t.BandTopHz, t.Drive = parameters.bandTopHz, drive{Speed: 1, Usual: 1}
	t.Baselines, t.Channels = make([]Baseline, channels), make([]watch, channels)
	t.HI.remount(channels, false)
}

func (t *Tracker) logSpeed() float64 { return math.Log(t.Drive.Speed) }

func (t *Tracker) severeRatio() float64 {
	if t.WornAtStart {
		return parameters.wornSevereRatio
	}
	return parameters.severeRatio
}

// levelsOf also counts a channel that clips, so that a failure cannot silence its own alarm.
func (t *Tracker) levelsOf(s Snapshot, channels []analysed, faults []string) (l levels) {
	for i, c := range s.Channels {
		u := t.Baselines[i].at(t.logSpeed())
		u.known = u.known && !s.Motion.Brief // its speed is unknown, and its shocks are in it
		if faults[i] == "" || t.Limits.trusts(c) {
			l.add(c, channels[i], u)
		}
	}
	return l
}

// checkMountings adds the faults of loose sensors, and returns the channels that are above suspicion.
func (t *Tracker) checkMountings(s Snapshot, channels []analysed, r *regime, faults []string) (usable []int) {
	for i, c := range s.Channels {
		m := &t.Channels[i].Mounting
		if faults[i] != "" {
			continue
		}
		// Beyond the learned speeds a suspicion cannot begin, but it must be able to end.
		if u := t.Baselines[i].at(t.logSpeed()); r.condition == Running && (u.inRange || m.Attenuated > 0) {
			m.add(channels[i].measures.minus(u.measures))
		}
		faults[i] = m.fault(c.Number)
		if m.Attenuated == 0 {
			usable = append(usable, i)
		}
	}
	if !slices.Contains(faults, "") {
		r.condition, r.turned = SensorFault, false
	}
	return usable
}

func (t *Tracker) growthGone(faults []string) bool {
	for i, w := range t.Channels {
		if faults[i] == "" && w.Growth.Quiet < parameters.lastingSnapshots {
			return false
		}
	}
	return slices.Contains(faults, "")
}

func (t *Tracker) explain(s Snapshot, faults []string, r regime) string {
	if s.SamplingFault() != "" {
		return r.cause
	}
	causes := append(slices.Clone(faults), r.cause)
	if r.condition == Stopped && !r.routine && t.Alarmed() {
		const format = "the bearing is %s, so unless the stop was intended, it may be a seizure"
		causes = append(causes, fmt.Sprintf(format, t.Stage))
	}
	return strings.Join(slices.DeleteFunc(causes, func(cause string) bool { return cause == "" }), "; ")
}

// describe adds the figures of the channels that work.
func (t *Tracker) describe(s Snapshot, v *Verdict) {
	var rms meanSquare
	for i, c := range s.Channels {
		if v.Faults[i] != "" {
			continue
		}
		rms.add(c.RMS)
		v.Kurtosis = max(v.Kurtosis, c.Kurtosis)
		if bins := t.Channels[i].Tones.lasting(); len(bins) > len(v.TonesHz) {
			v.TonesHz = bins
		}
	}
	v.RMS = rms.root()
	for i := range v.TonesHz {
		v.TonesHz[i] *= s.BinHz
	}
}

// Remount drops every baseline, for a sensor that was moved or changed. The HI,
// the stage and the rise that damage has brought carry over.
func (t *Tracker) Remount(channels int) {
	if t.Channels == nil {
		return
	}
	baselines, watches := make([]Baseline, channels), make([]watch, channels)
	for i := range watches {
		if channels == len(t.Channels) {
			baselines[i], watches[i].Rise = t.Baselines[i].remounted(t.logSpeed()), t.Channels[i].Rise
			continue
		}
		for n, w := range t.Channels {
			watches[i].Rise = watches[i].Rise.toward(w.Rise, 1/float64(n+1))
		}
	}
	t.Baselines, t.Channels, t.MountedAt, t.Limits = baselines, watches, t.Watched, limits{}
	t.Drive = drive{Speed: t.Drive.Speed, Usual: t.Drive.Usual, RPM: t.Drive.RPM, Remounted: true}
	t.Supported = t.Stage
	t.HI.remount(channels, t.Alarmed())
}
