package monitor

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sync"

	"edged/internal/modelbundle"
)

const (
	// addedSnapshots is the time constant of a bearing's added power.
	addedSnapshots = 8
	// A bearing takes over as the source when it has this much more of it.
	takeOverMultiple = 1.5
)

// AssessAll takes the next snapshot of a gateway's bearings. Those that share a bundle take
// turns, and the others run side by side. Where one is in alarm and its neighbours have changed
// too, it names the one with the most added vibration: that fades on its way through the frame.
func AssessAll(bearings []*Bearing, f *Features) []Outcome {
	outcomes := make([]Outcome, len(bearings))
	before := make([]*Bearing, len(bearings))
	turns := map[*modelbundle.Bundle][]int{}
	for i, b := range bearings {
		before[i] = new(*b) // what a bearing sees of its neighbours must not depend on who is first
		turns[b.Forecaster.bundle] = append(turns[b.Forecaster.bundle], i)
	}
	assessInTurn := func(bundle *modelbundle.Bundle) {
		for _, i := range turns[bundle] {
			outcomes[i] = bearings[i].assess(f, before)
		}
	}
	var others sync.WaitGroup
	first := bearings[0].Forecaster.bundle
	for bundle := range turns {
		if bundle != first {
			others.Go(func() { assessInTurn(bundle) })
		}
	}
	assessInTurn(first)
	others.Wait()
	for i, b := range bearings {
		b.nameSource(&outcomes[i], bearings)
	}
	return outcomes
}

// changed reports whether it is in alarm, or past the HI's onset.
func (b *Bearing) changed() bool { return b.State.Health.Alarmed() || b.State.OnsetHours != nil }

func (b *Bearing) nameSource(out *Outcome, all []*Bearing) {
	before := b.State.LikelySource
	b.State.LikelySource = ""
	if !b.changed() {
		return
	}
	changed := slices.DeleteFunc(slices.Clone(all), func(other *Bearing) bool {
		return other.Settings.Machine != b.Settings.Machine || !other.changed()
	})
	if len(changed) < 2 || !slices.ContainsFunc(changed, func(b *Bearing) bool { return b.State.Health.Alarmed() }) {
		return
	}
	// All neighbours favour the same one, or they could disagree for good.
	named := before
	for _, other := range changed {
		named = cmp.Or(other.State.LikelySource, named)
	}
	claim := func(b *Bearing) float64 {
		if b.Settings.Name == named {
			return takeOverMultiple * b.State.AddedPower
		}
		return b.State.AddedPower
	}
	slices.SortStableFunc(changed, func(a, b *Bearing) int { return cmp.Compare(claim(b), claim(a)) })
	source, second := changed[0], changed[1]
	b.State.LikelySource, out.Reading.LikelySource = source.Settings.Name, &source.Settings.Name

	reason := fmt.Sprintf("the vibration of %d bearings of the machine has changed, and %s is the likeliest source: "+
		"its vibration has grown by %.2g g RMS, and that of %s by %.2g",
		len(changed), source.Settings.Name, math.Sqrt(source.State.AddedPower), second.Settings.Name,
		math.Sqrt(second.State.AddedPower))
	for i, e := range out.Events {
		if e.Changed == StageChanged {
			out.Events[i].Reason += "; " + reason
		}
		out.Events[i].LikelySource = out.Reading.LikelySource
	}
	if b.State.LikelySource != before {
		out.Events = append(out.Events,
			out.Reading.event(SourceChanged, cmp.Or(before, "none"), source.Settings.Name, reason))
	}
}
