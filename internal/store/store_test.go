package store

import (
	"encoding/json"
	"errors"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"edged/infer/modelinput"
	"edged/internal/monitor"
	"edged/internal/testkit"
	"edged/publish"
)

func entry(bearing string, seq int64, step []float32) Entry {
	header := monitor.Header{Bearing: bearing, Seq: seq, Life: 1}
	return Entry{
		Setup:   "setup",
		State:   &monitor.State{Seq: seq, Life: 1},
		Outcome: monitor.Outcome{Reading: monitor.Reading{Header: header}, ClosedStep: step},
	}
}

func open(t *testing.T, opts Opts) *Store {
	t.Helper()
	opts.Origin = "rig"
	s, err := Open(opts)
	testkit.Check(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

// drain returns the messages that wait, and acknowledges them.
func drain(t *testing.T, s *Store) (all []publish.Message) {
	t.Helper()
	for {
		batch, err := s.Pending(100)
		testkit.Check(t, err)
		if len(batch) == 0 {
			return all
		}
		all = append(all, batch...)
		s.Acknowledge(batch)
	}
}

func TestEverythingSurvivesReopening(t *testing.T) {
	opts := Opts{Dir: filepath.Join(t.TempDir(), "odd ?#%name")}
	s := open(t, opts)
	const name = "it's"
	withEvent, last := entry(name, 2, nil), entry(name, 3, []float32{3, 4})
	withEvent.Events = []monitor.Event{{To: "stopped"}}
	testkit.Check(t,
		json.Unmarshal([]byte(`{"speeds": [{"ratio": 1}, {"ratio": 0.5}, {"ratio": 2}]}`), &last.State.Health))
	testkit.Check(t, s.Commit([]Entry{entry(name, 1, []float32{1, 2})}, true))
	drain(t, s)
	for _, e := range []Entry{withEvent, last} {
		testkit.Check(t, s.Commit([]Entry{e}, true))
	}
	testkit.Check(t, s.Close())

	again := open(t, opts)
	saved, err := again.Load(name)
	testkit.Check(t, err)
	steps, err := again.Steps(name, 1)
	testkit.Check(t, err)
	if !reflect.DeepEqual(&saved.State, last.State) || !reflect.DeepEqual(steps, [][]float32{{1, 2}, {3, 4}}) {
		t.Errorf("%+v with steps %v", saved, steps)
	}
	pending := drain(t, again)
	if len(pending) != 3 || pending[0].Topic != "events" || string(pending[2].Payload) != string(again.Latest(name)) {
		t.Errorf("outbox %v, latest %s", pending, again.Latest(name))
	}
	if again.Stream() != s.Stream() || again.Stream() == open(t, Opts{}).Stream() {
		t.Errorf("stream %q must be kept by this store alone", s.Stream())
	}
	var mode string
	var synchronous int
	testkit.Check(t,
		again.db.QueryRow(`SELECT * FROM pragma_journal_mode, pragma_synchronous`).Scan(&mode, &synchronous))
	if mode != "wal" || synchronous != 2 {
		t.Errorf("journal mode %s, synchronous %d", mode, synchronous)
	}
}

func TestAFailedSnapshotLeavesNothing(t *testing.T) {
	s := open(t, Opts{})
	bad := entry("b", 1, nil)
	bad.Reading.Coverage = math.NaN()
	testkit.WantError(t, s.Commit([]Entry{entry("a", 1, nil), bad}, true), "NaN")
	saved, _ := s.Load("a")
	if backlog, _ := s.Backlog(); saved != nil || s.Latest("a") != nil || backlog != 0 || s.Snapshots() != 0 {
		t.Errorf("left state %v, %d messages and %d snapshots", saved, backlog, s.Snapshots())
	}
}

func TestNothingQueuesWithoutABroker(t *testing.T) {
	s := open(t, Opts{})
	testkit.Check(t, s.Commit([]Entry{entry("a", 1, nil)}, false))
	if backlog, err := s.Backlog(); backlog != 0 || err != nil {
		t.Errorf("%d messages wait: %v", backlog, err)
	}
}

func TestRefusals(t *testing.T) {
	opts := Opts{Dir: t.TempDir(), Origin: "rig", BufferOnError: true}
	s := open(t, opts)
	_, err := Open(opts)
	testkit.WantError(t, err, "another edged is using it")
	testkit.Check(t, s.Close())

	_, err = Open(Opts{Dir: opts.Dir, Origin: "a recording", BufferOnError: true})
	testkit.WantError(t, err, "history of rig, not of a recording")

	s = open(t, opts)
	_, err = s.db.Exec(`PRAGMA user_version = 99`)
	testkit.Check(t, err)
	testkit.Check(t, s.Close())
	_, err = Open(opts)
	testkit.WantError(t, err, "format 99")
}

func TestDamageWithoutAnIntactStateBackupIsSetAsideToo(t *testing.T) {
	const junk = "this is not a database, and must not be overwritten"
	dir := t.TempDir()
	for _, name := range []string{FileName, stateBackupName} {
		testkit.WriteFile(t, filepath.Join(dir, name), junk)
	}
	s := open(t, Opts{Dir: dir})
	testkit.Check(t, s.Commit([]Entry{entry("a", 1, nil)}, true))
	s.Maintain()
	if testkit.ReadFile(t, filepath.Join(dir, "damaged-1", FileName)) != junk ||
		testkit.ReadFile(t, filepath.Join(dir, "damaged-2", stateBackupName)) != junk {
		t.Error("a damaged file was changed")
	}
}

func TestAFlippedBitInAStateIsNoticed(t *testing.T) {
	opts := Opts{Dir: t.TempDir()}
	s := open(t, opts)
	for seq := range int64(stateBackupEvery + 10) {
		testkit.Check(t, s.Commit([]Entry{entry("a", seq+1, nil)}, true))
		s.Maintain()
	}
	states, err := column[[]byte](s.db, `SELECT state FROM bearings`)
	testkit.Check(t, err)
	states[0][100] ^= 4
	_, err = s.db.Exec(`UPDATE bearings SET state = ?`, states[0])
	testkit.Check(t, errors.Join(err, s.Close()))

	again := open(t, opts)
	saved, err := again.Load("a")
	testkit.Check(t, err)
	if saved.State.Seq != stateBackupEvery+1 || again.ID != s.ID || again.Stream() == s.Stream() ||
		len(drain(t, again)) != stateBackupEvery+10 {
		t.Errorf("seq %d in stream %s", saved.State.Seq, again.Stream())
	}
}

func TestDamageWhileRunningLosesNoState(t *testing.T) {
	opts := Opts{Dir: t.TempDir(), BufferOnError: true}
	s := open(t, opts)
	for seq := range int64(20) {
		if seq == 10 {
			_, err := s.db.Exec(`DROP TABLE history`)
			testkit.Check(t, err)
		}
		testkit.Check(t, s.Commit([]Entry{entry("a", seq+1, nil)}, true))
		s.Maintain()
	}
	sent := len(drain(t, s))
	if s.Trouble() != nil || sent != 20 || isEmpty(filepath.Join(opts.Dir, "damaged-1", FileName)) {
		t.Errorf("%d readings were sent: %v", sent, s.Trouble())
	}
	testkit.Check(t, s.Close())
	if saved, err := open(t, opts).Load("a"); err != nil || saved.State.Seq != 20 {
		t.Errorf("%+v, %v", saved, err)
	}
}

func TestMemoryHoldsOnlySoMuch(t *testing.T) {
	s := open(t, Opts{BufferOnError: true})
	_, err := s.db.Exec(`PRAGMA query_only = 1`)
	testkit.Check(t, err)
	for seq := range int64(mostBufferedReadings + 500) {
		e := entry("a", seq+1, nil)
		if seq == 3 {
			e.Events = []monitor.Event{{Changed: monitor.StageChanged}}
		}
		testkit.Check(t, s.Commit([]Entry{e}, true))
	}
	_, err = s.db.Exec(`PRAGMA query_only = 0`)
	testkit.Check(t, errors.Join(err, s.Commit([]Entry{entry("a", mostBufferedReadings+501, nil)}, true)))
	sent := drain(t, s)
	if len(sent) != mostBufferedReadings+2 || sent[0].Topic != publish.Events || s.Trouble() != nil {
		t.Errorf("%d messages: %v", len(sent), s.Trouble())
	}
}

func TestAThinnedHistoryKeepsItsPace(t *testing.T) {
	const readings, alarmAt = 12_000, 777
	s := open(t, Opts{BudgetBytes: reservedBytes + 2<<20})
	for seq := int64(1); seq <= readings; seq++ {
		e := entry("a", seq, nil)
		e.State.Memory.Pool.Count, e.Reading.RunningHours = seq, float64(seq)
		e.Observation = &modelinput.Observation{Level: float64(seq)}
		if seq == alarmAt {
			e.Events = []monitor.Event{{Changed: monitor.StageChanged}}
		}
		testkit.Check(t, s.Commit([]Entry{e}, false))
	}
	kept, err := column[int64](s.db, `SELECT seq FROM history ORDER BY seq`)
	testkit.Check(t, err)
	if len(kept) > readings/5 || !slices.Contains(kept, alarmAt) || kept[0] != 1 ||
		kept[len(kept)-leastDetail] != readings-leastDetail+1 {
		t.Errorf("%d readings are kept, from %d on", len(kept), kept[0])
	}
	count := 0.0
	testkit.Check(t, s.History(Life{Bearing: "a", Number: 1}, func(r monitor.Reading, o *modelinput.Observation) error {
		count++
		if math.Abs(r.RunningHours-count) > 1e-6 || o.Level > count || count-o.Level > (readings-o.Level)/32 {
			t.Fatalf("point %g has age %g, and the observation of %g", count, r.RunningHours, o.Level)
		}
		return nil
	}))
	if count != readings {
		t.Errorf("%g points", count)
	}
}

func TestMaintainCheckpointsBeforeACommitHasTo(t *testing.T) {
	s := open(t, Opts{Dir: t.TempDir()})
	longest, pages := 0, 0
	for seq := int64(1); pages >= longest; seq++ {
		testkit.Check(t, s.Commit([]Entry{entry("a", seq, make([]float32, 20_000))}, false))
		s.Maintain()
		longest = pages
		var busy, moved int
		testkit.Check(t, s.db.QueryRow(`PRAGMA wal_checkpoint(NOOP)`).Scan(&busy, &pages, &moved))
	}
	if longest < checkpointPages || longest > checkpointPages+200 {
		t.Errorf("the log grew to %d pages", longest)
	}
}

func TestARestoredStoreHasSmallPagesAgain(t *testing.T) {
	from, to, backup := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "backup")
	testkit.Check(t, open(t, Opts{Dir: from}).Commit([]Entry{entry("a", 1, nil)}, true))
	_, err := Backup(from, backup)
	testkit.Check(t, err)
	_, _, err = Restore(backup, to)
	testkit.Check(t, err)
	for path, want := range map[string]int{backup: copyPageBytes, filepath.Join(to, FileName): livePageBytes} {
		s, _, err := OpenCopy(path)
		testkit.Check(t, err)
		got, err := column[int](s.db, `PRAGMA page_size`)
		testkit.Check(t, errors.Join(err, s.Close()))
		if got[0] != want {
			t.Errorf("%s has pages of %d bytes, want %d", path, got[0], want)
		}
	}
}
