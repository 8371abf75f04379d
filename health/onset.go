package health

import (
	"math"
	"time"
)

const (
	// onsetWindow is the paper's count of HI values that set the threshold.
	onsetWindow = 200
	// The threshold lies between these two rises above the window's last
	// distance. A quiet window has almost no deviation, and one that holds the
	// run-in has so much that three of them are never reached.
	minOnsetRise = 0.05
	maxOnsetRise = 0.10
	// On stationary noise the running maximum creeps up to about 1.5 times the
	// jitter between snapshots.
	jitterMultiple = 2
	// onsetPersistence is how many snapshots in a row must show the change.
	onsetPersistence = 10
	// Wear adds energy somewhere: it has begun to when a segment's power has
	// doubled, and is gone only when none is over 1.5 times its baseline.
	wearGrowth, goneGrowth = 2, 1.5
)

// onset finds the first predicting time (section 4.1). It works on the highest
// distance, before that is scaled into the HI.
type onset struct {
	Count     int     `json:"count"`
	Sum       float64 `json:"sum"`
	Squares   float64 `json:"squares"`
	Jitter    float64 `json:"jitter"`
	Threshold float64 `json:"threshold"`
	Streak    int     `json:"streak"`
	// Grown is the seconds for which a segment has had added energy. They count by
	// the square of its growth, so a strong change needs little time.
	Grown float64 `json:"grown"`
}

func (o *onset) learning() bool { return o.Count < onsetWindow }

// add reports whether the onset has come. In service, added energy must also outlast the persistence time.
func (o *onset) add(d distances, span, persistence time.Duration) bool {
	switch {
	case o.learning():
		o.learn(d)
		return false
	case d.growth > wearGrowth:
		o.Grown += span.Seconds() * d.growth * d.growth / (wearGrowth * wearGrowth)
	case d.growth < goneGrowth && persistence > 0:
		// What the machine does without adding energy is its normal range.
		o.Threshold, o.Grown = max(o.Threshold, d.runningMax+minOnsetRise/2), 0
	}
	// The running maximum never falls, so persistence asks the present spectrum.
	moved := d.runningMax > o.Threshold && d.now > max(o.Jitter, minOnsetRise/2)
	o.Streak = streak(o.Streak, moved)
	return o.Streak >= onsetPersistence && o.Grown >= persistence.Seconds()
}

func (o *onset) learn(d distances) {
	o.Count++
	o.Sum += d.runningMax
	o.Squares += d.runningMax * d.runningMax
	o.Jitter += d.jitter / onsetWindow
	if o.learning() {
		return
	}
	mean := o.Sum / onsetWindow
	threeSigma := mean + 3*math.Sqrt(max(o.Squares/onsetWindow-mean*mean, 0))
	o.Threshold = max(min(threeSigma, d.runningMax+maxOnsetRise), d.runningMax+minOnsetRise, jitterMultiple*o.Jitter)
}

// rearm makes the next onset need a new rise.
func (o *onset) rearm(runningMax float64) {
	o.Threshold, o.Streak, o.Grown = max(o.Threshold, runningMax+minOnsetRise), 0, 0
}
