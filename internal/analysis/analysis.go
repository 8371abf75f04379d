// Package analysis says what one recording shows of a bearing, with no baseline.
// It uses the gateway's own estimators and detector. docs/reference/recordings.md describes its result.
package analysis

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"

	"edged/diagnosis"
	"edged/dsp"
	"edged/internal/monitor"
	"edged/internal/recording"
)

const mostRepetitions = 5

// Result is what one recording shows. What is unknown is nil.
type Result struct {
	Schema  int     `json:"schema"`
	RateHz  float64 `json:"rate_hz"`
	Seconds float64 `json:"seconds"`
	// RPM is the speed that the defect frequencies go by.
	RPM *float64 `json:"rpm"`
	Motion
	// Fault is as in a reading, and Verdict says that for people.
	Fault          *diagnosis.Part `json:"fault"`
	Verdict        string          `json:"verdict"`
	FalseAlarmRate float64         `json:"false_alarm_rate"`
	// Defects has the likeliest first, and is empty without a geometry.
	Defects     []Defect     `json:"defects"`
	Repetitions []Repetition `json:"repetitions"`
	Channels    []Channel    `json:"channels"`
	ISOZone     *string      `json:"iso_zone"`
}

// Repetition is something that repeats in one channel's envelope.
type Repetition struct {
	Hz float64 `json:"hz"`
	// Order is against the rotation.
	Order     *float64     `json:"order"`
	Harmonics int          `json:"harmonics"`
	Depth     float64      `json:"depth"`
	Channel   int          `json:"channel"`
	Band      dsp.Passband `json:"band"`
	// Spectrum is the one that shows it.
	Spectrum *dsp.EnvelopeSpectrum `json:"-"`
}

// Defect is the test of one defect frequency.
type Defect struct {
	Part       diagnosis.Part `json:"part"`
	Name       string         `json:"name"`
	ExpectedHz float64        `json:"expected_hz"`
	// Finding is one of the findings. With "lookalike", Lookalike says what explains it.
	Finding   string  `json:"finding"`
	Lookalike *string `json:"lookalike"`
	// G is as bpfo_g and its like in a reading.
	G *float64 `json:"g"`
	// Chance is that of noise showing as much, and LeastDepth what a defect has in that band.
	Chance     float64 `json:"chance"`
	LeastDepth float64 `json:"least_depth"`
	// Found is nil unless it stands out of the noise.
	Found *Repetition `json:"found"`
}

// The findings.
const (
	Damaged    = "damaged"
	Faint      = "faint"
	Lookalike  = "lookalike"
	Nothing    = "nothing"
	Unresolved = "unresolved"
)

// Analyze returns an error if no channel can be trusted. Where stoppedBelowG is 0, the recording's own level sets it.
func Analyze(signal *recording.Signal, m diagnosis.Mechanics, stoppedBelowG float64) (*Result, error) {
	r := &Result{
		Schema: monitor.Schema, RateHz: signal.RateHz, Seconds: float64(len(signal.Channels[0].G)) / signal.RateHz,
		FalseAlarmRate: diagnosis.FalseAlarmRate, Channels: measure(signal, m),
		Defects: []Defect{}, Repetitions: []Repetition{},
	}
	if len(r.envelopes()) == 0 {
		return nil, errors.New("no channel can be analysed: " + strings.Join(r.faults(), "; "))
	}
	moved := r.follow(signal, m, stoppedBelowG)
	r.take(mostTelling(r.stretches(signal, moved, m), m))
	if r.byAngle && moved.Partial() {
		for i := range r.Channels {
			r.Channels[i].keepMoving(moved, m)
		}
	}
	for _, series := range diagnosis.Repetitions(r.envelopes(), mostRepetitions) {
		r.Repetitions = append(r.Repetitions, r.repetition(series))
	}
	r.ISOZone = r.zone(m)
	r.Verdict = r.verdict()
	return r, nil
}

// working returns the channels that can be trusted.
func (r *Result) working() []Channel {
	return slices.DeleteFunc(slices.Clone(r.Channels), func(c Channel) bool { return c.Fault != nil })
}

func (r *Result) faults() (all []string) {
	for _, c := range r.Channels {
		if c.Fault != nil {
			all = append(all, *c.Fault)
		}
	}
	return all
}

func (r *Result) envelopes() (all []*dsp.EnvelopeSpectrum) {
	for _, c := range r.working() {
		all = append(all, c.Envelopes...)
	}
	return all
}

// take rests the result on a stretch.
func (r *Result) take(s stretch) {
	r.FromSeconds, r.ToSeconds, r.byAngle = float64(s.from)/r.RateHz, float64(s.to)/r.RateHz, s.byAngle
	if s.speed.RPM > 0 {
		r.RPM, r.SpeedSource, r.source = &s.speed.RPM, new(sourceKeys[s.speed.Source]), s.speed.Source
	}
	for i := range r.Channels {
		r.Channels[i].Envelopes = s.envelopes[i]
	}
	r.test(s.detections)
}

// zone goes by the channel that moves most.
func (r *Result) zone(m diagnosis.Mechanics) *string {
	working, velocity := r.working(), 0.0
	for _, c := range working {
		if c.VelocityMMS != nil {
			velocity = max(velocity, *c.VelocityMMS)
		}
	}
	if zone := m.Zone(velocity, m.RPM, working[0].BinHz, len(working[0].PSD)); zone != "" {
		return &zone
	}
	return nil
}

func (r *Result) test(detections []diagnosis.Detection) {
	for _, d := range detections {
		defect := Defect{
			Part: d.Part, Name: d.Name, ExpectedHz: dsp.FourDigits(d.Hz), Finding: finding(d),
			Chance: max(dsp.FourDigits(math.Exp(-d.Surprise)), leastChance), LeastDepth: d.LeastDepth(),
		}
		if d.Found.Resolved() {
			defect.G = new(dsp.FourDigits(d.G))
		}
		if d.Significant() {
			defect.Found = new(r.repetition(d.Found))
		}
		if defect.Finding == Lookalike {
			defect.Lookalike = new(cmp.Or(d.Lookalike, "teeth that mesh, as healthy ones do too"))
		}
		// Hard impacts stir up every line a little.
		if first := detections[0]; d.Damaged() && first.Outweighs(d) {
			defect.Finding, defect.Lookalike = Lookalike, new("the stronger impacts of "+first.Part.Describe())
		}
		if d.Damaged() && r.Fault == nil {
			r.Fault = &d.Part
		}
		r.Defects = append(r.Defects, defect)
	}
}

// leastChance is far beyond what the model of the noise can vouch for.
const leastChance = 1e-12

func finding(d diagnosis.Detection) string {
	switch {
	case !d.Found.Testable():
		return Unresolved
	case !d.Significant():
		return Nothing
	case d.Damaged():
		return Damaged
	case d.Lookalike != "" || d.Name == diagnosis.GMF:
		return Lookalike
	}
	return Faint
}

func (r *Result) repetition(s diagnosis.Series) Repetition {
	found := Repetition{
		Hz: dsp.FourDigits(s.Hz), Harmonics: s.Harmonics(), Depth: dsp.FourDigits(s.Depth()),
		Band: s.Spectrum.Passband, Spectrum: s.Spectrum,
	}
	if r.RPM != nil {
		found.Order = new(dsp.FourDigits(60 * s.Hz / *r.RPM))
	}
	for _, c := range r.Channels {
		if slices.Contains(c.Envelopes, s.Spectrum) {
			found.Channel = c.Number
		}
	}
	return found
}
