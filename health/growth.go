package health

import (
	"fmt"
	"math"
	"slices"
	"time"
)

// suspectShare of the evidence for an alarm stops the baseline from learning.
const suspectShare = 0.25

// growth is the evidence that one channel's floor or its kurtosis has grown, and stayed so.
type growth struct {
	// Sums holds a cumulative sum (CUSUM) for each measure, which makes an alarm at 1.
	Sums [firstLine]float32 `json:"sums"`
	// Quiet counts the snapshots in a row with no measure near its threshold.
	Quiet int `json:"quiet"`
}

// threshold returns the rise at which a measure has grown.
func threshold(i int, variance measures) float64 {
	ratio := parameters.floorRatio
	if i == kurtosis {
		ratio = parameters.kurtosisRatio
	}
	return min(max(math.Log(ratio), parameters.deviations*math.Sqrt(variance[i])), math.Log(parameters.mostRatio))
}

// add returns the measure that has grown most, or 0 until any has for long enough.
func (g *growth) add(d deviation, variance measures, bands int, span, persistence time.Duration) (grown int) {
	if d.loadVaries(variance) {
		persistence = max(persistence, parameters.loadPersistence)
	}
	step := 1 / parameters.growthSnapshots
	if persistence > 0 {
		step = min(step, float64(span)/float64(persistence))
	}
	// Damage adds energy. Running in takes it away, and changes the shape of what is left.
	// More load adds energy too, but to the drive's lines as well.
	lost := parameters.lossWeight * min(min(d.broadband, d.rise[inBand]), 0)
	highest, highestGrown := 0.0, 0.0
	for i := kurtosis; i < firstFloor+bands; i++ {
		rise, fastest := d.rise[i]-d.load, 1/parameters.growthSnapshots
		if i == kurtosis {
			rise, fastest = d.rise[i], fastest/4 // one spike is enough to multiply it
		}
		excess := max(rise+lost, 0) / threshold(i, variance)
		// Strong growth counts by its square, and so needs little time.
		gain := min(max(step*(excess*excess-1), -fastest), fastest)
		g.Sums[i] = min(max(g.Sums[i]+float32(gain), 0), 1)
		if g.Sums[i] > 0.999 && excess > highestGrown {
			grown, highestGrown = i, excess
		}
		highest = max(highest, excess)
	}
	if quiet := highest < parameters.releaseShare; !quiet || !d.least {
		g.Quiet = streak(g.Quiet, quiet)
	}
	return grown
}

func (g *growth) suspect() bool { return slices.Max(g.Sums[:]) >= suspectShare }

// describeGrowth gives the evidence for a measure that has grown.
func describeGrowth(channel, i int, d deviation, variance measures, bandHz float64) string {
	what := fmt.Sprintf("impacts have grown: the kurtosis of channel %d", channel)
	if band := float64(i - firstFloor); i != kurtosis {
		what = fmt.Sprintf("broadband vibration has grown: without tones, the RMS of channel %d from %.0f to %.0f Hz",
			channel, band*bandHz, (band+1)*bandHz)
	}
	return fmt.Sprintf("%s is %.1f times the usual (threshold %.1f), and that has lasted",
		what, math.Exp(d.rise[i]), math.Exp(threshold(i, variance)))
}
