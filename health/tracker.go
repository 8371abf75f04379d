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

	"edged/dsp"
)

// Settings holds what a user can say of a bearing. The zero value has the defaults.
type Settings struct {
	// StoppedBelowG is DefaultStoppedBelowG if 0.
	StoppedBelowG float64
	// DegradingAboveG and CriticalAboveG are RMS levels that raise their stage whatever was learned, or 0.
	DegradingAboveG, CriticalAboveG float64
	// WarmUp is the time that passes, while the machine works, before the HI begins to learn.
	WarmUp time.Duration
}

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

// Verdict is what one snapshot showed.
type Verdict struct {
	Condition Condition
	// Cause explains a condition other than Running, and names each faulty channel.
	Cause string
	// Routine is true if the condition is part of the machine's duty, such as an ordinary rest.
	Routine bool
	// Dispute says how the sources of the speed disagree, or is "".
	Dispute string
	// Turning is what the snapshot adds to the age.
	Turning time.Duration
	// Faults has a sentence for each channel that was left out, and "" for the others.
	Faults []string
	// RMS is in g, over the channels without a fault, and Kurtosis is their largest.
	RMS, Kurtosis float64
	// LevelRatio is the level against the usual, and AddedPower their difference in
	// g². SpeedRatio is against the usual speed. Each is 0 if unknown.
	LevelRatio, AddedPower, SpeedRatio float64
	// HI is 0 to 1. It is known once a healthy spectrum is learned, while Running.
	HI      float64
	HIKnown bool
	// Changes has one for each channel that the HI measured.
	Changes []Change
	// TonesHz lists the steady tones that have come from elsewhere, the strongest first.
	TonesHz []float64
	// Sound is true if a bearing past its first shift shows no sign of damage, so
	// that any that follows began later.
	Sound bool
	// Evidence lacks the Defect, which the caller adds before Restage.
	Evidence Evidence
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
		if u := t.Baselines[i].at(t.logSpeed()); r.condition == Running && (u.inRange || m.Dull > 0) {
			m.add(channels[i].measures.minus(u.measures))
		}
		if faults[i] = m.fault(c.Number); m.Dull == 0 {
			usable = append(usable, i)
		}
	}
	if !slices.Contains(faults, "") {
		r.condition, r.turned = SensorFault, false
	}
	return usable
}

func (t *Tracker) followLines(s Snapshot, channels []analysed, usable []int, speedBefore float64) {
	for _, i := range usable {
		a := &channels[i]
		a.measureLines(s.Channels[i].PSD, t.Drive.strongest(loadLines))
		if u := t.Baselines[i].at(t.logSpeed()); s.Motion.Varied && u.known {
			copy(a.measures[firstLine:], u.measures[firstLine:]) // they are smeared
		}
		t.Channels[i].Tones.follow(*a, t.Drive.strongest(driveLines), t.Drive.Speed/speedBefore, s.Motion.Varied)
	}
}

// judge sets a running snapshot against the baselines, and then lets them and the HI learn from it.
func (t *Tracker) judge(s Snapshot, channels []analysed, usable []int, warmUp time.Duration, r *regime, v *Verdict) {
	wait, logSpeed := persistence(t.Watched, warmUp), t.logSpeed()
	spectra, ordinary := make([][]float64, len(s.Channels)), true
	referred := r.doubtful || !t.atHISpeed(s)
	offSpeed, routine, inRange := "", false, false
	for _, i := range usable {
		b, w := &t.Baselines[i], &t.Channels[i]
		u := b.at(logSpeed)
		if u.known {
			d := channels[i].against(u)
			if grown := w.Growth.add(d, b.Variance, channels[i].watched, s.Span, wait); grown > 0 {
				v.Evidence.Growth.Reason = describeGrowth(s.Channels[i].Number, grown, d, b.Variance, channels[i].bandHz)
			}
			if b.establishedAt(logSpeed) {
				w.Rise = w.Rise.toward(d.rise, 1.0/riseSnapshots)
			}
		}
		l := t.lessonFor(w, channels[i], s.Span, warmUp)
		if u.known && !u.inRange {
			offSpeed, routine = t.whyOffSpeed(b, l)
		} else {
			spectra[i], inRange = t.spectrumForHI(i, s.Channels[i].PSD, channels[i], referred), true
		}
		if !r.doubtful || !u.known {
			ordinary = b.learn(l) && ordinary
		}
	}
	if offSpeed != "" && !inRange {
		r.condition, r.cause, r.routine = OffSpeed, offSpeed, routine
		return
	}
	v.Changes = t.HI.measure(spectra, referred, t.Alarmed(), s.Span, wait)
	if warm := t.Watched-t.MountedAt > warmUp || warmUp == 0; warm && ordinary {
		t.HI.Speed = cmp.Or(t.HI.Speed, t.Drive.Speed)
		t.HI.learn(spectra, s.resolvesLines())
	}
	v.HI, v.HIKnown = t.HI.Value(), t.HI.Held > 0 || v.Changes != nil
	v.Sound = wait > 0 && !t.Alarmed() && !t.HI.OnsetReached && t.growthGone(v.Faults)
}

func (t *Tracker) lessonFor(w *watch, a analysed, span, warmUp time.Duration) lesson {
	l := lesson{analysed: a, logSpeed: t.logSpeed(), span: span, inService: warmUp > 0}
	l.sound = !t.Alarmed() && !w.Growth.suspect() && t.Limits.Tonal.Over == 0 && t.Limits.Violent.Over == 0
	if t.Alarmed() || w.Growth.suspect() {
		l.carried = w.Rise
	}
	return l
}

func (t *Tracker) atHISpeed(s Snapshot) bool {
	return (t.HI.Speed == 0 || math.Abs(t.Drive.Speed/t.HI.Speed-1) <= parameters.speedTolerance) && !s.Motion.Varied
}

// spectrumForHI leaves out foreign tones. At another speed than the HI's own, it leaves out
// the drive's lines too, and takes away what the speed does to the floor.
func (t *Tracker) spectrumForHI(channel int, psd []float64, a analysed, referred bool) []float64 {
	if !referred {
		return dsp.WithoutLines(psd, t.Channels[channel].Tones.foreign(a.lines))
	}
	b := &t.Baselines[channel]
	return refer(a.floor, b.at(t.logSpeed()).measures, b.at(math.Log(cmp.Or(t.HI.Speed, t.Drive.Speed))).measures)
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
		causes = append(causes, fmt.Sprintf("the bearing is %s, so unless the stop was intended, it may be a seizure", t.Stage))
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
