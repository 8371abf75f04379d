package health

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

const (
	// bandTopHz is the top of the sensor's band. Above it, a rough surface can hiss
	// at four times the usual level for half a life, and then fall quiet again.
	bandTopHz = 6000
	// knownAfter snapshots give a level that alarms can go by.
	knownAfter = 5
	// riseSnapshots is the time constant of the rise that a new baseline carries over.
	riseSnapshots = 16
	// unexplainedMultiple is how much louder than expected a new speed may be.
	unexplainedMultiple = 1.5
)

// The measures of a loudness.
const (
	inBand = iota
	wholeBand
	kurtosis
)

// loudness holds the logarithms of what a unit-sum spectrum hides.
type loudness [3]float64

func (t *Tracker) loudnessOf(c Channel, binHz float64) loudness {
	share := 1.0
	if top := int(t.BandTopHz / binHz); binHz > 0 && top < len(c.PSD) {
		share = floats.Sum(c.PSD[:top]) / floats.Sum(c.PSD)
	}
	// No signal's kurtosis is under 1, and no band is quite empty.
	const leastShare = 1e-12
	if !(share > leastShare) {
		share = leastShare
	}
	return loudness{math.Log(c.steady() * math.Sqrt(share)), math.Log(c.steady()), math.Log(max(c.Kurtosis, 1))}
}

func (l loudness) minus(other loudness) loudness {
	floats.Sub(l[:], other[:])
	return l
}

// approach moves l a share of the way to another.
func (l *loudness) approach(other loudness, share float64) {
	step := other.minus(*l)
	floats.AddScaled(l[:], share, step[:])
}

// level is one channel's usual loudness at one speed.
type level struct {
	Count int      `json:"count"`
	Mean  loudness `json:"mean"`
	// Carried is the rise that wear had already brought when this was learned.
	Carried loudness `json:"carried"`
	// Ceiling is the most that a sound bearing can have at this speed, going by
	// another. It keeps damage that came in between from being learned.
	Ceiling *loudness `json:"ceiling"`
}

func (l *level) learn(now loudness) {
	l.Count++
	l.Mean.approach(now, 1/float64(l.Count))
}

// usual returns the sound bearing's loudness, or nil while that is unknown.
func (l *level) usual() *loudness {
	if l.Count < knownAfter {
		return l.Ceiling
	}
	usual := l.Mean.minus(l.Carried)
	for i := 0; l.Ceiling != nil && i < len(usual); i++ {
		usual[i] = min(usual[i], l.Ceiling[i])
	}
	return &usual
}

// usualRMS returns a channel's level at the nearest speed learned. It is 0 while a
// knock could still make up most of that.
func (t *Tracker) usualRMS(channel int) float64 {
	if l := &t.nearestLearned(t.present().Ratio).Profile.Channels[channel].Level; l.Count >= knownAfter {
		return math.Exp(l.Mean[wholeBand])
	}
	return 0
}

// expectedLevels returns each channel's usual loudness at a speed, or nil where
// that is unknown. Forces grow at most with the square of the speed.
func (t *Tracker) expectedLevels(ratio float64) []*loudness {
	nearest := t.nearestLearned(ratio)
	faster := 2 * math.Log(max(ratio/nearest.Ratio, 1))
	levels := make([]*loudness, len(t.Rises))
	for i := range levels {
		if usual := nearest.Profile.Channels[i].Level.usual(); usual != nil {
			levels[i] = new(usual.minus(loudness{inBand: -faster, wholeBand: -faster}))
		}
	}
	return levels
}

// unexplainedRise returns by what factor a snapshot is louder or more impulsive
// than its speed and the wear so far explain.
func (t *Tracker) unexplainedRise(s Snapshot, faults []string) float64 {
	most := 0.0
	for i, expected := range t.expectedLevels(t.present().Ratio) {
		if expected != nil && faults[i] == "" {
			excess := t.loudnessOf(s.Channels[i], s.BinHz).minus(*expected).minus(t.carried(i))
			most = max(most, excess[inBand], excess[kurtosis])
		}
	}
	return math.Exp(most)
}

// carried returns the rise that wear has brought to a channel.
func (t *Tracker) carried(channel int) (rise loudness) {
	for i := 0; t.OnsetReached() && i < len(rise); i++ {
		rise[i] = max(t.Rises[channel][i], 0)
	}
	return rise
}
