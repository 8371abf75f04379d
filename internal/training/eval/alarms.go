package eval

import (
	"fmt"
	"slices"

	"edged/health"
	"edged/internal/training/life"
	"edged/internal/training/metrics"
)

// An alarm is timely if it first comes in the last 35% of a life, with three snapshots left.
const (
	timelyFrom      = 0.65
	timelySnapshots = 3
)

// Alarms holds when each first came, or nil if it never did.
type Alarms struct {
	Degrading *Alarm `json:"degrading"`
	Critical  *Alarm `json:"critical"`
	// Plain is three snapshots in a row over three times the median RMS of the first half so far.
	Plain *Alarm `json:"plain_rms_rule"`
}

// Alarm places one in a life.
type Alarm struct {
	Share         float64 `json:"share"`
	HoursLeft     float64 `json:"hours_left"`
	SnapshotsLeft int     `json:"snapshots_left"`
}

// Timely reports whether there was an alarm, and neither early nor late.
func (a *Alarm) Timely() bool {
	return a != nil && a.Share >= timelyFrom && a.SnapshotsLeft >= timelySnapshots
}

// JudgeAlarms needs no model.
func JudgeAlarms(l *life.Life) Alarms {
	at := func(index int) *Alarm {
		if index < 0 {
			return nil
		}
		return &Alarm{l.Points[index].Hours / l.Hours, l.Hours - l.Points[index].Hours, len(l.Points) - 1 - index}
	}
	first := func(stage health.Stage) int {
		return slices.IndexFunc(l.Points, func(p life.Point) bool { return p.Alarm == stage })
	}
	return Alarms{at(first(health.Degrading)), at(first(health.Critical)), at(plainAlarm(l.Points))}
}

func plainAlarm(points []life.Point) int {
	// The median is renewed as the half grows by this share, or a long life would take its square.
	const multiple, persistence, renewal = 3, 3, 256
	var levels []float64
	median, renewedAt, streak := 0.0, 0, 0
	for i, p := range points {
		levels = append(levels, p.RMS)
		if half := i/2 + 1; half > renewedAt+renewedAt/renewal {
			median, renewedAt = metrics.Median(levels[:half]), half
		}
		streak++
		if p.RMS <= multiple*median {
			streak = 0
		}
		if streak == persistence {
			return i
		}
	}
	return -1
}

func (a *Alarm) cells() []string {
	if a == nil {
		return []string{"never", "-", "-"}
	}
	return []string{fmt.Sprintf("%.1f%%", 100*a.Share), fmt.Sprintf("%.3g", a.HoursLeft), fmt.Sprint(a.SnapshotsLeft)}
}

func alarmTable(title string, scores []Score) Table {
	t := Table{Title: title, Header: []string{"life", "degrading at", "hours left", "critical at", "hours left",
		"snapshots", "plain RMS rule at", "hours left", "snapshots"}}
	var critical, plain []*Alarm
	for _, s := range scores {
		a, name := s.Alarms, s.Name
		if s.Failed {
			critical = append(critical, a.Critical)
			plain = append(plain, a.Plain)
		} else {
			name += " [DID NOT FAIL]"
		}
		t.Rows = append(t.Rows,
			slices.Concat([]string{name}, a.Degrading.cells()[:2], a.Critical.cells(), a.Plain.cells()))
	}
	if critical != nil {
		t.Note = fmt.Sprintf("critical %s. The plain rule %s.", summarise(critical), summarise(plain))
	}
	return t
}

// summarise counts a missed alarm as no warning at all.
func summarise(alarms []*Alarm) string {
	timely := 0
	hoursLeft := make([]float64, len(alarms))
	snapshots := make([]float64, len(alarms))
	for i, a := range alarms {
		if a.Timely() {
			timely++
		}
		if a != nil {
			hoursLeft[i], snapshots[i] = a.HoursLeft, float64(a.SnapshotsLeft)
		}
	}
	return fmt.Sprintf("is timely on %d of %d, with a median warning of %.3g h and of %g snapshots",
		timely, len(alarms), metrics.Median(hoursLeft), metrics.Median(snapshots))
}
