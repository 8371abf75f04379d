package monitor

import (
	"cmp"
	"slices"

	"edged/diagnosis"
	"edged/dsp"
	"edged/health"
)

// NoFault stands for a null fault in an event's from and to.
const NoFault = "none"

// echoMultiple is how much louder a neighbour must hear impacts for them to be the neighbour's.
const echoMultiple = 2

// rpm returns the bearing's speed, or 0 unless that is known and it turned.
func (b *Bearing) rpm(v health.Verdict) float64 {
	if v.Turning == 0 || v.Condition != health.Running && v.SpeedRatio == 0 {
		return 0
	}
	return b.State.Health.RPM(b.Settings.Mechanics.RPM)
}

// envelopes returns the spectra of the bearing's channels that work.
func (b *Bearing) envelopes(f *Features, faulty []int) (working []*dsp.EnvelopeSpectrum) {
	for _, number := range b.Settings.Channels {
		if !slices.Contains(faulty, number) {
			working = append(working, f.Envelopes[Listener{b.Settings.Name, number}]...)
		}
	}
	return working
}

// diagnose tests each part's defect frequency, and returns their amplitudes.
func (b *Bearing) diagnose(f *Features, out *Outcome, rpm, rms float64, all []*Bearing) (amplitudes Defects) {
	s, m := &b.State, b.Settings.Mechanics
	s.Diagnosis.Rebase(m)
	if !m.Diagnosable() || rpm == 0 {
		return amplitudes
	}
	rpm = cmp.Or(f.Motions[b.Settings.Name].EnvelopeRPM, rpm)
	lines := m.At(rpm)
	out.Spectra.Lines = append(out.Spectra.Lines, Line{"rotation", lines.Rotation})
	for _, line := range lines.Lines() {
		out.Spectra.Lines = append(out.Spectra.Lines, Line{string(line.Part), line.Hz})
	}
	own := b.envelopes(f, faultyOf(out.Channels))
	if len(own) == 0 {
		return amplitudes
	}
	detections := m.Detect(own, rpm)
	if detections[0].Damaged() {
		out.Spectra.Band = detections[0].Found.Spectrum.Passband
	}
	for i, d := range detections {
		amplitudes.set(d)
		if d.Surprise > 0 && b.isEcho(d, f, all) {
			detections[i].Lookalike = "a neighbour"
		}
	}
	slewing := f.Motions[b.Settings.Name].RestShare > 0
	s.Diagnosis.Add(detections, diagnosis.Circumstances{RMS: rms, Slewing: slewing, Alarmed: s.Health.Alarmed()})
	return amplitudes
}

// defect returns the diagnosis as evidence of damage, given the amplitudes that this snapshot had.
// A gear is not the bearing's fault, though it is named.
func (s *State) defect(amplitudes Defects) (f health.Finding) {
	const missesUntilGone = 10
	d := &s.Diagnosis
	f.Gone = d.Fault == "" || d.Fault == diagnosis.Gear || d.Misses >= missesUntilGone
	if !f.Gone && d.Misses == 0 && amplitudes != (Defects{}) {
		f.Reason = "a defect frequency stands out"
	}
	return f
}

// isEcho reports whether a neighbour hears it much better: impacts carry through the frame.
func (b *Bearing) isEcho(d diagnosis.Detection, f *Features, all []*Bearing) bool {
	return slices.ContainsFunc(all, func(other *Bearing) bool {
		if other.Settings.Name == b.Settings.Name || other.Settings.Machine != b.Settings.Machine {
			return false
		}
		return diagnosis.Amplitude(other.envelopes(f, other.State.Faulty), d.Found.Hz) > echoMultiple*d.G
	})
}

// Defects holds the envelope's amplitude in g at each defect frequency with its harmonics,
// above the noise. One is nil if it could not be measured.
type Defects struct {
	BPFO *float64 `json:"bpfo_g"`
	BPFI *float64 `json:"bpfi_g"`
	BSF  *float64 `json:"bsf_g"`
	FTF  *float64 `json:"ftf_g"`
	GMF  *float64 `json:"gmf_g"`
}

func (a *Defects) set(d diagnosis.Detection) {
	if !d.Found.Resolved() {
		return
	}
	g := new(dsp.FourDigits(d.G))
	switch d.Name {
	case diagnosis.BPFO:
		a.BPFO = g
	case diagnosis.BPFI:
		a.BPFI = g
	case diagnosis.TwiceBSF:
		a.BSF = g
	case diagnosis.FTF:
		a.FTF = g
	case diagnosis.GMF:
		a.GMF = g
	}
}

// likelyPart names a fault as one clause for people.
func likelyPart(fault string) string {
	return "the likely part is " + diagnosis.Part(fault).Describe()
}

// DescribeFault returns the named part with its evidence, as one clause for people.
func (s *State) DescribeFault() string {
	if s.Diagnosis.Fault == "" {
		return "no part's impacts are heard any more"
	}
	return likelyPart(string(s.Diagnosis.Fault)) + ": " + s.Diagnosis.Evidence()
}
