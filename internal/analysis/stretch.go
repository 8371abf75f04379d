package analysis

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"

	"edged/diagnosis"
	"edged/dsp"
	"edged/internal/recording"
	"edged/motion"
)

const (
	// A slew need not pass the defect, so several are tested.
	mostSlews = 8
	// This bounds the memory that a slew's envelopes take: 70 minutes at 2 kHz.
	mostSlewSamples = 1 << 23
	// driveLines is how many of the spectrum's may help to find the speed.
	driveLines = 12
)

// stretch is a slew or the whole recording, and what it shows.
type stretch struct {
	// from and to are in samples.
	from, to int
	byAngle  bool
	speed    motion.Speed
	// envelopes has each channel's, and none for one that is left out.
	envelopes  [][]*dsp.EnvelopeSpectrum
	detections []diagnosis.Detection
}

// stretches returns at least one to test, in the order of preference.
func (r *Result) stretches(signal *recording.Signal, moved *motion.Motion, m diagnosis.Mechanics) (all []stretch) {
	speed := trustedSpeed(moved)
	for _, slew := range moved.Slews(mostSlews, mostSlewSamples) {
		s := stretch{from: slew.From, to: slew.To, byAngle: true}
		s.speed = motion.Speed{Source: speed.Source, RPM: cmp.Or(slew.RPM, m.RPM)}
		s.envelopes = r.demodulate(signal, slew, m, false)
		all = append(all, s)
		// A resonance stands still in time, but the tones that whitening must take out stand still by angle.
		if slew.Varied {
			s.envelopes = r.demodulate(signal, slew, m, true)
			all = append(all, s)
		}
	}
	all = slices.DeleteFunc(all, func(s stretch) bool { return len(slices.Concat(s.envelopes...)) == 0 })
	// Only rests and a tachometer prove that it was not steady: in short frames, lines can fit by chance.
	unsteady := moved.RestShare > 0 || moved.Varied && speed.Source == motion.FromTachometer
	if len(all) > 0 && unsteady {
		return all
	}
	return append(all, r.whole(signal, speed, m))
}

// whole takes the recording as it is, at one speed.
func (r *Result) whole(signal *recording.Signal, speed motion.Speed, m diagnosis.Mechanics) stretch {
	s := stretch{to: len(signal.Channels[0].G), speed: speed}
	for _, c := range r.Channels {
		s.envelopes = append(s.envelopes, c.Envelopes)
	}
	if speed.Source == motion.FromTachometer {
		return s
	}
	working := r.working()
	joint := make([]float64, len(working[0].PSD))
	for _, c := range working {
		floats.Add(joint, c.PSD)
	}
	s.speed = motion.Speed{Source: motion.FromLines, RPM: m.RPMOf(dsp.Lines(joint, driveLines), working[0].BinHz)}
	if s.speed.RPM == 0 {
		s.speed = motion.Speed{RPM: m.RPM}
	}
	return s
}

// demodulate resamples each channel's envelopes by angle, or with steadyFirst its signal.
func (r *Result) demodulate(
	signal *recording.Signal, slew motion.Slew, m diagnosis.Mechanics, steadyFirst bool,
) [][]*dsp.EnvelopeSpectrum {
	envelopes := make([][]*dsp.EnvelopeSpectrum, len(r.Channels))
	m.RPM = cmp.Or(slew.RPM, m.RPM)
	for i, c := range r.Channels {
		if c.Fault != nil {
			continue
		}
		samples, part := signal.Channels[i].G, slew
		if steadyFirst {
			samples, part = slew.Steadied(samples, signal.RateHz)
		}
		opts := m.Demodulation(signal.RateHz, part.To-part.From, false)
		opts.Tracks = true
		demodulator := dsp.NewDemodulator(opts)
		feed(samples[part.From:part.To], demodulator.Add)
		envelopes[i] = part.Envelopes(demodulator, part.From, m)
	}
	return envelopes
}

// mostTelling tests each stretch, and returns the one that shows a defect best, or else the first.
func mostTelling(all []stretch, m diagnosis.Mechanics) stretch {
	if !m.Diagnosable() {
		return all[0]
	}
	for i, s := range all {
		all[i].detections = m.DetectAmong(slices.Concat(s.envelopes...), s.speed.RPM, len(all))
	}
	return slices.MaxFunc(all, func(a, b stretch) int { return cmp.Compare(a.surprise(), b.surprise()) })
}

// surprise returns that of the part which the stretch names, or 0 if it names none.
func (s stretch) surprise() float64 {
	if i := slices.IndexFunc(s.detections, diagnosis.Detection.Damaged); i >= 0 {
		return s.detections[i].Surprise
	}
	return 0
}
