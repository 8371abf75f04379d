package monitor

import (
	"cmp"
	"reflect"
	"slices"

	"edged/dsp"
	"edged/health"
	"edged/motion"
)

// follower is the part of an Extractor that belongs to one bearing.
type follower struct {
	*motion.Follower
	settings Settings
	// demodulators has one for each of its channels, or none without a geometry.
	demodulators []*dsp.Demodulator
}

func (e *Extractor) follow(b Settings) {
	f := follower{settings: b}
	f.settings.Channels = nil // in the source's order
	opts := motion.Opts{Mechanics: b.Mechanics, StoppedBelowG: cmp.Or(b.StoppedBelowG, health.DefaultStoppedBelowG)}
	for i, number := range e.format.Channels {
		c := &e.channels[i]
		if number == b.Mechanics.TachoChannel {
			opts.Tachometer = c.tachometer
		}
		if c.sensor == nil || !slices.Contains(b.Channels, number) {
			continue
		}
		opts.Channels, f.settings.Channels = append(opts.Channels, c.sensor), append(f.settings.Channels, number)
		if b.Mechanics.Diagnosable() {
			demodulation := b.Mechanics.Demodulation(e.format.RateHz, e.format.SnapshotFrames, b.SpeedTopic != "")
			demodulation.QuietRMS = opts.StoppedBelowG / motion.RollingRatio
			f.demodulators = append(f.demodulators, c.demodulator(demodulation))
		}
	}
	f.Follower = motion.NewFollower(opts)
	e.followers = append(e.followers, f)
}

// demodulator returns the channel's with these options. Bearings of one kind share it.
func (c *channel) demodulator(opts dsp.DemodulatorOpts) *dsp.Demodulator {
	for _, d := range c.demodulators {
		if reflect.DeepEqual(d.opts, opts) {
			return d.Demodulator
		}
	}
	c.demodulators = append(c.demodulators, demodulator{dsp.NewDemodulator(opts), opts})
	return c.demodulators[len(c.demodulators)-1].Demodulator
}

type demodulator struct {
	*dsp.Demodulator
	opts dsp.DemodulatorOpts
}

// addMotions gives features that have their channels each bearing's motion and envelopes.
func (e *Extractor) addMotions(features *Features) {
	var reports map[string][]motion.Report
	if e.Reports != nil {
		reports = e.Reports(features.Arrived)
	}
	features.Motions = make(map[string]Motion, len(e.followers))
	for _, f := range e.followers {
		whole := features.of(f.settings).Channels
		working := make([]bool, len(whole))
		for i, c := range whole {
			working[i] = c.Trouble() == ""
		}
		moved := f.Take(working, reports[f.settings.SpeedTopic])
		m := Motion{Summary: moved.Summary, Turns: moved.Turns}
		if moved.Partial() {
			m.PeakG = map[int]float64{}
			for i, c := range whole {
				figures := f.Channels[i].Moving(moved)
				m.Channels, m.PeakG[c.Number] = append(m.Channels, withFigures(c, figures)), figures.Peak
			}
		}
		for i, d := range f.demodulators {
			listener := Listener{f.settings.Name, whole[i].Number}
			features.Envelopes[listener], m.EnvelopeRPM = moved.Envelopes(d, f.settings.Mechanics)
		}
		features.Motions[f.settings.Name] = m
	}
}
