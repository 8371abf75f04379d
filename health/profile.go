package health

import (
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"
)

// A snapshot at twice or half the level so far, or with twice the kurtosis, stays
// out of a baseline. After three in a row, that is how the machine is.
const (
	outlierMultiple = 2
	mostOutliers    = 3
)

// profile is what the tracker knows of the bearing at one speed.
type profile struct {
	// ID is new for each baseline of a life.
	ID        int       `json:"id"`
	Snapshots int       `json:"snapshots"`
	Outliers  int       `json:"outliers"`
	Channels  []channel `json:"channels"`
	Onset     onset     `json:"onset"`
	// Carried is the held departure that wear had already brought when this was learned.
	Carried float64 `json:"carried"`
}

// channel is what a profile knows of one sensor. Each learns by itself, so
// that any of them can drop out or join late.
type channel struct {
	Baseline  baseline   `json:"baseline,omitzero"`
	Indicator *indicator `json:"indicator"`
	// Held is the channel's part in the HI. While it cannot be measured, it
	// rises with those that can: they then count in full, and nothing jumps.
	Held  float64 `json:"held"`
	Level level   `json:"level"`
}

// newProfile returns one that goes on from the wear so far. ceilings may be nil.
func (t *Tracker) newProfile(ceilings []*loudness) *profile {
	t.Profiles++
	p := &profile{ID: t.Profiles, Channels: make([]channel, len(t.Rises))}
	for i := range p.Channels {
		if p.Channels[i].Level.Carried = t.carried(i); ceilings != nil {
			p.Channels[i].Level.Ceiling = ceilings[i]
		}
	}
	if t.OnsetReached() {
		p.Carried = t.Held
	}
	return p
}

// use says what each sound channel's spectrum is for, and learns its level while that is due.
func (t *Tracker) use(s Snapshot, faults []string, warm bool) []Use {
	p, alarming := t.present().Profile, t.Alarm.Streak > 0
	uses, heard := make([]Use, len(s.Channels)), make([]loudness, len(s.Channels))
	outlier := false
	for i, c := range s.Channels {
		if l := &p.Channels[i].Level; faults[i] == "" {
			heard[i] = t.loudnessOf(c, s.BinHz)
			change := heard[i].minus(l.Mean)
			outlier = outlier || l.Count > 0 && max(math.Abs(change[wholeBand]), change[kurtosis]) > math.Log(outlierMultiple)
		}
	}
	p.Snapshots, p.Outliers = p.Snapshots+1, streak(p.Outliers, outlier)
	ordinary := p.Outliers == 0 || p.Outliers > mostOutliers
	for i := range uses {
		c := &p.Channels[i]
		if faults[i] != "" {
			continue
		}
		// Wear that is under way must not be averaged into a level that is learned late.
		due := c.Level.Count < minBaselineSnapshots || p.Onset.learning() && p.Carried == 0
		if due && ordinary && (!alarming || c.Level.Count < knownAfter) {
			c.Level.learn(heard[i])
		}
		switch {
		case c.Indicator != nil:
			uses[i] = Measured
		case warm && ordinary:
			uses[i] = Learned
		}
	}
	return uses
}

// learn lets the channels that learn together finish together. It returns their
// joint mean spectrum, or nil if none learned, and whether they have finished.
func (p *profile) learn(s Snapshot, uses []Use) (mean []float64, settled bool) {
	if !slices.Contains(uses, Learned) {
		return nil, false
	}
	mean, settled = make([]float64, len(s.Channels[0].PSD)), true
	for i, use := range uses {
		if b := &p.Channels[i].Baseline; use == Learned {
			settled = b.add(s.Channels[i].PSD) && settled
			floats.AddScaled(mean, b.Power, b.Mean)
		}
	}
	for i, use := range uses {
		if c := &p.Channels[i]; use == Learned && settled {
			c.Indicator, c.Baseline = newIndicator(c.Baseline, s.resolvesLines()), baseline{}
		}
	}
	return mean, settled
}

// measure returns the departure over the channels, of which one must be Measured.
func (p *profile) measure(s Snapshot, uses []Use, formula Formula, patience time.Duration) (mean departure) {
	rise, measured := 0.0, 0.0
	for i, use := range uses {
		if c := &p.Channels[i]; use == Measured {
			d := c.Indicator.add(s.Channels[i].PSD, formula, s.Span, patience)
			if formula == Held {
				d.held = max(d.held, c.Held)
			}
			rise, c.Held = rise+d.held-c.Held, d.held
			mean.now += d.now
			mean.jitter += d.jitter
			mean.growth, mean.disturbed = max(mean.growth, d.growth), mean.disturbed || d.disturbed
			measured++
		}
	}
	mean.now /= measured
	mean.jitter /= measured
	for i, use := range uses {
		if use != Measured {
			p.Channels[i].Held += rise / measured
		}
	}
	mean.held = p.held()
	return mean
}

func (p *profile) held() (mean float64) {
	for _, c := range p.Channels {
		mean += c.Held / float64(len(p.Channels))
	}
	return mean
}
