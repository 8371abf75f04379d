package eval

import (
	"math"
	"strings"
	"testing"

	"edged/health"
	"edged/internal/hours"
	"edged/internal/testkit"
)

func TestHoursAreScoredOverTheLifeAndOverTheDamagePhase(t *testing.T) {
	s := halves(60)
	for i := range s.life.Points {
		truth := 100 - s.life.Points[i].Hours
		s.forecasts[i].Hours = (&hours.Estimate{Hours: truth, Low: truth / 2, High: 2 * truth})
		if i >= 66 {
			s.life.Points[i].Stage = health.Degrading
			s.forecasts[i].Hours = &hours.Estimate{Hours: 8 * truth, Low: 4 * truth, High: 16 * truth}
		}
	}
	s.inform(100, s.forecasts)
	s.RULHours = s.judgeHours()
	// A third of the readings are off by 8, and outside their interval.
	h := s.RULHours
	if h.Whole.Readings != 99 || math.Abs(h.Whole.OffBy-2)+math.Abs(h.Whole.Coverage-2.0/3) > 1e-9 {
		t.Errorf("%+v", h.Whole)
	}
	if h.Unaided.Readings != 33 || h.Unaided.Falls != 1 || h.Unaided.Coverage != 0 || h.AgeOnly.Falls != 1 {
		t.Errorf("%+v and %+v", h.Unaided, h.AgeOnly)
	}
	verdict := strings.Join((&Report{Lives: []Score{s}}).conclude(), " ")
	testkit.WantText(t, verdict, "factor of 2.0, which beats age alone", "factor of 8.0, which DOES NOT BEAT age alone")
	s.Seen = "labelled"
	testkit.WantText(t, (&Report{Lives: []Score{s}}).conclude()[0], "No verdict")
}

func TestWhichAlarmsAreTimely(t *testing.T) {
	for from, timely := range map[int]bool{63: false, 65: true, 97: true, 98: false, 101: false} {
		l := halves(50).life
		for i := from - 3; i < len(l.Points); i++ {
			l.Points[i].RMS = 3.1
			if i >= from-1 {
				l.Points[i].Alarm = health.Critical
			}
		}
		if a := JudgeAlarms(l); a.Critical.Timely() != timely || a.Plain.Timely() != timely || a.Degrading != nil {
			t.Errorf("from snapshot %d: %+v and %+v", from, a.Critical, a.Plain)
		}
	}
}
