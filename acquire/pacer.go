package acquire

import (
	"context"
	"time"
)

// Pacer holds a made-up signal to a multiple of real time.
type Pacer struct {
	// Speedup is seconds of signal for each real one; +Inf never waits.
	Speedup float64
	due     time.Time
}

// Wait lets more of the signal pass. Deadlines are absolute, so that late
// wake-ups do not add up.
func (p *Pacer) Wait(ctx context.Context, signal time.Duration) error {
	if p.due.IsZero() {
		p.due = time.Now()
	}
	p.due = p.due.Add(time.Duration(float64(signal) / p.Speedup))
	if wait := time.Until(p.due); wait > 0 {
		select {
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}
