package waveform

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

const usualBytes = 800_400

func (s *shelf) add(all []*shelf, c Capture, budget int64) {
	evict(all, c.Bytes, budget)
	c.Life = s.life
	s.captures = append(s.captures, c)
}

func TestTheBudgetHoldsAndTheBaselineAndAlarmsStay(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		shelves := []*shelf{{life: 1}, {life: 1}}
		budget := int64(len(shelves)) * leastFiles * onDisk(3*usualBytes)
		precious := []map[string]Capture{{}, {}}
		for seq := range int64(100) {
			i := rapid.IntRange(0, 1).Draw(t, "bearing")
			s := shelves[i]
			c := Capture{Seq: seq, Bytes: usualBytes,
				Reason: rapid.SampledFrom([]string{Baseline, Stage, Daily, Requested}).Draw(t, "reason"),
				Stage:  rapid.SampledFrom([]string{"healthy", "degrading", "critical"}).Draw(t, "stage")}
			if rapid.IntRange(0, 40).Draw(t, "replaced") == 20 {
				s.life, precious[i] = s.life+1, map[string]Capture{}
			}
			c.Life = s.life
			if c.Reason == Baseline {
				precious[i][Baseline] = c
			} else if c.Reason == Stage && c.Stage != "healthy" {
				c.Bytes *= 3
				if _, seen := precious[i][c.Stage]; !seen {
					precious[i]["first "+c.Stage] = c
				}
				precious[i][c.Stage] = c
			}
			s.add(shelves, c, budget)
			var used int64
			for i, s := range shelves {
				for _, c := range s.captures {
					used += c.Bytes
				}
				for name, c := range precious[i] {
					if !slices.Contains(s.captures, c) {
						t.Fatalf("the %s is gone", name)
					}
				}
			}
			if used > budget {
				t.Fatalf("%d bytes of %d", used, budget)
			}
		}
	})
}

func TestDailiesAreThinnedOverTheLifeAndOutlastRequests(t *testing.T) {
	const budget, days = 100e6, 5 * 365
	s, gone := &shelf{life: 1}, &shelf{captures: []Capture{{Reason: Daily, Bytes: usualBytes}}}
	shelves := []*shelf{s, gone}
	check := func(leastCount int, widest float64) {
		t.Helper()
		kept := slices.DeleteFunc(slices.Clone(s.captures), func(c Capture) bool { return c.Reason != Daily })
		if len(kept) < leastCount || kept[0].Seq != 1 || kept[len(kept)-1].Seq != days {
			t.Fatalf("%d dailies, from day %d to %d", len(kept), kept[0].Seq, kept[len(kept)-1].Seq)
		}
		for i, c := range kept[1:] {
			if hole := c.Seq - kept[i].Seq; float64(hole) > 1+widest*float64(days-kept[i].Seq) {
				t.Errorf("%d days are missing after day %d", hole, kept[i].Seq)
			}
		}
	}
	s.add(shelves, Capture{Reason: Requested, Bytes: usualBytes}, budget)
	for day := range int64(days) {
		s.add(shelves, Capture{Reason: Daily, Seq: day + 1, Bytes: usualBytes}, budget)
	}
	check(120, 0.1)
	if s.captures[0].Reason != Requested || len(gone.captures) > 0 {
		t.Error("want the request kept, and not the daily of a bearing that is gone")
	}
	for range 200 {
		s.add(shelves, Capture{Reason: Requested, Seq: days, Bytes: usualBytes}, budget)
	}
	check(30, 0.4)
}
