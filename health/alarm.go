package health

import "math"

const (
	// Three snapshots in a row at three times the learned level are violent;
	// one or two may be a knock.
	violentMultiple    = 3
	violentPersistence = 3
)

// level is one channel's usual RMS.
type level struct {
	Count int `json:"count"`
	// MeanLog is the mean of ln(RMS) while learning: a knock barely moves it.
	MeanLog float64 `json:"mean_log"`
}

func (l *level) known() bool { return l.Count >= minBaselineSnapshots }

func (l *level) usualRMS() float64 {
	if l.Count == 0 {
		return 0
	}
	return math.Exp(l.MeanLog)
}

func (l *level) learn(rms float64) {
	l.Count++
	l.MeanLog += (math.Log(rms) - l.MeanLog) / float64(l.Count)
}

// watchLoudness follows the absolute level, which unit-sum spectra hide. It
// returns the present and the usual RMS of the channels that it could compare.
func (t *Tracker) watchLoudness(s Snapshot, faults []string) (rms, usual float64) {
	var now, learned meanSquare
	for i, c := range s.Channels {
		// Clipping out of the blue is a fault. After a rise it is the same failure, only louder.
		if l := &t.Channels[i].Level; l.known() && (faults[i] == "" || c.overloaded() && t.LoudStreak > 0) {
			now.add(c.RMS)
			learned.add(l.usualRMS())
		}
	}
	if now.root() > violentMultiple*learned.root() {
		t.LoudStreak++
	} else {
		t.LoudStreak = 0
	}
	return now.root(), learned.root()
}

// meanSquare joins the RMS levels of channels.
type meanSquare struct{ sum, count float64 }

func (m *meanSquare) add(rms float64) { m.sum, m.count = m.sum+rms*rms, m.count+1 }

func (m *meanSquare) root() float64 { return math.Sqrt(m.sum / max(m.count, 1)) }
