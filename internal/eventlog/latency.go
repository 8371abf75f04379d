package eventlog

import (
	"log/slog"
	"sync/atomic"

	"edged/internal/monitor"
	"edged/systemd"
)

// lastingOverruns keeps the odd late reading out of the log: it harms nothing.
const lastingOverruns = 10

// Latency counts the readings that came later than monitor.BudgetMS allows, and logs it when that lasts.
type Latency struct {
	// Any goroutine may read these.
	Readings, Overruns atomic.Int64

	log *slog.Logger
	// streak counts the snapshots in a row with a late reading.
	streak int
}

// NewLatency returns one that has counted nothing.
func NewLatency(log *slog.Logger) *Latency { return &Latency{log: log.With(systemd.Subject("budget"))} }

// Count takes a snapshot's readings.
func (l *Latency) Count(readings []monitor.Reading) {
	slowest := 0.0
	for _, r := range readings {
		slowest = max(slowest, r.LatencyMS)
		if r.LatencyMS > monitor.BudgetMS {
			l.Overruns.Add(1)
		}
	}
	l.Readings.Add(int64(len(readings)))
	if slowest <= monitor.BudgetMS {
		l.streak = 0
		return
	}
	l.streak++
	if l.streak == lastingOverruns {
		say(l.log, slog.LevelWarn,
			"%d snapshots in a row took over the budget of %d ms, the last %.1f ms. The readings are right, but late: "+
				"look for an overloaded or throttled CPU, and run `edged check`.",
			lastingOverruns, monitor.BudgetMS, slowest)
	}
}
