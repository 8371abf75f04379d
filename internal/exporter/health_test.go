package exporter

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"edged/internal/control"
	"edged/internal/monitor"
	"edged/internal/plant"
	"edged/internal/testkit"
)

const snapshot = 50 * time.Second

func healthy() control.Status {
	return control.Status{
		Gateway: "rig", Version: "1", Model: "m", Readings: 7, SilenceS: new(1.0), BudgetOverruns: 2,
		Broker: "tcp://broker:1883", Connected: true,
		Bearings: []control.Bearing{{Name: "süd",
			Latest: &monitor.Reading{Header: monitor.Header{Bearing: "süd", Time: "2001-09-09T01:46:40.500Z"}}}},
	}
}

func fixed(status control.Status) func() (control.Status, error) {
	return func() (control.Status, error) { return status, nil }
}

func wantAnswer(t *testing.T, handler http.Handler, code int, parts ...string) string {
	t.Helper()
	w := httptest.NewRecorder()
	handler.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/", nil))
	if w.Code != code {
		t.Errorf("status %d, want %d: %s", w.Code, code, w.Body)
	}
	testkit.WantText(t, w.Body.String(), parts...)
	return w.Body.String()
}

func TestHealthIsAboutTheWatchAndNotTheBearing(t *testing.T) {
	type status = control.Status
	for want, c := range map[string]struct {
		code   int
		change func(*status)
	}{
		`{"watching":true,"reasons":[],"warnings":[]}`: {200, func(s *status) { s.Bearings[0].Latest.StageCode = 3 }},
		`"warnings":[]`: {200, func(s *status) {
			s.Broker, s.Connected, s.Bearings[0].Latest.ConditionCode = "", false, 1
		}},
		"9 messages wait":  {200, func(s *status) { s.Connected, s.Backlog = false, 9 }},
		"written: full":    {200, func(s *status) { s.StoreTrouble = new("full") }},
		"verdict: no line": {200, func(s *status) { s.Relays, s.RelayTrouble = 1, new("no line") }},
		"no model":         {200, func(s *status) { s.Model = "" }},
		"one is flat": {200, func(s *status) {
			r := s.Bearings[0].Latest
			r.FaultyChannels, r.Cause = 1, new("one is flat")
		}},
		"all are flat": {503, func(s *status) {
			r := s.Bearings[0].Latest
			r.ConditionCode, r.Cause = 3, new("all are flat")
		}},
		"come: unplugged":        {503, func(s *status) { s.Outage = new("unplugged") }},
		"since the start":        {503, func(s *status) { s.SilenceS = nil }},
		"süd has no reading yet": {503, func(s *status) { s.Bearings[0].Latest = nil }},
	} {
		s := healthy()
		c.change(&s)
		wantAnswer(t, Health(fixed(s), snapshot), c.code, want)
	}
}

func TestHealthFailsOnceTwoReadingsAreLate(t *testing.T) {
	s := healthy()
	s.SilenceS = new(plant.LongestSilence(snapshot).Seconds())
	wantAnswer(t, Health(fixed(s), snapshot), 200)
	*s.SilenceS += 1.5
	wantAnswer(t, Health(fixed(s), snapshot), 503, `"watching":false`, "no reading for 1m46s", "due every 50s")
}

func TestAFailingOrStuckStatusIsNoSuccess(t *testing.T) {
	failing := func() (control.Status, error) { return healthy(), errors.New("disk I/O error") }
	wantAnswer(t, Health(failing, snapshot), 503, "disk I/O error")
	wantAnswer(t, Metrics(failing), 500, "disk I/O error")
	synctest.Test(t, func(t *testing.T) {
		freed := make(chan struct{})
		defer close(freed)
		stuck := func() (control.Status, error) { <-freed; return healthy(), nil }
		wantAnswer(t, Health(stuck, snapshot), 503, "gave no status in 5s")
		wantAnswer(t, Metrics(stuck), 503)
	})
}
