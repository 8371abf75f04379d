package eventlog

import (
	"encoding/json"
	"log/slog"
	"time"

	"edged/systemd"
)

// leastClockStep is far above what NTP slews in a snapshot.
const leastClockStep = 2 * time.Second

// Clock tells the log when the wall clock steps, since dashboards order readings by it.
type Clock struct {
	log *slog.Logger
	// newest is the time of the newest reading. It has a monotonic part if that is of this run.
	newest time.Time
}

// NewClock returns one that has seen no reading.
func NewClock(log *slog.Logger) *Clock { return &Clock{log: log.With(systemd.Subject("clock"))} }

// Resume takes a bearing's newest stored reading, or nil.
func (c *Clock) Resume(reading []byte) {
	var stored struct{ Time time.Time }
	if json.Unmarshal(reading, &stored) == nil && stored.Time.After(c.newest) {
		c.newest = stored.Time
	}
}

// Follow takes the time of a new reading.
func (c *Clock) Follow(now time.Time) {
	if !c.newest.IsZero() {
		// Over a restart, all that is known of the true time is that it has not gone back.
		c.compare(now.Round(0).Sub(c.newest), max(now.Sub(c.newest), 0))
	}
	c.newest = now
}

// compare takes the time between two readings by the wall clock, and in truth.
func (c *Clock) compare(wall, elapsed time.Duration) {
	const unharmed = "Age, hours and alarms do not depend on it."
	switch step := wall - elapsed; {
	case step <= -leastClockStep:
		say(c.log, slog.LevelWarn, "The clock has gone back by %s, so newer readings have earlier times. %s "+
			"Check the time with `timedatectl`.", step.Abs().Round(time.Second), unharmed)
	case step >= leastClockStep:
		say(c.log, systemd.LevelNotice, "The clock has jumped ahead by %s. %s", step.Round(time.Second), unharmed)
	}
}
