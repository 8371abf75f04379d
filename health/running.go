package health

import (
	"cmp"
	"math"
	"time"

	"edged/dsp"
)

// followLines measures the drive's lines in each channel, and looks for new ones.
func (t *Tracker) followLines(s Snapshot, channels []analysed, usable []int, speedBefore float64) {
	for _, i := range usable {
		a := &channels[i]
		a.measureLines(s.Channels[i].PSD, t.Drive.strongest(loadLines))
		own := t.Drive.strongest(driveLines)
		if s.Motion.Varied {
			a.smear(own, s.BinHz, t.Baselines[i].at(t.logSpeed()))
		}
		t.Channels[i].Tones.follow(*a, own, t.Drive.Speed/speedBefore, s.Motion.Varied)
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
		if a := channels[i]; u.known {
			d := a.against(u)
			if grown := w.Growth.add(d, b.Variance, a.watched, s.Span, wait); grown > 0 {
				v.Evidence.Growth.Reason = describeGrowth(s.Channels[i].Number, grown, d, b.Variance, a.bandHz)
			}
			if b.establishedAt(logSpeed) {
				w.Rise = w.Rise.toward(d.rise, 1.0/riseSnapshots)
			}
		}
		o := t.observationFor(w, channels[i], s.Span, warmUp)
		if u.known && !u.inRange {
			offSpeed, routine = t.whyOffSpeed(b, o)
		} else {
			spectra[i], inRange = t.spectrumForHI(i, s.Channels[i].PSD, channels[i], referred), true
		}
		if !r.doubtful || !u.known {
			ordinary = b.learn(o) && ordinary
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
	v.HI, v.HIKnown = t.HI.Value(), t.HI.RunningMax > 0 || v.Changes != nil
	v.Healthy = wait > 0 && !t.Alarmed() && !t.HI.OnsetReached && t.growthGone(v.Faults)
}

func (t *Tracker) observationFor(w *watch, a analysed, span, warmUp time.Duration) observation {
	o := observation{analysed: a, logSpeed: t.logSpeed(), span: span, inService: warmUp > 0}
	o.healthy = !t.Alarmed() && !w.Growth.suspect() && t.Limits.Tonal.Over == 0 && t.Limits.Violent.Over == 0
	if t.Alarmed() || w.Growth.suspect() {
		o.carried = w.Rise
	}
	return o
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
	here, own := b.at(t.logSpeed()), b.at(math.Log(cmp.Or(t.HI.Speed, t.Drive.Speed)))
	return refer(a.floor, here.measures, own.measures)
}
