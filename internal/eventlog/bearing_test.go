package eventlog

import (
	"errors"
	"log/slog"
	"strings"
	"testing"
	"time"

	"edged/internal/monitor"
	"edged/internal/testkit"
)

func TestSummariesRepeatAndAModelFailureDoesNot(t *testing.T) {
	var log strings.Builder
	n := NewBearing(slog.New(slog.NewTextHandler(&log, nil)), time.Hour)
	out := monitor.Outcome{
		Reading: monitor.Reading{Header: monitor.Header{Bearing: "b", Stage: "critical", Condition: "running"},
			HI: new(0.5)},
		ModelErr: errors.New("broken"),
	}
	for range 13 {
		n.Snapshot(out, 10*time.Minute)
	}
	text := log.String()
	if strings.Count(text, "broken") != 1 || strings.Count(text, `level=WARN msg="b: critical`) != 3 {
		t.Errorf("log:\n%s", text)
	}
	testkit.WantText(t, log.String(), "HI and stage go on")
}
