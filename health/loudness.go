package health

import "math"

const (
	// Three snapshots in a row at three times the learned level are violent;
	// one or two may be a knock.
	violentMultiple    = 3
	violentPersistence = 3
)

// loudness watches the absolute level, which unit-sum spectra hide.
type loudness struct {
	Count int `json:"count"`
	// MeanLog is the mean of ln(RMS) while learning: a knock barely moves it.
	MeanLog float64 `json:"mean_log"`
	Streak  int     `json:"streak"`
}

func (l *loudness) usualRMS() float64 { return math.Exp(l.MeanLog) }

// watch reports whether the vibration has now been violent for long enough.
func (l *loudness) watch(rms float64) bool {
	if l.Count >= minBaselineSnapshots && rms > violentMultiple*l.usualRMS() {
		l.Streak++
	} else {
		l.Streak = 0
	}
	return l.Streak >= violentPersistence
}

func (l *loudness) learn(rms float64) {
	if l.Streak == 0 {
		l.Count++
		l.MeanLog += (math.Log(rms) - l.MeanLog) / float64(l.Count)
	}
}
