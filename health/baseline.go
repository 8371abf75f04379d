package health

import (
	"cmp"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"
)

const (
	// mostKnots cover a hundredfold range of speeds.
	mostKnots = 32
	// riseSnapshots is the time constant of the rise that a new knot carries over.
	riseSnapshots = 16
)

// Baseline is one channel's usual measures, as a function of the speed: straight lines
// between knots, on logarithmic scales. It changes only while it learns.
type Baseline struct {
	// Knots are in the order of their speeds.
	Knots []knot `json:"knots"`
	// Variance is that of Residuals snapshots about their knots.
	Variance  measures `json:"variance"`
	Residuals int      `json:"residuals"`
	// Outliers counts those in a row.
	Outliers int `json:"outliers"`
	// Former is the usual from before a remount, or nil.
	Former *knot `json:"former"`
}

// knot is the mean of the snapshots at about one speed.
type knot struct {
	LogSpeed float64       `json:"log_speed"`
	Count    int           `json:"count"`
	Time     time.Duration `json:"time_ns"`
	Mean     measures      `json:"mean"`
}

func (k knot) known() bool       { return k.Count >= parameters.knownAfter }
func (k knot) established() bool { return k.Count >= parameters.establishedAfter }

func (k knot) reaches(logSpeed float64) bool {
	return math.Abs(logSpeed-k.LogSpeed) <= parameters.knotReach
}

// ceiling returns the most that a healthy bearing has at another speed. A slower one
// explains no rise, and forces grow at most with the square of a faster one.
func (k knot) ceiling(logSpeed float64) measures {
	return k.Mean.louder(2 * max(logSpeed-k.LogSpeed-parameters.speedTolerance, 0))
}

// usual is what a baseline expects at one speed.
type usual struct {
	measures
	// known is false before anything is. Beyond the learned range, the measures are a ceiling.
	known, inRange bool
}

func (b *Baseline) at(logSpeed float64) usual {
	var below, above *knot
	for i := range b.Knots {
		if k := &b.Knots[i]; k.known() && k.LogSpeed <= logSpeed {
			below = k
		} else if k.known() && above == nil {
			above = k
		}
	}
	if below != nil && above != nil {
		share := (logSpeed - below.LogSpeed) / (above.LogSpeed - below.LogSpeed)
		return usual{below.Mean.toward(above.Mean, share), true, true}
	}
	if end := cmp.Or(below, above); end != nil {
		return usual{end.ceiling(logSpeed), true, end.reaches(logSpeed)}
	}
	return usual{}
}

// slowest returns the usual at the lowest speed learned.
func (b *Baseline) slowest() usual { return b.at(math.Inf(-1)) }

// nearest returns the knot that is closest to a speed, or nil.
func (b *Baseline) nearest(logSpeed float64, fits func(knot) bool) (nearest *knot) {
	for i := range b.Knots {
		k := &b.Knots[i]
		if fits(*k) && (nearest == nil || math.Abs(k.LogSpeed-logSpeed) < math.Abs(nearest.LogSpeed-logSpeed)) {
			nearest = k
		}
	}
	return nearest
}

// knotOf returns the one that learns from a speed, or nil.
func (b *Baseline) knotOf(logSpeed float64) *knot {
	return b.nearest(logSpeed, func(k knot) bool { return k.reaches(logSpeed) })
}

func (b *Baseline) establishedAt(logSpeed float64) bool {
	k := b.knotOf(logSpeed)
	return k != nil && k.established()
}

// observation is one snapshot for a baseline to learn from.
type observation struct {
	analysed
	logSpeed float64
	span     time.Duration
	// carried is the rise that damage has brought, which is no part of the usual.
	carried measures
	// healthy is false while there is a sign of damage. Only new knots learn then.
	healthy bool
	// inService is false without a warm-up, as on a bench, where there are no days to take in.
	inService bool
}

// undamaged returns what the bearing would have shown without its damage.
func (b *Baseline) undamaged(o observation) measures {
	for i, rise := range o.carried {
		// If the rise went with the old mounting, it was no damage.
		if b.Former != nil {
			rise = min(rise, o.measures[i]-b.Former.Mean.louder(o.logSpeed - b.Former.LogSpeed)[i])
		}
		o.measures[i] -= max(rise, 0)
	}
	return o.measures
}

// unexplained returns how many times stronger or more impulsive a snapshot is than
// the established speeds and the damage so far explain.
func (b *Baseline) unexplained(o observation) float64 {
	k := b.nearest(o.logSpeed, knot.established)
	if k == nil {
		return 1
	}
	excess := b.undamaged(o).minus(k.ceiling(o.logSpeed))
	clear(excess.floors()[:o.crowded])
	return math.Exp(slices.Max(excess[:firstLine]))
}

// learn reports whether the snapshot was an ordinary one, and no knock.
func (b *Baseline) learn(o observation) (ordinary bool) {
	k := b.knotOf(o.logSpeed)
	if k != nil && k.established() {
		o.carried = measures{}
		if !o.healthy || k.Count >= parameters.levelSnapshots && (k.Time >= parameters.floorTime || !o.inService) {
			return true
		}
	} else if b.unexplained(o) > parameters.unexplainedRatio || k == nil && len(b.Knots) == mostKnots {
		return true
	}
	measured := b.undamaged(o)
	if k == nil {
		b.Knots = append(b.Knots, knot{LogSpeed: o.logSpeed, Mean: measured})
		k = &b.Knots[len(b.Knots)-1]
	}
	change := measured.minus(k.Mean.louder(o.logSpeed - k.LogSpeed))
	outlier := max(math.Abs(change[wholeBand]), change[kurtosis]) > math.Log(parameters.outlierRatio)
	b.Outliers = streak(b.Outliers, outlier)
	if outlier && b.Outliers <= parameters.limitSnapshots {
		return false
	}
	// Later on, slow wear would pass for scatter.
	if k.Count > 0 && (k.Count < parameters.levelSnapshots || k.Time < parameters.firstShift) {
		if o.hasLines {
			// What the load explains is allowed for apart.
			floats.AddConst(-floats.Sum(change[firstLine:])/loadLines, change.floors())
		}
		b.addResidual(change)
	}
	k.add(o, measured)
	slices.SortFunc(b.Knots, func(a, b knot) int { return cmp.Compare(a.LogSpeed, b.LogSpeed) })
	return true
}

func (k *knot) add(o observation, measured measures) {
	k.Count++
	k.Time += o.span
	if k.Count > parameters.levelSnapshots {
		// The limits go by the levels, which slow wear must not raise.
		measured = measured.louder(k.LogSpeed - o.logSpeed)
		copy(measured[:firstFloor], k.Mean[:])
	} else {
		k.LogSpeed += (o.logSpeed - k.LogSpeed) / float64(k.Count)
	}
	k.Mean = k.Mean.toward(measured, 1/float64(k.Count))
}

func (b *Baseline) addResidual(change measures) {
	b.Residuals++
	for i, x := range change {
		b.Variance[i] += (x*x - b.Variance[i]) / float64(b.Residuals)
	}
}

// remounted returns the empty baseline that follows this one.
func (b *Baseline) remounted(logSpeed float64) Baseline {
	if u := b.at(logSpeed); u.known {
		return Baseline{Former: &knot{LogSpeed: logSpeed, Mean: u.measures}}
	}
	return Baseline{Former: b.Former}
}
