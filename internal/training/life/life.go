// Package life holds a bearing's history as the gateway's monitor saw it, for
// training and scoring. It comes from a recording, an export or a trend table.
package life

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"edged/health"
	"edged/infer/modelinput"
	"edged/internal/hours"
	"edged/internal/monitor"
)

// minObservations is the least number of snapshots with an HI that can be used.
const minObservations = 10

var errTooShort = errors.New("is too short")

// Info is what a manifest or a report says of a life.
type Info struct {
	Name string `json:"name"`
	// Marks identify its signals by content, whatever their folder is called.
	Marks      []string `json:"marks"`
	Hours      float64  `json:"running_hours"`
	OnsetHours *float64 `json:"onset_hours"`
	// Failed is true if it is known to end in failure.
	Failed bool `json:"failed"`
	// Rig is a public data set's, or OwnRig.
	Rig string `json:"rig,omitzero"`
	// Trend is true for a trend table, which has no spectra for the models.
	Trend bool `json:"trend_table,omitzero"`
}

// SharesSignalWith reports whether two lives are of one bearing, even in part.
func (i Info) SharesSignalWith(other Info) bool {
	return slices.ContainsFunc(i.Marks, func(mark string) bool { return slices.Contains(other.Marks, mark) })
}

// Left returns the fraction of a failed life that is left at an age.
func (i Info) Left(hours float64) float64 { return 1 - hours/i.Hours }

// LeftAfterOnset is the ASH label: 1 up to the onset, and then falling to 0.
func (i Info) LeftAfterOnset(hours float64) float64 {
	if i.OnsetHours == nil || hours <= *i.OnsetHours {
		return 1
	}
	return (i.Hours - hours) / (i.Hours - *i.OnsetHours)
}

// Point is one running snapshot.
type Point struct {
	monitor.Moment
	RMS float64
	// Alarm is its stage, or a higher one that came before the next.
	Alarm health.Stage
	// Raw holds the first channel's samples, if they were asked for.
	Raw []float32
}

// Life is one bearing's history.
type Life struct {
	Info
	// Machine is monitor.Identity's name for its place, and Recorded is true for a recording.
	Machine  string
	Recorded bool
	Points   []Point
	// Expected is the expected life that the user gave, in hours, or 0.
	Expected float64
	// Slow is the same recording at a gateway's rate; nil if it is no faster than that.
	Slow *Life
}

func (l *Life) add(r monitor.Reading, o *modelinput.Observation, raw []float32) {
	if r.RunningHours > l.Hours && r.RMSG != nil {
		l.Hours, l.OnsetHours = r.RunningHours, r.OnsetHours
		l.Points = append(l.Points, Point{Moment: monitor.MomentOf(&r, o), RMS: *r.RMSG, Raw: raw})
	}
	if len(l.Points) > 0 {
		last := &l.Points[len(l.Points)-1]
		last.Alarm = max(last.Alarm, health.Stage(r.StageCode))
	}
}

func (l *Life) checkLength() error {
	if count := len(l.Observed()); count < minObservations {
		return fmt.Errorf("%s %w: %d running snapshots follow its baseline, and at least %d are needed",
			l.Name, errTooShort, count, minObservations)
	}
	return nil
}

// Observed returns the points that have an observation.
func (l *Life) Observed() []Point {
	return slices.DeleteFunc(slices.Clone(l.Points), func(p Point) bool { return p.Observation == nil })
}

// Growths returns the damage's growth as it was at each point.
func (l *Life) Growths() []hours.Growth {
	var growth hours.Growth
	all := make([]hours.Growth, len(l.Points))
	for i, p := range l.Points {
		growth.Add(p.Sample())
		all[i] = growth
	}
	return all
}

// ShowsDamage reports whether it ends in alarm, or with its RMS grown by half.
func (l *Life) ShowsDamage() bool {
	last := l.Points[len(l.Points)-1]
	return last.Alarm >= health.Degrading || last.Observation != nil && last.Observation.Level > math.Log(1.5)
}

// OnsetReached reports whether a point lies at the onset or after it.
func (l *Life) OnsetReached(p Point) bool { return l.OnsetHours != nil && p.Hours >= *l.OnsetHours }

// BeforeOnset returns what a gateway would have known just before the onset.
func (l *Life) BeforeOnset() *Life {
	cut := &Life{Info: l.Info, Machine: l.Machine, Recorded: l.Recorded,
		Points: slices.DeleteFunc(slices.Clone(l.Points), l.OnsetReached)}
	cut.Hours, cut.OnsetHours, cut.Failed = cut.Points[len(cut.Points)-1].Hours, nil, false
	return cut
}

// Infos returns each life's Info.
func Infos(lives []*Life) (infos []Info) {
	for _, l := range lives {
		infos = append(infos, l.Info)
	}
	return infos
}

// WithSpectra returns the lives that the networks can take.
func WithSpectra(lives []*Life) []*Life {
	return slices.DeleteFunc(slices.Clone(lives), func(l *Life) bool { return l.Trend })
}

// Bearings groups the lives that are copies of one bearing.
func Bearings(lives []*Life) (groups [][]*Life) {
	for _, l := range lives {
		i := slices.IndexFunc(groups, func(group []*Life) bool { return group[0].SharesSignalWith(l.Info) })
		if i >= 0 {
			groups[i] = append(groups[i], l)
		} else {
			groups = append(groups, []*Life{l})
		}
	}
	return groups
}

// FailedOtherThan returns the lives that ended in failure and share no signal with those left out.
func FailedOtherThan(lives, leftOut []*Life) []*Life {
	return slices.DeleteFunc(slices.Clone(lives), func(l *Life) bool {
		return !l.Failed || slices.ContainsFunc(Infos(leftOut), l.SharesSignalWith)
	})
}
