package store

import (
	"math"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"edged/internal/monitor"
	"edged/internal/testkit"
)

func entry(bearing string, seq int64, step []float32) Entry {
	header := monitor.Header{Bearing: bearing, Seq: seq, Life: 1}
	return Entry{
		Setup:   "setup",
		State:   &monitor.State{Seq: seq, Life: 1},
		Outcome: monitor.Outcome{Reading: monitor.Reading{Header: header}, ClosedStep: step},
	}
}

func open(t *testing.T, dir string) *Store {
	t.Helper()
	s, err := Open(dir, "rig")
	testkit.Check(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func TestEverythingSurvivesReopening(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "odd ?#%name")
	s := open(t, dir)
	const name = "it's"
	withEvent := entry(name, 2, nil)
	withEvent.Events = []monitor.Event{{To: "stopped"}}
	for _, e := range []Entry{entry(name, 1, []float32{1, 2}), withEvent, entry(name, 3, []float32{3, 4})} {
		testkit.Check(t, s.Commit([]Entry{e}, true))
	}
	testkit.Check(t, s.Acknowledge(1))
	testkit.Check(t, s.Close())

	again := open(t, dir)
	state, err := again.Load(name, "setup")
	testkit.Check(t, err)
	steps, err := again.Steps(name, 1)
	testkit.Check(t, err)
	pending, err := again.Pending(10)
	testkit.Check(t, err)
	latest, err := again.Latest(name)
	testkit.Check(t, err)
	if state.Seq != 3 || !reflect.DeepEqual(steps, [][]float32{{1, 2}, {3, 4}}) {
		t.Errorf("seq %d with steps %v", state.Seq, steps)
	}
	if len(pending) != 3 || pending[1].Topic != "events" || string(pending[2].Payload) != string(latest) {
		t.Errorf("outbox %v, latest %s", pending, latest)
	}
	if again.Stream != s.Stream || again.Stream == open(t, "").Stream {
		t.Errorf("stream %q must be kept by this store alone", s.Stream)
	}
	var mode string
	var synchronous int
	testkit.Check(t, again.db.QueryRow(`SELECT * FROM pragma_journal_mode, pragma_synchronous`).Scan(&mode, &synchronous))
	if mode != "wal" || synchronous != 2 {
		t.Errorf("journal mode %s, synchronous %d", mode, synchronous)
	}
}

func TestAFailedSnapshotLeavesNothing(t *testing.T) {
	s := open(t, "")
	bad := entry("b", 1, nil)
	bad.Reading.Coverage = math.NaN()
	testkit.WantError(t, s.Commit([]Entry{entry("a", 1, nil), bad}, true), "NaN")
	state, _ := s.Load("a", "setup")
	latest, _ := s.Latest("a")
	backlog, _ := s.Backlog()
	if snapshots, _ := s.Snapshots(); state != nil || latest != nil || backlog != 0 || snapshots != 0 {
		t.Errorf("left state %v, reading %s, %d messages and %d snapshots", state, latest, backlog, snapshots)
	}
}

func TestNothingQueuesWithoutABroker(t *testing.T) {
	s := open(t, "")
	testkit.Check(t, s.Commit([]Entry{entry("a", 1, nil)}, false))
	if backlog, err := s.Backlog(); backlog != 0 || err != nil {
		t.Errorf("%d messages wait: %v", backlog, err)
	}
}

func TestRefusals(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	aged := entry("a", 1, nil)
	aged.State.Age = time.Minute
	testkit.Check(t, s.Commit([]Entry{aged, entry("never ran", 1, nil)}, false))
	if state, err := s.Load("never ran", "another rate"); err != nil || state.Seq != 1 {
		t.Errorf("a bearing that has learned nothing must take a new setup: %v", err)
	}
	_, err := s.Load("a", "another rate")
	testkit.WantError(t, err, "a was learned with setup, and now has another rate")
	_, err = Open(dir, "rig")
	testkit.WantError(t, err, "another edged is using it")
	testkit.Check(t, s.Close())

	_, err = Open(dir, "a recording")
	testkit.WantError(t, err, "history of rig, not of a recording")

	s = open(t, dir)
	_, err = s.db.Exec(`PRAGMA user_version = 99`)
	testkit.Check(t, err)
	testkit.Check(t, s.Close())
	_, err = Open(dir, "rig")
	testkit.WantError(t, err, "format 99")

	const junk = "this is not a database, and must not be overwritten"
	path := filepath.Join(dir, FileName)
	testkit.WriteFile(t, path, junk)
	_, err = Open(dir, "rig")
	testkit.WantError(t, err, path, "not a database")
	if testkit.ReadFile(t, path) != junk {
		t.Error("the damaged file was changed")
	}
}
