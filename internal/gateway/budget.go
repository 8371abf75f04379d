package gateway

import (
	"log/slog"
	"sync/atomic"

	"edged/internal/monitor"
)

// budget counts the readings that came later than monitor.BudgetMS allows.
type budget struct {
	log                *slog.Logger
	readings, overruns atomic.Int64
	// streak counts the snapshots in a row with such a reading.
	streak int
}

// lastingOverruns keeps the odd late reading out of the log: it harms nothing.
const lastingOverruns = 10

func (b *budget) count(readings []monitor.Reading) {
	slowest := 0.0
	for _, r := range readings {
		slowest = max(slowest, r.LatencyMS)
		if r.LatencyMS > monitor.BudgetMS {
			b.overruns.Add(1)
		}
	}
	b.readings.Add(int64(len(readings)))
	if slowest <= monitor.BudgetMS {
		b.streak = 0
	} else if b.streak++; b.streak == lastingOverruns {
		say(b.log, slog.LevelWarn,
			"%d snapshots in a row took over the budget of %d ms, the last %.1f ms. The readings are right, but late: "+
				"look for an overloaded or throttled CPU, and run `edged check`.", lastingOverruns, monitor.BudgetMS,
			slowest)
	}
}
