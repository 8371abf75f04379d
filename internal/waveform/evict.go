package waveform

import (
	"cmp"
	"math"
	"slices"
)

// worth orders captures for eviction, the least first.
type worth int

const (
	surplusDaily worth = iota
	// A routineStage is a change to learning or healthy, or a repeat between the first and the newest.
	routineStage
	// A keepsake was requested, or is of an earlier life or mount, or of a bearing that is no longer watched.
	keepsake
	reservedDaily
	alarm
	presentBaseline
)

// dailiesShare of the space is safe from requests and from a flapping stage.
const dailiesShare = 0.25

// onDisk is what a file of this size takes.
func onDisk(bytes int64) int64 {
	const block = 4096
	return (bytes + block - 1) / block * block
}

// shelf is one bearing's captures, oldest first.
type shelf struct {
	captures []Capture
	// life is the present one, or 0 if the bearing is no longer watched.
	life int
}

// candidate is a capture that may go. Among those of one worth, the lowest loss goes first.
type candidate struct {
	shelf *shelf
	index int
	worth worth
	loss  float64
}

// evict takes captures off the shelves until incoming bytes fit the budget too, and returns them.
func evict(shelves []*shelf, incoming, budget int64) (evicted []Capture) {
	for {
		var all, dailies int64
		for _, s := range shelves {
			for _, c := range s.captures {
				all += onDisk(c.Bytes)
				if c.Reason == Daily {
					dailies += onDisk(c.Bytes)
				}
			}
		}
		if all == 0 || all+onDisk(incoming) <= budget {
			return evicted
		}
		dailyWorth := reservedDaily
		if float64(dailies) > dailiesShare*float64(budget) {
			dailyWorth = surplusDaily
		}
		var candidates []candidate
		for _, s := range shelves {
			candidates = append(append(candidates, s.dailies(dailyWorth)...), s.others()...)
		}
		least := slices.MinFunc(candidates, func(a, b candidate) int {
			return cmp.Or(cmp.Compare(a.worth, b.worth), cmp.Compare(a.loss, b.loss))
		})
		s := least.shelf
		evicted = append(evicted, s.captures[least.index])
		s.captures = slices.Delete(s.captures, least.index, least.index+1)
	}
}

// dailies go where they leave the smallest hole for their age, so that the spacing grows with it.
func (s *shelf) dailies(w worth) (all []candidate) {
	for i, c := range s.captures {
		if c.Reason == Daily {
			all = append(all, candidate{s, i, w, math.Inf(1)})
		}
	}
	seq := func(i int) float64 { return float64(s.captures[all[i].index].Seq) }
	for i := 1; i < len(all)-1; i++ {
		all[i].loss = (seq(i+1) - seq(i-1)) / max(seq(len(all)-1)-seq(i-1), 1)
	}
	for i := range all {
		if s.life == 0 {
			all[i].worth, all[i].loss = surplusDaily, 0
		}
	}
	return all
}

// others go oldest first, from the bearing that has the most.
func (s *shelf) others() (all []candidate) {
	baseline, _ := BaselineOf(s.captures, s.life)
	first, newest := map[string]int{}, map[string]int{}
	for i, c := range s.captures {
		if c.Reason == Stage && c.Life == s.life {
			if _, seen := first[c.Stage]; !seen {
				first[c.Stage] = i
			}
			newest[c.Stage] = i
		}
	}
	for i, c := range s.captures {
		w := keepsake
		switch {
		case c.Reason == Daily:
			continue
		case c == baseline:
			w = presentBaseline
		case c.Reason != Stage || c.isAlarm() && c.Life != s.life:
		case c.isAlarm() && (i == first[c.Stage] || i == newest[c.Stage]):
			w = alarm
		default:
			w = routineStage
		}
		all = append(all, candidate{s, i, w, float64(i - len(s.captures))})
	}
	return all
}
