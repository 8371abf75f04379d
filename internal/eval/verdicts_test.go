package eval

import (
	"math"
	"testing"

	"edged/health"
	"edged/internal/hours"
	"edged/internal/life"
)

func TestHoursAreScoredOverTheLastThirtyPercent(t *testing.T) {
	s := halves(60)
	for i := 79; i < 100; i++ {
		s.forecasts[i].Hours = &hours.Interval{Low: 2, High: 16}
	}
	// From 20 h left to 1 h: four lie above the interval, and one below.
	misses := math.Log(20.0*19*18*17/(16*16*16*16)) + math.Log(2)
	h := s.judgeHours([]life.Info{{Hours: 10, OnsetHours: new(7.0)}})
	if h.Readings != 30 || h.Given != 20 || h.Coverage != 0.75 || h.Ratio != 8 || math.Abs(h.Score-math.Log(8)-10*misses/20) > 1e-9 {
		t.Errorf("%+v", h)
	}
	if got := ageMultiples([]life.Info{{Hours: 10, OnsetHours: new(7.0)}}); math.Abs(got.Low-0.03/0.97) > 1e-3 || math.Abs(got.High-0.27/0.73) > 2e-3 {
		t.Errorf("multiples of the age %+v", got)
	}
}

func TestWhichAlarmsAreTimely(t *testing.T) {
	for from, timely := range map[int]bool{63: false, 65: true, 97: true, 98: false, 101: false} {
		l := halves(50).life
		for i := from - 3; i < len(l.Points); i++ {
			if l.Points[i].RMS = 3.1; i >= from-1 {
				l.Points[i].Stage = health.Critical
			}
		}
		if a := JudgeAlarms(l); a.Critical.Timely() != timely || a.Plain.Timely() != timely || a.Degrading != nil {
			t.Errorf("from snapshot %d: %+v and %+v", from, a.Critical, a.Plain)
		}
	}
}
