// Package health turns spectra into the anti-self-healing health indicator
// (ASH-HI) and a stage. It does no I/O and reads no clock.
//
// Algorithm and section numbers refer to Sensors 25(12):3662, 2025.
package health

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// LeastLearningSnapshots is how many running snapshots the Learning stage lasts at least.
const LeastLearningSnapshots = minBaselineSnapshots + onsetWindow

// Settings holds what a user can say of a bearing. The zero value has the defaults.
type Settings struct {
	// StoppedBelowG is DefaultStoppedBelowG if 0.
	StoppedBelowG float64
	// CriticalAboveG is an RMS level that is critical whatever was learned, or 0.
	CriticalAboveG float64
	// WarmUp is the running time that passes before a first baseline is begun.
	WarmUp time.Duration
}

// Tracker follows one bearing. The zero value is a new bearing, and its JSON
// form is its whole state.
type Tracker struct {
	Stage Stage `json:"stage"`
	// Acknowledged lets the stage fall once its cause has gone.
	Acknowledged bool `json:"acknowledged"`
	// Worn is true if the spectrum has shown the onset, and not only an alarm.
	Worn bool `json:"worn"`
	// Sound counts the snapshots in a row whose spectrum has no added energy.
	Sound int `json:"sound"`
	// Held is the highest departure at any speed, and Threshold the highest onset threshold.
	Held      float64 `json:"held"`
	Threshold float64 `json:"threshold"`
	// Watched is the running time so far, and MountedAt that of the last remount.
	Watched   time.Duration `json:"watched_ns"`
	MountedAt time.Duration `json:"mounted_at_ns"`
	// BandTopHz is the top of the band in which the usual levels were measured.
	BandTopHz float64 `json:"band_top_hz"`
	// Rises holds each channel's recent loudness against the usual.
	Rises    []loudness `json:"rises"`
	Alarm    alarm      `json:"alarm"`
	Unsteady int        `json:"unsteady"`
	Drive    drive      `json:"drive"`
	Speeds   []speed    `json:"speeds"`
	Stay     stay       `json:"stay"`
	Profiles int        `json:"profiles"`
	Formula  Formula    `json:"-"`
}

// Use is what became of one channel's spectrum.
type Use int

// The uses.
const (
	Ignored Use = iota
	Learned
	Measured
)

// Verdict is what one snapshot showed.
type Verdict struct {
	Condition Condition
	// Cause explains a condition other than Running, and names each faulty channel.
	Cause string
	// Turned is true if the snapshot adds to the age.
	Turned bool
	// Faults has a sentence for each channel that was left out, and "" for the others.
	Faults []string
	Uses   []Use
	// Baseline names the one that Uses refers to.
	Baseline int
	// RMS is in g, over the channels without a fault, and Kurtosis is their largest.
	RMS, Kurtosis float64
	// LevelRatio is the level against the usual, and AddedPower their difference in
	// g². SpeedRatio is against the first speed. Each is 0 if unknown.
	LevelRatio, AddedPower, SpeedRatio float64
	// HI is 0 to 1. It is known once a baseline is learned, while Running.
	HI      float64
	HIKnown bool
	// Sound is true if a bearing past its first shift shows no sign of wear, so
	// that any wear that follows began later.
	Sound bool
	// StageReason is set when this snapshot changed the stage.
	StageReason string
}

// Add takes the next snapshot. All must have the same channels and bins.
func (t *Tracker) Add(s Snapshot, settings Settings) Verdict {
	if t.Speeds == nil {
		t.BandTopHz, t.Rises = bandTopHz, make([]loudness, len(s.Channels))
		t.Speeds = []speed{{Ratio: 1, Profile: t.newProfile(nil)}}
	}
	stoppedBelowG := cmp.Or(settings.StoppedBelowG, DefaultStoppedBelowG)
	faults := s.faults(stoppedBelowG)
	m := t.gate(s, faults, stoppedBelowG)
	c := t.compare(s, faults, t.ratioForLevels(m))
	v := Verdict{
		Condition: m.condition, Cause: t.explain(s, faults, m), Turned: m.turned, Faults: faults, Uses: make([]Use, len(s.Channels)),
		LevelRatio: c.multiple(), AddedPower: c.rms*c.rms - c.usual*c.usual, SpeedRatio: m.ratio,
	}
	var sound meanSquare
	for i, channel := range s.Channels {
		if faults[i] == "" {
			sound.add(channel.RMS)
			v.Kurtosis = max(v.Kurtosis, channel.Kurtosis)
		}
	}
	v.RMS = sound.root()

	if m.turned {
		t.Watched += s.Span
	}
	evidence := evidence{alarm: t.Alarm.add(c, m.condition, t.OnsetReached(), settings.CriticalAboveG)}
	if m.condition == Running {
		if v.Baseline = t.present().Profile.ID; !t.Alarm.knocked(c) {
			evidence.wear = t.judge(s, c, settings.WarmUp, &v)
		}
		v.HI, v.HIKnown = scaleHI(t.Held), t.Held > 0 || slices.Contains(v.Uses, Measured)
	}
	v.StageReason = t.restage(evidence, c.usual)
	return v
}

// ratioForLevels returns the speed that alarms allow for.
func (t *Tracker) ratioForLevels(m motion) float64 {
	if m.condition == OffSpeed && m.ratio > 0 {
		return m.ratio
	}
	return t.present().Ratio
}

func (t *Tracker) explain(s Snapshot, faults []string, m motion) string {
	if s.SamplingFault() != "" {
		return m.cause
	}
	causes := append(slices.Clone(faults), m.cause)
	if m.condition == Stopped && t.Stage >= Degrading {
		causes = append(causes, fmt.Sprintf("the bearing is %s, so unless the stop was intended, it may be a seizure", t.Stage))
	}
	return strings.Join(slices.DeleteFunc(causes, func(cause string) bool { return cause == "" }), "; ")
}

// judge learns from a running snapshot or measures it, and says why if that shows wear.
func (t *Tracker) judge(s Snapshot, c comparison, warmUp time.Duration, v *Verdict) (wear string) {
	p := t.present().Profile
	v.Uses = t.use(s, v.Faults, t.Watched-t.MountedAt > warmUp || warmUp == 0)
	for i, rise := range c.rises {
		if rise != nil && p.Channels[i].Level.Count >= knownAfter {
			t.Rises[i].approach(*rise, 1.0/riseSnapshots)
		}
	}
	if mean, settled := p.learn(s, v.Uses); mean != nil && !t.Drive.Settled {
		if t.Drive.Settled = settled; s.resolvesLines() {
			t.Drive.learn(mean, t.present().Ratio)
		}
	}
	if slices.Contains(v.Uses, Measured) {
		wear = t.measure(p, s, c, v.Uses, warmUp)
		v.Sound = t.Sound > 0 && !t.OnsetReached() && patience(t.Watched, warmUp) > 0
	}
	return wear
}

func (t *Tracker) measure(p *profile, s Snapshot, c comparison, uses []Use, warmUp time.Duration) (wear string) {
	wait := patience(t.Watched, warmUp)
	if t.OnsetReached() || t.Alarm.Hammering >= onsetPersistence {
		wait = 0
	}
	// A worn bearing's spectrum jumps with each change of load, and would never be out of doubt.
	waitIfSudden := wait
	if s.PartNamed || p.Onset.outlasted(t.Watched) {
		waitIfSudden = 0
	}
	d := p.measure(s, uses, t.Formula, waitIfSudden)
	if held := p.Carried + d.held; held > t.Held || t.Formula != Held {
		t.Held = held
	}
	t.Sound = streak(t.Sound, d.growth < goneGrowth && p.Carried == 0)
	reached := p.Onset.add(d, s.Span, t.Watched, wait)
	if !t.OnsetReached() {
		t.Threshold = max(t.Threshold, p.Onset.Threshold)
	}
	if !reached {
		return ""
	}
	return fmt.Sprintf("the spectrum has moved away from its baseline: HI is %.3g against an onset threshold of %.3g, one band has %.1f times its power, and the level is %.2f times the usual",
		scaleHI(t.Held), scaleHI(p.Onset.Threshold), d.growth, c.multiple())
}

// HIThreshold returns the HI at which wear begins, once it has been learned.
func (t *Tracker) HIThreshold() (hi float64, known bool) {
	return scaleHI(t.Threshold), t.Threshold > 0
}

// OnsetReached reports whether the first predicting time has passed. A sudden
// failure can turn critical before the HI has shown it.
func (t *Tracker) OnsetReached() bool { return t.Stage >= Degrading }

// Baselines returns the names of those in use.
func (t *Tracker) Baselines() (ids []int) {
	for _, s := range t.Speeds {
		if s.Profile != nil {
			ids = append(ids, s.Profile.ID)
		}
	}
	return ids
}

// Remount drops every baseline, for a sensor that was moved or changed. The HI,
// the stage and the rise in level carry over.
func (t *Tracker) Remount(channels int) {
	if t.Speeds == nil {
		return
	}
	if channels != len(t.Rises) {
		var mean loudness
		for i, rise := range t.Rises {
			mean.approach(rise, 1/float64(i+1))
		}
		t.Rises = slices.Repeat([]loudness{mean}, channels)
	}
	t.MountedAt, t.Alarm = t.Watched, alarm{}
	t.startAt(t.present().Ratio)
}
