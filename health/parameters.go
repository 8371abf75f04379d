package health

import "time"

// parameters holds all that decides a condition or a stage. The HI's own constants
// stand with its steps, since a model bundle depends on them.
var parameters = struct {
	// The regime.

	// stoppedRatio is how many times quieter than usual a machine at rest is.
	stoppedRatio float64
	// speedTolerance is the share by which an induction motor slips between no load and full load.
	speedTolerance float64
	// lineProminence is the power against the floor from which a peak is a line. Noise never reaches it.
	lineProminence float64

	// The baseline.

	// bandTopHz is the top of the sensor's band. Above it, a rough surface can hiss
	// at four times the usual level for half a life, and then fall quiet again.
	bandTopHz float64
	// knotReach is how far a knot's speeds lie from it, as a logarithm.
	knotReach float64
	// A knot is used from knownAfter snapshots, and is established after so many more that one knock is lost in them.
	knownAfter, establishedAfter int
	// Its levels are learned for levelSnapshots. Its floors go on for floorTime, to take in a day's loads.
	levelSnapshots int
	floorTime      time.Duration
	// outlierRatio is the change in level or kurtosis that is taken for a knock, until it has lasted.
	outlierRatio float64
	// unexplainedRatio is how much stronger than its neighbours explain a new speed may be, and be learned.
	unexplainedRatio float64

	// Growth.

	// A band's RMS, or the kurtosis, has grown beyond the larger of a ratio and so many standard deviations.
	floorRatio, kurtosisRatio, deviations float64
	// mostRatio bounds that: a baseline that has heard damage begin must not grow deaf to it.
	mostRatio float64
	// lossWeight is how many times a fall of the whole floor counts against the rise of a part.
	lossWeight float64
	// growthSnapshots is the least that growth must last.
	growthSnapshots float64
	// A bearing in its firstShift is on a bench or failing early, and cannot wait. After
	// that a change must outlast the machine's daily round, up to longestPersistence.
	firstShift, longestPersistence time.Duration
	// A bench keeps its load. Where the drive's lines vary by loadRatio, a change must last loadPersistence.
	loadRatio       float64
	loadPersistence time.Duration

	// The limits, as multiples of the usual.

	// These are violent: the RMS over all channels, in one, in one over its whole band,
	// and of one that clips, out of the blue and after a rise.
	violentRatio, channelRatio, wholeBandRatio, clippedRatio, clippingRatio float64
	// tonesRatio is violent at once, even if only tones have risen.
	tonesRatio float64
	// These are severe in a damaged bearing: the RMS, the same where the damage was
	// there from the start, and one channel's RMS and kurtosis together.
	severeRatio, wornSevereRatio, impactsRatio float64
	// limitSnapshots in a row must pass a limit, since one or two may be a knock. A level that only
	// tones have raised needs tonalSnapshots: a fresh spall rings loudest, long before the bearing fails.
	limitSnapshots, tonalSnapshots int
	// A cause has gone once it has stayed under releaseShare of its limit.
	releaseShare float64

	// A loose sensor has this much of the usual RMS in its upper bands, and of their usual share.
	looseRatio, looseTilt float64

	// lastingSnapshots in a row make a loose sensor, a new tone, or the end of an alarm's cause.
	lastingSnapshots int
	// stuckAfter is how long learning may stand still without a warning.
	stuckAfter time.Duration
}{
	stoppedRatio: 5, speedTolerance: 0.03, lineProminence: 10,
	bandTopHz: 6000, knotReach: 0.15, knownAfter: 5, establishedAfter: 20,
	levelSnapshots: 240, floorTime: 24 * time.Hour, outlierRatio: 2, unexplainedRatio: 1.5,
	floorRatio: 1.5, kurtosisRatio: 1.6, deviations: 3, mostRatio: 2.25, lossWeight: 2, growthSnapshots: 5,
	firstShift: 8 * time.Hour, longestPersistence: 24 * time.Hour,
	loadRatio: 1.1, loadPersistence: 4 * time.Hour,
	violentRatio: 3, channelRatio: 3.5, wholeBandRatio: 5, tonesRatio: 8, clippedRatio: 2, clippingRatio: 1.5,
	severeRatio: 2.25, wornSevereRatio: 1.5, impactsRatio: 2, limitSnapshots: 3, tonalSnapshots: 16, releaseShare: 0.8,
	looseRatio: 0.3, looseTilt: 0.4,
	lastingSnapshots: 10, stuckAfter: 6 * time.Hour,
}

// persistence returns how long a mild change must last to count.
func persistence(watched, warmUp time.Duration) time.Duration {
	return min(max((watched-parameters.firstShift)/2, 4*warmUp), parameters.longestPersistence)
}

// streak counts how many times in a row something has held.
func streak(count int, holds bool) int {
	if holds {
		return count + 1
	}
	return 0
}
