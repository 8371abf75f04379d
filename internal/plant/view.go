// Package plant holds the verdict as it stands now, for what acts on it: relays,
// registers and remote commands. Reading it never waits for the monitor or the disk.
package plant

import (
	"slices"
	"sync"
	"time"

	"edged/health"
	"edged/internal/monitor"
)

const (
	// leeway is what a reading may be late by, beyond a whole snapshot.
	leeway = 5 * time.Second
	// startLeeway is for a converter to start, and for its rate to be confirmed.
	startLeeway = 10 * time.Second
)

// LongestSilence is the time between two readings beyond which the monitor counts as hung.
func LongestSilence(snapshot time.Duration) time.Duration { return 2*snapshot + leeway }

// Status says whether a bearing is watched. Its value is the register's, and a higher one is worse.
type Status int

// The statuses.
const (
	Watching Status = iota + 1
	// Starting lasts until the first reading.
	Starting
	// SensorFault is for any one of the bearing's channels.
	SensorFault
	Overdue
)

// Bearing is one bearing's part of a Verdict.
type Bearing struct {
	Name   string
	Status Status
	// These are known from the start, and follow an ack or a reset at once.
	Stage        health.Stage
	Acknowledged bool
	Life         int
	// Reading is nil while Starting or Overdue, and from a reset to the next one.
	Reading *monitor.Reading
}

// Verdict is all bearings at one moment.
type Verdict struct {
	// Stream changes when the store may have lost what it knew.
	Stream string
	// Uptime stands still while readings are overdue.
	Uptime   time.Duration
	Bearings []Bearing
}

// View is safe for concurrent use. It goes by the monotonic clock alone. A nil View takes no notes.
type View struct {
	snapshot time.Duration
	changed  chan struct{}

	mu       sync.Mutex // guards the rest
	stream   string
	started  time.Time
	dueBy    time.Time
	bearings []*entry
}

type entry struct {
	Bearing
	recent recent
}

// NewView takes the time between readings. They are overdue until Start.
func NewView(snapshot time.Duration) *View {
	return &View{snapshot: snapshot, changed: make(chan struct{}, 1)}
}

// Start says that sampling begins, with sensors that need this long to settle. Opening
// the store and the models comes before it, however long that takes.
func (v *View) Start(settle time.Duration) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.started = time.Now()
	v.dueBy = v.started.Add(startLeeway + settle + LongestSilence(v.snapshot))
}

// Resume adds a bearing, in the state that the store has of it.
func (v *View) Resume(name, stream string, state *monitor.State) {
	if v == nil {
		return
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	e := &entry{Bearing: Bearing{Name: name, Status: Starting}}
	v.bearings = append(v.bearings, e)
	v.update(e, stream, state, Starting)
}

// Read takes a reading once it is stored, with the state after it.
func (v *View) Read(r monitor.Reading, state *monitor.State) {
	if v == nil {
		return
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	now, e := time.Now(), v.find(r.Bearing)
	status := Watching
	if r.ConditionCode == int(health.SensorFault) || r.FaultyChannels > 0 {
		status = SensorFault
	}
	if e.Stage != state.Health.Stage {
		e.recent.changedAt = r.Seq
	}
	e.recent.add(r.Header, now, v.commandWindow())
	e.Reading = &r
	v.dueBy = now.Add(LongestSilence(v.snapshot))
	v.update(e, r.Stream, state, status)
}

// Act takes the event of an ack or a reset, with the state after it.
func (v *View) Act(event monitor.Event, state *monitor.State) {
	if v == nil {
		return
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	e := v.find(event.Bearing)
	e.recent.changedAt = state.Seq + 1
	if event.Changed == monitor.WasReset {
		e.Reading = nil
	}
	v.update(e, event.Stream, state, e.Status)
}

func (v *View) find(name string) *entry {
	if i := slices.IndexFunc(v.bearings, func(e *entry) bool { return e.Name == name }); i >= 0 {
		return v.bearings[i]
	}
	return nil
}

func (v *View) update(e *entry, stream string, state *monitor.State, status Status) {
	before := e.Bearing
	v.stream = stream
	e.Status, e.Life = status, state.Life
	e.Stage, e.Acknowledged = state.Health.Stage, state.Health.Acknowledged
	if e.Bearing == before {
		return
	}
	select {
	case v.changed <- struct{}{}:
	default:
	}
}

// Changed tells one listener of a new stage, status or ack.
func (v *View) Changed() <-chan struct{} { return v.changed }

// Now returns the verdict.
func (v *View) Now() Verdict {
	v.mu.Lock()
	defer v.mu.Unlock()
	now := time.Now()
	verdict := Verdict{Stream: v.stream, Uptime: min(now.Sub(v.started), v.dueBy.Sub(v.started))}
	for _, e := range v.bearings {
		b := e.Bearing
		if now.After(v.dueBy) {
			b.Status, b.Reading = Overdue, nil
		}
		verdict.Bearings = append(verdict.Bearings, b)
	}
	return verdict
}
