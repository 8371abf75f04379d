package health

import "math"

const (
	// onsetWindow is the paper's count of HI values that set the threshold.
	onsetWindow = 200
	// The threshold lies between these two rises above the window's last
	// departure. A quiet window has almost no deviation, and one that holds the
	// run-in has so much that three of them are never reached.
	minOnsetRise = 0.05
	maxOnsetRise = 0.10
	// On stationary noise the held departure creeps up to about 1.5 times the
	// jitter between snapshots.
	jitterMultiple = 2
	// onsetPersistence is how many snapshots in a row must show the change.
	onsetPersistence = 10
)

// onset finds the first predicting time (section 4.1). It works on the held
// departure, before that is scaled into the HI.
type onset struct {
	Count     int     `json:"count"`
	Sum       float64 `json:"sum"`
	Squares   float64 `json:"squares"`
	Jitter    float64 `json:"jitter"`
	Threshold float64 `json:"threshold"`
	Streak    int     `json:"streak"`
}

func (o *onset) learning() bool { return o.Count < onsetWindow }

func (o *onset) reached() bool { return o.Streak >= onsetPersistence }

func (o *onset) add(d departure) {
	switch {
	case o.learning():
		o.learn(d)
	case o.reached():
	// The held departure never falls, so persistence asks the present spectrum.
	case d.held > o.Threshold && d.now > max(o.Jitter, minOnsetRise/2):
		o.Streak++
	default:
		o.Streak = 0
	}
}

func (o *onset) learn(d departure) {
	o.Count++
	o.Sum += d.held
	o.Squares += d.held * d.held
	o.Jitter += d.jitter / onsetWindow
	if o.learning() {
		return
	}
	mean := o.Sum / onsetWindow
	threeSigma := mean + 3*math.Sqrt(max(o.Squares/onsetWindow-mean*mean, 0))
	o.Threshold = max(min(threeSigma, d.held+maxOnsetRise), d.held+minOnsetRise, jitterMultiple*o.Jitter)
}
