package analysis

import (
	"cmp"
	"slices"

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
)

// testedSlew is what one slew shows.
type testedSlew struct {
	motion.Slew
	// rpm is the given one if the slew has none.
	rpm float64
	// envelopes has each channel's, and none for one that is left out.
	envelopes  [][]*dsp.EnvelopeSpectrum
	detections []diagnosis.Detection
}

// bestSlew tests the longest slews, and returns the one that shows a defect best, or else the longest.
// It returns nil if the recording is to be taken whole.
func (r *Result) bestSlew(signal *recording.Signal, moved *motion.Motion, m diagnosis.Mechanics) (best *testedSlew) {
	slews := moved.Slews(mostSlews, mostSlewSamples)
	for _, slew := range slews {
		s := r.demodulate(signal, slew, m)
		spectra := slices.Concat(s.envelopes...)
		if len(spectra) == 0 {
			continue
		}
		if m.Diagnosable() {
			s.detections = m.DetectAmong(spectra, s.rpm, len(slews))
		}
		if best == nil || s.surprise() > best.surprise() {
			best = s
		}
	}
	return best
}

func (r *Result) demodulate(signal *recording.Signal, slew motion.Slew, m diagnosis.Mechanics) *testedSlew {
	s := &testedSlew{Slew: slew, rpm: cmp.Or(slew.RPM, m.RPM)}
	m.RPM = s.rpm
	opts := m.Demodulation(signal.RateHz, slew.To-slew.From, false)
	opts.Tracks = true
	s.envelopes = make([][]*dsp.EnvelopeSpectrum, len(r.Channels))
	for i, c := range r.Channels {
		if c.Fault == nil {
			demodulator := dsp.NewDemodulator(opts)
			feed(signal.Channels[i].G[slew.From:slew.To], demodulator.Add)
			s.envelopes[i] = slew.Envelopes(demodulator, slew.From, m)
		}
	}
	return s
}

// surprise returns that of the part which the slew names, or 0 if it names none.
func (s *testedSlew) surprise() float64 {
	if i := slices.IndexFunc(s.detections, diagnosis.Detection.Damaged); i >= 0 {
		return s.detections[i].Surprise
	}
	return 0
}

func (r *Result) takeSlew(s *testedSlew) {
	r.tracked = true
	r.FromSeconds, r.ToSeconds = float64(s.From)/r.RateHz, float64(s.To)/r.RateHz
	if s.rpm > 0 {
		r.RPM, r.SpeedSource = new(dsp.FourDigits(s.rpm)), cmp.Or(r.SpeedSource, new(givenSpeed))
	}
	for i := range r.Channels {
		r.Channels[i].Envelopes = s.envelopes[i]
	}
	r.test(s.detections)
}
