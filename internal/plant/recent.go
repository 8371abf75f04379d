package plant

import (
	"errors"
	"time"

	"edged/internal/monitor"
)

// A remote command quotes a reading that its sender has seen. That dates it without any
// wall clock, and ties it to this run of the daemon.
var (
	// ErrStale means that the reading is too old, or none of this run's.
	ErrStale = errors.New("its stream and seq are not those of a reading of the last 5 minutes " +
		"and since the daemon's start: quote the newest")
	// ErrSuperseded means that the sender has not seen the present state.
	ErrSuperseded = errors.New("the stage has changed since that reading, or an ack or a reset has come: " +
		"look at the next reading, and quote that")
)

// commandWindow gives a person 5 minutes from the moment when a reading is no longer the newest.
func (v *View) commandWindow() time.Duration { return 5*time.Minute + v.snapshot }

// recent remembers when a bearing's last readings were made.
type recent struct {
	stream string
	newest int64
	// times ends with that of newest.
	times []time.Time
	// changedAt is the first reading since the last change of stage, ack or reset.
	changedAt int64
}

func (r *recent) add(h monitor.Header, now time.Time, window time.Duration) {
	if h.Stream != r.stream {
		r.times = nil
	}
	for len(r.times) > 0 && now.Sub(r.times[0]) > window {
		r.times = r.times[1:]
	}
	r.stream, r.newest, r.times = h.Stream, h.Seq, append(r.times, now)
}

// CheckQuote returns ErrStale, ErrSuperseded or nil for a reading of a bearing.
func (v *View) CheckQuote(bearing, stream string, seq int64) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	e := v.find(bearing)
	if e == nil {
		return ErrStale
	}
	r := &e.recent
	oldest := r.newest - int64(len(r.times)) + 1
	switch {
	case stream != r.stream || seq < oldest || seq > r.newest:
		return ErrStale
	case time.Since(r.times[seq-oldest]) > v.commandWindow():
		return ErrStale
	case seq < r.changedAt:
		return ErrSuperseded
	}
	return nil
}
