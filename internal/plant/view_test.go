package plant

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"edged/health"
	"edged/internal/monitor"
)

const snapshot, settle = 50 * time.Second, 15 * time.Second

// rig stands for a gateway with one bearing, whose store has 100 readings.
type rig struct {
	*View
	state  monitor.State
	stream string
}

func newRig(stage health.Stage) *rig {
	r := &rig{View: NewView(snapshot), state: monitor.State{Seq: 100, Life: 1}, stream: "s"}
	r.state.Health.Stage = stage
	r.Resume("main", r.stream, &r.state)
	time.Sleep(time.Hour) // a slow start
	r.Start(settle)
	return r
}

func (r *rig) header() monitor.Header {
	return monitor.Header{Bearing: "main", Stream: r.stream, Seq: r.state.Seq}
}

func (r *rig) read(count int) {
	for range count {
		time.Sleep(snapshot)
		r.state.Seq++
		r.Read(monitor.Reading{Header: r.header()}, &r.state)
	}
}

func TestAHungMonitorShowsNoFiguresAndKeepsItsAlarm(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(health.Critical)
		want := func(status Status, hasReading bool) {
			t.Helper()
			b := r.Now().Bearings[0]
			if b.Status != status || (b.Reading != nil) != hasReading || b.Stage != health.Critical {
				t.Errorf("got %+v, want status %d", b, status)
			}
		}
		time.Sleep(settle + snapshot)
		want(Starting, false)
		time.Sleep(2 * snapshot)
		want(Overdue, false)

		r.read(1)
		time.Sleep(2 * snapshot)
		want(Watching, true)
		time.Sleep(snapshot)
		want(Overdue, false)
		uptime := r.Now().Uptime
		time.Sleep(time.Hour)
		if now := r.Now().Uptime; now != uptime {
			t.Errorf("the uptime went from %s to %s", uptime, now)
		}

		r.read(1)
		r.Act(monitor.Event{Header: r.header(), Changed: monitor.WasReset}, &r.state)
		want(Watching, false)
		r.Read(monitor.Reading{Header: r.header(), FaultyChannels: 1}, &r.state)
		want(SensorFault, true)
	})
}

func TestOnlyARecentReadingOfThePresentStateCanBeQuoted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(health.Degrading)
		want := func(why, stream string, seq int64, wanted error) {
			t.Helper()
			if err := r.CheckQuote("main", stream, seq); !errors.Is(err, wanted) {
				t.Errorf("%s: got %v, want %v", why, err, wanted)
			}
		}
		want("the stored reading", "s", 100, ErrStale)
		r.read(1)
		want("one from before the restart", "s", 100, ErrStale)
		want("one to come", "s", 102, ErrStale)
		want("another store's", "other", 101, ErrStale)
		r.read(7)
		want("one that was the newest 5 minutes ago", "s", 101, nil)
		time.Sleep(time.Second)
		want("a second later", "s", 101, ErrStale)

		r.state.Health.Stage = health.Critical
		r.read(1)
		want("one of the alarm before", "s", 108, ErrSuperseded)
		want("the first of this alarm", "s", 109, nil)
		r.Act(monitor.Event{Header: r.header(), Changed: monitor.Acknowledged}, &r.state)
		want("one from before an ack", "s", 109, ErrSuperseded)
		r.stream = "full disk"
		r.read(1)
		want("an old seq in a new stream", "full disk", 109, ErrStale)
		want("the newest", "full disk", 110, nil)
		time.Sleep(time.Hour)
		want("the newest of a hung monitor", "full disk", 110, ErrStale)
	})
}
