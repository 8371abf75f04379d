package store

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"edged/internal/testkit"
	"edged/publish"
)

func TestSkippedMessagesStayWhileLaterOnesLeave(t *testing.T) {
	opts := Opts{Dir: t.TempDir()}
	s := open(t, opts)
	for seq := range int64(6) {
		testkit.Check(t, s.Commit([]Entry{entry("a", seq+1, nil)}, true))
	}
	all, err := s.Pending(10)
	testkit.Check(t, err)
	want := func(backlog int64, pending ...publish.Message) {
		t.Helper()
		got, err := s.Pending(10)
		testkit.Check(t, err)
		count, err := s.Backlog()
		testkit.Check(t, err)
		sameID := func(a, b publish.Message) bool { return a.ID == b.ID }
		if count != backlog || !slices.EqualFunc(got, pending, sameID) {
			t.Fatalf("%d are pending and %d wait, want %d and %d", len(got), count, len(pending), backlog)
		}
	}
	s.Skip(all[0])
	s.Acknowledge([]publish.Message{all[1], all[2], all[4]})
	want(3, all[3], all[5])
	s.Rewind()
	want(3, all[0], all[3], all[5])

	s.Skip(all[0])
	testkit.Check(t, s.Close())
	s = open(t, opts)
	want(3, all[0], all[3], all[5])
}

func TestSpansAndTheirGapsShareOutEveryID(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ids := rapid.SliceOf(rapid.Int64Range(1, 30)).Draw(t, "ids")
		var set spans
		for _, id := range ids {
			set = set.with(id)
		}
		first := rapid.Int64Range(1, 30).Draw(t, "first")
		gaps := set.gaps(span{first, 31})
		for id := int64(1); id <= 31; id++ {
			inGap := slices.ContainsFunc(gaps, func(s span) bool { return s.first <= id && id <= s.last })
			if inGap != (id >= first && !slices.Contains(ids, id)) {
				t.Fatalf("%d, with the set %v and the gaps %v", id, set, gaps)
			}
		}
	})
}
