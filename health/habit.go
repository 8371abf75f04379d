package health

import (
	"slices"
	"time"
)

const (
	// A machine that turns for longer without a rest has no habit of resting.
	longestSlew = time.Hour
	// The last keptRests are remembered. The longest of them but for two is the usual one,
	// and twice that is still ordinary.
	keptRests, unusualRests, ordinaryRestRatio = 16, 2, 2
)

// habit is how a machine that slews now and then is used to resting.
type habit struct {
	// Rests holds their lengths in whole snapshots, the newest last.
	Rests []time.Duration `json:"rests_ns"`
	// Rest is the one under way, and Slew the time since the last.
	Rest time.Duration `json:"rest_ns"`
	Slew time.Duration `json:"slew_ns"`
}

func (h *habit) slews() bool { return len(h.Rests) > unusualRests }

// rest takes a snapshot at rest, and reports whether that is still ordinary.
func (h *habit) rest(span time.Duration) (ordinary bool) {
	h.Rest += span
	if !h.slews() {
		return false
	}
	usual := slices.Sorted(slices.Values(h.Rests))[len(h.Rests)-1-unusualRests]
	return h.Rest <= min(ordinaryRestRatio*usual, longestSlew)+span
}

// turn takes a snapshot with motion, and whether it held a rest too.
func (h *habit) turn(span time.Duration, rested bool) {
	h.Slew += span
	switch {
	case h.Rest > 0 || rested:
		h.Rests = append(h.Rests[max(len(h.Rests)+1-keptRests, 0):], h.Rest)
		h.Rest, h.Slew = 0, 0
	case h.Slew > longestSlew:
		h.Rests = nil
	}
}
