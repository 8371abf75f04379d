package eventlog

import (
	"log/slog"
	"strings"
	"testing"

	"edged/internal/monitor"
)

func TestOverrunsAreCountedAndOnlyLastingOnesLogged(t *testing.T) {
	var log strings.Builder
	b := NewLatency(slog.New(slog.NewTextHandler(&log, nil)))
	snapshots := func(count int, latencyMS float64) {
		for range count {
			b.Count([]monitor.Reading{{LatencyMS: 1}, {LatencyMS: latencyMS}})
		}
	}
	snapshots(lastingOverruns-1, 11.1)
	snapshots(1, 11)
	snapshots(lastingOverruns-1, 30)
	if b.Overruns.Load() != 2*lastingOverruns-2 || b.Readings.Load() != 4*lastingOverruns-2 || log.Len() > 0 {
		t.Errorf("%d overruns in %d readings, and the log has %q", b.Overruns.Load(), b.Readings.Load(), &log)
	}
	snapshots(5*lastingOverruns, 30)
	if strings.Count(log.String(), "over the budget of 11 ms, the last 30.0 ms") != 1 {
		t.Errorf("the log has %q", &log)
	}
}
