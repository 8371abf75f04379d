package adc

import (
	"context"
	"time"
)

// longestBatch is how long a command or an outage may wait to be noticed.
const longestBatch = 3 * time.Second

// Holder is a Converter that keeps frames until they are read.
type Holder interface {
	// Holds returns how much signal fits.
	Holds() time.Duration
	// AwaitBatch waits for up to a time, whatever frames come. Every call has the same context.
	AwaitBatch(context.Context, time.Duration)
}

// awaitBatch lets frames gather in a Holder, and returns for how long: waking for each
// small write costs several times the signal's own work. It follows only a read that
// ran dry, and so was timed by its last frame, and ends well before the snapshot does.
func (s *Source) awaitBatch(ctx context.Context) time.Duration {
	holder, holds := s.opts.Converter.(Holder)
	if !holds || !s.trusted || !s.ranDry {
		return 0
	}
	length := min(longestBatch, holder.Holds()/4, s.duration(s.left())*3/4-liveBlock)
	if length < 2*liveBlock {
		return 0
	}
	holder.AwaitBatch(ctx, length)
	return length
}
