package store

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"edged/internal/monitor"
	"edged/internal/testkit"
)

// sampled returns the seqs of a sample of bearing "a".
func sampled(s *Store, life int, from, to int64, most int) (seqs []int64, err error) {
	err = s.View(func(v View) error {
		return v.Sample(Span{Bearing: "a", Number: life, FirstSeq: from, LastSeq: to}, 1, most, func(row Row) error {
			var header monitor.Header
			err := json.Unmarshal(row.Reading, &header)
			seqs = append(seqs, header.Seq)
			return err
		})
	})
	return seqs, err
}

// rewrite gives bearing "a" a history, with each reading's life and whether it has an HI. Life 0 is thinned out.
func rewrite(s *Store, readings int64, describe func(seq int64) (life int, hasHI bool)) error {
	return transact(s.db, func(tx *sql.Tx) error {
		w := writer{tx: tx}
		w.exec(`DELETE FROM history`)
		for seq := int64(1); seq <= readings; seq++ {
			if life, hasHI := describe(seq); life > 0 {
				w.exec(`INSERT INTO history VALUES ('a', ?1, ?2, 0, 0,
					json_object('seq', ?1, 'condition', iif(?3, 'running', 'stopped')), NULL, iif(?3, x'00', NULL))`,
					seq, life, hasHI)
			}
		}
		return w.err
	})
}

func TestASampleIsBoundedAndSpansThePresentLife(t *testing.T) {
	s := open(t, Opts{Dir: t.TempDir()})
	rapid.Check(t, func(t *rapid.T) {
		// Life 1 came before, and life 3 was undone. The older half is thinned.
		first := rapid.Int64Range(1, 50).Draw(t, "first")
		last := rapid.Int64Range(first, 150).Draw(t, "last")
		undone := rapid.Int64Range(first, last).Draw(t, "undone")
		most := rapid.IntRange(1, 40).Draw(t, "most")
		lifeOf := func(seq int64) (int, bool) {
			switch {
			case seq < first:
				return 1, true
			case seq > first && seq < last/2 && seq%4 > 0:
				return 0, true
			case seq > undone && seq < min(undone+5, last):
				return 3, true
			}
			return 2, true
		}
		if err := rewrite(s, last, lifeOf); err != nil {
			t.Fatal(err)
		}
		seqs, err := sampled(s, 2, first, last, most)
		if err != nil || len(seqs) > most+2 || seqs[0] != first || seqs[len(seqs)-1] != last {
			t.Fatalf("%v, %v", seqs, err)
		}
		for i, seq := range seqs {
			life, _ := lifeOf(seq)
			if life != 2 || i > 0 && (seq <= seqs[i-1] || seq-seqs[i-1] > 4*last/int64(most)+12) {
				t.Fatalf("reading %d in %v", seq, seqs)
			}
		}
	})
}

func TestASampleFindsTheShortRunsOfAMachineThatMostlyStands(t *testing.T) {
	s := open(t, Opts{Dir: t.TempDir()})
	testkit.Check(t, rewrite(s, 256, func(seq int64) (int, bool) { return 1, seq%64 >= 38 && seq%64 < 46 }))
	if seqs, err := sampled(s, 1, 1, 256, 4); err != nil || !slices.Equal(seqs, []int64{43, 104, 168, 232, 256}) {
		t.Errorf("%v, %v", seqs, err)
	}
}

func TestACommitGoesOnDuringAViewAndStopsDoNotHideAnAlarm(t *testing.T) {
	s := open(t, Opts{Dir: t.TempDir()})
	commit := func(bearing string, seq int64, changed string) error {
		e := entry(bearing, seq, nil)
		e.Events = []monitor.Event{{Header: e.Reading.Header, Changed: changed}}
		return s.Commit([]Entry{e}, false)
	}
	for i, changed := range []string{"stage", "tone", "tone", "tone", "condition", "channel", "condition"} {
		testkit.Check(t, commit("a", int64(i+1), changed))
	}
	testkit.Check(t, commit("b", 9, "stage"))
	check := func(v View) error {
		lives, livesErr := v.Spans("a", 7)
		events, err := v.Events(lives[0], 2)
		var seqs []int64
		for _, text := range events {
			var e monitor.Event
			testkit.Check(t, json.Unmarshal(text, &e))
			seqs = append(seqs, e.Seq)
		}
		if !slices.Equal(seqs, []int64{7, 6, 4, 3, 1}) {
			t.Errorf("events %v", seqs)
		}
		return errors.Join(err, livesErr)
	}
	testkit.Check(t, s.View(func(v View) error { return errors.Join(check(v), commit("b", 10, "stage")) }))
	s.startBuffering(errors.New("the disk is full"))
	testkit.Check(t, s.View(check))
}

func TestTheLastRunIsFoundBehindAStopOfAnyLength(t *testing.T) {
	s := open(t, Opts{Dir: t.TempDir()})
	const readings = 2000
	for _, want := range []int64{0, 301, readings - 3, readings} {
		testkit.Check(t, rewrite(s, readings, func(seq int64) (int, bool) { return 1, seq <= want }))
		testkit.Check(t, s.View(func(v View) error {
			got, err := v.LastRunning(Span{Bearing: "a", Number: 1, FirstSeq: 1, LastSeq: readings})
			if got == nil && want > 0 || got != nil && got.Seq != want {
				t.Errorf("%v, want reading %d", got, want)
			}
			return err
		}))
	}
}

func TestResetsBoundTheLivesAndAnUndoTakesOneBack(t *testing.T) {
	s := open(t, Opts{Dir: t.TempDir()})
	for i, reset := range []struct {
		kind monitor.Kind
		life int
	}{
		{monitor.Failed, 2}, {monitor.Remounted, 2}, {monitor.Undo, 2},
		{monitor.Failed, 3}, {monitor.Undo, 2}, {monitor.ReplacedEarly, 4},
	} {
		e := entry("a", int64(10*(i+1)), nil)
		e.Events = []monitor.Event{{Header: e.Reading.Header, Changed: monitor.WasReset, To: string(reset.kind)}}
		e.Events[0].Life = reset.life
		testkit.Check(t, s.Commit([]Entry{e}, false))
	}
	testkit.Check(t, s.View(func(v View) error {
		lives, err := v.Spans("a", 70)
		var got []string
		for _, l := range lives {
			got = append(got, fmt.Sprintf("%d: %d-%d %t", l.Number, l.FirstSeq, l.LastSeq, l.End != nil))
		}
		if want := []string{"1: 1-10 true", "2: 11-60 true", "4: 61-70 false"}; !slices.Equal(got, want) {
			t.Errorf("%q, want %q", got, want)
		}
		return err
	}))
}
