package report

import "slices"

// mergeable is a summary of some readings, which can take in that of the next ones.
type mergeable[T any] interface{ merge(later T) T }

// thinned holds a series of any length in at most mostColumns stretches of equal length,
// by doubling that length whenever they are full. The zero value is empty.
type thinned[T mergeable[T]] struct {
	stretches        []T
	count, doublings int
}

func (t *thinned[T]) add(value T) {
	if t.count>>t.doublings == mostColumns {
		for i := range mostColumns / 2 {
			t.stretches[i] = t.stretches[2*i].merge(t.stretches[2*i+1])
		}
		t.stretches = t.stretches[:mostColumns/2]
		t.doublings++
	}
	if at := t.count >> t.doublings; at < len(t.stretches) {
		t.stretches[at] = t.stretches[at].merge(value)
	} else {
		t.stretches = append(t.stretches, value)
	}
	t.count++
}

// trend is one key of the readings, against running hours.
type trend struct {
	thinned[extremes]
	last point
}

func (t *trend) add(p point) {
	t.thinned.add(extremes{p, p})
	t.last = p
}

// points always end with the last reading.
func (t *trend) points() (curve points) {
	for _, e := range t.stretches {
		curve = e.appendTo(curve)
	}
	return slices.Compact(append(curve, t.last))
}

// ends holds the first and the last mostAtEachEnd of a list. The zero value is empty.
type ends[T any] struct {
	kept    []T
	dropped int
}

const mostAtEachEnd = 25

func (e *ends[T]) add(value T) {
	if len(e.kept) == 2*mostAtEachEnd {
		e.kept = slices.Delete(e.kept, mostAtEachEnd, mostAtEachEnd+1)
		e.dropped++
	}
	e.kept = append(e.kept, value)
}
