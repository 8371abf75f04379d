package monitor

import (
	"cmp"
	"reflect"
	"slices"
	"time"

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
	// envelopes has their spectra from the cutoff on, and envelopeRPM is as in Motion.
	envelopes   [][]*dsp.EnvelopeSpectrum
	envelopeRPM float64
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
			demodulation := b.Mechanics.Demodulation(e.format.RateHz, e.cutoff, b.SpeedTopic != "")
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

func (e *Extractor) working(f *follower) (works []bool) {
	for _, number := range f.settings.Channels {
		works = append(works, e.checked(slices.Index(e.format.Channels, number)).Trouble() == "")
	}
	return works
}

// cutOff does the costly part of a snapshot's work: each bearing's envelope spectra, by angle if it slewed.
func (e *Extractor) cutOff(now time.Time) {
	lead := 1 - float64(e.cutoff)/float64(e.format.SnapshotFrames)
	if e.Reports != nil {
		e.reports = e.Reports(now)
	}
	for _, reports := range e.reports {
		for i := range reports {
			reports[i].At -= lead // they date from the cutoff before
		}
	}
	for i := range e.followers {
		f := &e.followers[i]
		if f.demodulators == nil {
			continue
		}
		moved := f.Peek(e.working(f), e.reports[f.settings.SpeedTopic])
		f.envelopes = f.envelopes[:0]
		for _, d := range f.demodulators {
			spectra, rpm := moved.Envelopes(d, f.settings.Mechanics)
			f.envelopes, f.envelopeRPM = append(f.envelopes, spectra), rpm
		}
	}
	if e.NearEnd != nil && lead > 0 {
		e.NearEnd()
	}
}

// addMotions gives features that have their channels each bearing's motion and envelopes.
func (e *Extractor) addMotions(features *Features) {
	features.Motions = make(map[string]Motion, len(e.followers))
	for _, f := range e.followers {
		moved := f.Take(e.working(&f), e.reports[f.settings.SpeedTopic])
		m := Motion{Summary: moved.Summary, Turns: moved.Turns, EnvelopeRPM: f.envelopeRPM}
		if moved.Partial() {
			m.PeakG = map[int]float64{}
			for i, c := range features.of(f.settings).Channels {
				figures := f.Channels[i].Moving(moved)
				m.Channels, m.PeakG[c.Number] = append(m.Channels, withFigures(c, figures)), figures.Peak
			}
		}
		for i, spectra := range f.envelopes {
			features.Envelopes[Listener{f.settings.Name, f.settings.Channels[i]}] = spectra
		}
		features.Motions[f.settings.Name] = m
	}
}
