package simrig

import (
	"math"
	"math/rand/v2"
	"sort"
)

// Duty is a way of working in slews, with rests between them.
type Duty string

// The duties.
const (
	// Slews last 5 to 60 s, at the usual speed.
	Slews Duty = "slews"
	// Crane gives each such slew its own speed, and swings that within some.
	Crane Duty = "crane"
	// Inching moves for 5 to 10 s at a time.
	Inching Duty = "inching"
	// Seldom moves for 5 to 20 s, and rests for minutes.
	Seldom Duty = "seldom"
)

// Duties lists them all.
var Duties = []Duty{Slews, Crane, Inching, Seldom}

// span is a range to draw from.
type span struct{ least, most float64 }

func (s span) draw(rng *rand.Rand) float64 { return s.least + (s.most-s.least)*rng.Float64() }

// drawLog makes each octave as likely as another.
func (s span) drawLog(rng *rand.Rand) float64 {
	return s.least * math.Pow(s.most/s.least, rng.Float64())
}

// habit is what a duty's slews are drawn from.
type habit struct {
	seconds, restSeconds span
	// speed is 1 at UsualRPM.
	speed span
	// swinging is the share of the slews in which the speed swings.
	swinging float64
}

// Every rest outlasts a brake's shock, so that no second holds parts of two slews.
var habits = map[Duty]habit{
	Slews:   {seconds: span{5, 60}, restSeconds: span{5, 60}, speed: span{1, 1}},
	Crane:   {seconds: span{5, 60}, restSeconds: span{5, 60}, speed: span{0.25, 2.5}, swinging: 0.4},
	Inching: {seconds: span{5, 10}, restSeconds: span{4, 20}, speed: span{1, 1}},
	Seldom:  {seconds: span{5, 20}, restSeconds: span{120, 600}, speed: span{1, 1}},
}

var (
	rampLengths = span{1, 3}
	swingDepths = span{0.1, 0.3}
	// swingLengths are the seconds in half a cycle.
	swingLengths = span{4, 10}
	// Peaks in g, at the usual speed.
	backlashPeaks, brakePeaks = span{0.2, 0.6}, span{0.4, 1.2}
)

const (
	// A schedule repeats, so that any moment is found without going through all before it.
	// This many slews last a day or more; the noise and the impacts never repeat.
	scheduledSlews = 5000
	reversingShare = 0.7
	// mostRampShare of a slew goes to each ramp, which leaves a steady part in the shortest.
	mostRampShare = 0.4
	// On partial arcs, passingShare of the slews pass the defect, for loadedShare of their angle.
	passingShare, loadedShare = 0.25, 0.5
)

// schedule is a duty's slews in order. Each begins with the rest before it.
type schedule struct {
	slews []slew
	// whole is the progress after the last.
	whole progress
}

func newSchedule(seed uint64, h habit, partialArcs bool) *schedule {
	rng := rand.New(rand.NewPCG(seed, math.MaxUint64))
	s := &schedule{slews: make([]slew, scheduledSlews)}
	direction := 1.0
	for i := range s.slews {
		if rng.Float64() < reversingShare {
			direction = -direction
		}
		next := h.drawSlew(rng)
		next.direction, next.before = direction, s.whole
		next.start = s.whole.clock + h.restSeconds.draw(rng)
		// Both are drawn in any case, so that partial arcs leave the motion as it is.
		passes, from := rng.Float64() < passingShare, (1-loadedShare)*rng.Float64()
		switch {
		case !partialArcs:
			next.loaded = span{0, 1}
		case passes:
			next.loaded = span{from, from + loadedShare}
		}
		s.slews[i], s.whole = next, next.progressAt(next.end())
	}
	return s
}

func (h habit) drawSlew(rng *rand.Rand) slew {
	s := slew{seconds: h.seconds.draw(rng), speed: h.speed.drawLog(rng)}
	s.rampUp = min(rampLengths.draw(rng), mostRampShare*s.seconds)
	s.rampDown = min(rampLengths.draw(rng), mostRampShare*s.seconds)
	s.backlashG, s.brakeG = backlashPeaks.draw(rng), brakePeaks.draw(rng)
	// Whole half cycles bring the speed back to where the ramp down begins.
	halfCycles := math.Ceil(s.plateau() / swingLengths.draw(rng))
	s.swingRate = math.Pi * halfCycles / s.plateau()
	if rng.Float64() < h.swinging {
		s.swing = math.Copysign(swingDepths.draw(rng), rng.Float64()-0.5)
	}
	return s
}

// at returns the slew that is under way or ringing at a time, or else the next.
func (s *schedule) at(seconds float64) slew {
	sinceShock := max(seconds-shockSeconds, 0)
	rounds := math.Floor(sinceShock / s.whole.clock)
	within := sinceShock - rounds*s.whole.clock
	found := s.slews[sort.Search(len(s.slews)-1, func(i int) bool { return s.slews[i].end() > within })]
	found.start += rounds * s.whole.clock
	found.before.turning += rounds * s.whole.turning
	found.before.revolutions += rounds * s.whole.revolutions
	found.before.angle += rounds * s.whole.angle
	return found
}
