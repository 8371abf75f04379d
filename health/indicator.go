package health

import (
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"

	"edged/dsp"
)

const (
	// A median of five keeps a shock of one or two snapshots out of the
	// correction PSD, where it would stay for good.
	medianSnapshots = 5
	// averagingSnapshots is the time constant that follows the median. Longer
	// scores a better trendability, but reports damage later.
	averagingSnapshots = 32
	// In service it lasts this share of the persistence time, so that a cold start or fresh grease leaves little mark.
	averagedShare = 0.2
	// A segment that jumps to this many times its power is a knock or a burst, for up to so many snapshots.
	burstPower, burstSnapshots = 25, 16
	// leastShare is where a segment holds only rounding error, and stops counting.
	leastShare = 1e-14
)

// Formula is a way to work out the HI. A gateway uses RunningMax; the others are for
// comparison with the paper.
type Formula int

// The formulas.
const (
	// RunningMax keeps each segment's largest sum of both distances.
	RunningMax Formula = iota
	// Unbounded is that sum as the paper has it, which can fall.
	Unbounded
	// Uncorrected leaves out the anti-self-healing term.
	Uncorrected
)

// indicator follows one channel's distance from its reference (Algorithm 3).
// Every slice has one value a segment. Spectra are kept as shares of energy.
type indicator struct {
	Reference reference `json:"reference"`
	// Recent holds the last spectra, oldest first.
	Recent   [medianSnapshots][]float64 `json:"recent"`
	Smoothed []float64                  `json:"smoothed"`
	// Correction is the correction PSD: each segment as it was when furthest
	// from the reference. Damage peaks in different bands at different times.
	Correction []float64 `json:"correction"`
	// Highest is the largest sum of both distances so far. The plain sum drops
	// whenever a new record moves the correction PSD.
	Highest []float64 `json:"highest"`
	// Power is that of the newest in Recent. Skipped counts the snapshots that were left out since.
	Power   float64 `json:"power"`
	Skipped int     `json:"skipped"`
	// Referred is true if it came from another speed, without its lines.
	Referred bool `json:"referred"`
}

// distances holds one snapshot's, each a mean over segments.
type distances struct {
	runningMax float64 // to the reference plus to the correction PSD; never falls
	now        float64 // of the median spectrum to the reference; falls when it heals
	jitter     float64 // from the snapshot before
	// growth is the largest rise of a segment's power, both in itself and against
	// the typical segment. Neither more load nor a quieter band moves it.
	growth float64
}

func newIndicator(a average, maskLines bool) *indicator {
	r := newReference(a, maskLines)
	in := &indicator{
		Reference:  r,
		Smoothed:   slices.Clone(r.Shares),
		Correction: slices.Clone(r.Shares),
		Highest:    make([]float64, len(r.Shares)),
		Power:      r.Power,
	}
	for i := range in.Recent {
		in.Recent[i] = slices.Clone(r.Shares)
	}
	return in
}

// averagingWeight returns a snapshot's in the smoothed spectrum.
func averagingWeight(span, persistence time.Duration) float64 {
	return 1 / max(averagingSnapshots, averagedShare*float64(persistence)/float64(max(span, 1)))
}

// shares returns the unit-sum segments that a change stands for.
func (in *indicator) shares(c Change) []float64 {
	shares := floats.MulTo(make([]float64, len(c.Segments)), c.Segments, in.Reference.Shares)
	normalise(shares)
	return shares
}

// skips reports whether a snapshot is a jump that has not yet lasted.
func (in *indicator) skips(c Change, referred bool) bool {
	jumped, alike := false, referred == in.Referred
	in.Referred = referred
	for i, share := range in.shares(c) {
		jumped = jumped || share*c.Power > burstPower*(in.Recent[medianSnapshots-1][i]+leastShare)*in.Power
	}
	in.Skipped = streak(in.Skipped, jumped && alike && in.Skipped < burstSnapshots)
	return in.Skipped > 0
}

func (in *indicator) add(c Change, formula Formula, averagingWeight float64) (d distances) {
	newest := in.shares(c)
	copy(in.Recent[:], in.Recent[1:])
	in.Recent[medianSnapshots-1], in.Power = newest, c.Power

	medians := in.median()
	weight := 1 / float64(len(newest))
	for i, median := range medians {
		healthy := in.Reference.Shares[i]
		in.Smoothed[i] += averagingWeight * (median - in.Smoothed[i])
		current := in.Smoothed[i]
		away := distance(current, healthy)
		if away > distance(in.Correction[i], healthy) {
			in.Correction[i] = current
		}
		both := away + distance(current, in.Correction[i])
		in.Highest[i] = max(in.Highest[i], both)

		d.runningMax += weight * [...]float64{RunningMax: in.Highest[i], Unbounded: both, Uncorrected: away}[formula]
		d.now += weight * distance(median, healthy)
		d.jitter += weight * distance(newest[i], in.Recent[medianSnapshots-2][i])
	}
	d.growth = in.growth(medians)
	return d
}

// growth overwrites the shares.
func (in *indicator) growth(shares []float64) float64 {
	for i, share := range shares {
		shares[i] = (share + leastShare) / (in.Reference.Shares[i] + leastShare)
	}
	slices.Sort(shares)
	return shares[len(shares)-1] * min(in.Power/in.Reference.Power, 1/shares[len(shares)/2])
}

func (in *indicator) median() []float64 {
	recent, dst := &in.Recent, make([]float64, len(in.Smoothed))
	for i := range dst {
		dst[i] = dsp.MedianOfFive(&[medianSnapshots]float64{recent[0][i], recent[1][i], recent[2][i], recent[3][i],
			recent[4][i]})
	}
	normalise(dst)
	return dst
}

// distance is the absolute difference of two shares, scaled into 0..1. Weak
// segments, where damage first shows, count as much as the drive's lines.
func distance(a, b float64) float64 { return math.Abs(a-b) / (a + b + leastShare) }
