package monitor

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

const (
	// addedSnapshots is the time constant of a bearing's added power.
	addedSnapshots = 8
	// A bearing takes over as the source when it has this much more of it.
	takeOverMultiple = 1.5
)

// AssessAll takes the next snapshot of a gateway's bearings. Where neighbours are
// in alarm together, it names the one with the most added vibration: that fades on
// its way through the frame.
func AssessAll(bearings []*Bearing, f *Features) []Outcome {
	outcomes := make([]Outcome, len(bearings))
	for i, b := range bearings {
		outcomes[i] = b.assess(f, bearings)
	}
	for i, b := range bearings {
		b.nameSource(&outcomes[i], bearings)
	}
	return outcomes
}

func (b *Bearing) nameSource(out *Outcome, all []*Bearing) {
	before := b.State.LikelySource
	if b.State.LikelySource = ""; !b.State.Health.Alarmed() {
		return
	}
	alarmed := slices.DeleteFunc(slices.Clone(all), func(other *Bearing) bool {
		return other.Settings.Machine != b.Settings.Machine || !other.State.Health.Alarmed()
	})
	if len(alarmed) < 2 {
		return
	}
	// All neighbours favour the same one, or they could disagree for good.
	named := before
	for _, other := range alarmed {
		named = cmp.Or(other.State.LikelySource, named)
	}
	claim := func(b *Bearing) float64 {
		if b.Settings.Name == named {
			return takeOverMultiple * b.State.AddedPower
		}
		return b.State.AddedPower
	}
	slices.SortStableFunc(alarmed, func(a, b *Bearing) int { return cmp.Compare(claim(b), claim(a)) })
	source, second := alarmed[0], alarmed[1]
	b.State.LikelySource, out.Reading.LikelySource = source.Settings.Name, &source.Settings.Name

	reason := fmt.Sprintf("%d bearings of the machine are in alarm, and %s is the likeliest source: its vibration has grown by %.2g g RMS, and that of %s by %.2g",
		len(alarmed), source.Settings.Name, math.Sqrt(source.State.AddedPower), second.Settings.Name, math.Sqrt(second.State.AddedPower))
	for i, e := range out.Events {
		if e.Changed == StageChanged {
			out.Events[i].Reason += "; " + reason
		}
		out.Events[i].LikelySource = out.Reading.LikelySource
	}
	if b.State.LikelySource != before {
		out.Events = append(out.Events, out.Reading.event(SourceChanged, cmp.Or(before, "none"), source.Settings.Name, reason))
	}
}
