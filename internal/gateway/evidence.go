package gateway

import (
	"cmp"
	"slices"

	"edged/health"
	"edged/internal/monitor"
	"edged/internal/store"
)

// Outcome returns a bearing's newest in this run, or nil. Any goroutine may call it,
// and none may change what it returns.
func (g *Gateway) Outcome(bearing string) *monitor.Outcome {
	if i := slices.IndexFunc(g.bearings, func(b *watched) bool { return b.Settings.Name == bearing }); i >= 0 {
		return g.bearings[i].latest.Load()
	}
	return nil
}

// Store returns the gateway's store, for reading.
func (g *Gateway) Store() *store.Store { return g.store }

// ByUrgency orders readings by their level in the journal, and then by the hours left.
func ByUrgency(a, b monitor.Reading) int {
	rank := func(r monitor.Reading) []float64 {
		worn := max(r.StageCode, int(health.Healthy))
		return []float64{float64(mostUrgent(r).level), float64(worn), -*cmp.Or(r.RULHours, new(0.0))}
	}
	return slices.Compare(rank(b), rank(a))
}
