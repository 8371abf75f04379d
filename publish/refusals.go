package publish

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// backoff is the first and the longest wait between two attempts.
type backoff struct{ first, longest time.Duration }

func (b backoff) after(last time.Duration) time.Duration { return min(max(2*last, b.first), b.longest) }

var (
	refusalBackoff = backoff{time.Second, 30 * time.Second}
	// hangUpBackoff is long, since each broken link shows as a moment of "offline".
	hangUpBackoff = backoff{30 * time.Second, time.Hour}
)

// route is a topic, in one direction.
type route struct {
	topic     string
	subscribe bool
}

func (r request) route() route { return route{r.topic, r.subscribe} }

// refusal holds back a route's requests from some size up, until one of them gets through.
type refusal struct {
	reason reason
	size   int
	// Of the outbox, only these two are tried again: the oldest first, which keeps the order,
	// and then the smallest, in case a size limit was raised part of the way.
	oldest, smallest request
	oldestTried      bool
	retryAt          time.Time
	delay            time.Duration
	// lifted is kept for its delay, in case the route is refused again at once.
	lifted bool
}

// refusals are what the broker does not take. They hold up nothing else.
type refusals map[route]*refusal

func (rs refusals) holds(r request) bool {
	f := rs[r.route()]
	return f != nil && !f.lifted && len(r.payload) >= f.size
}

// due reports whether a request that is held may be tried again. An optional one never is.
func (rs refusals) due(r request, now time.Time) bool {
	return !r.optional && !now.Before(rs[r.route()].retryAt)
}

// retries returns the outbox's messages that are due.
func (rs refusals) retries(now time.Time) (due []request) {
	for _, f := range rs.active() {
		r := f.oldest
		if f.oldestTried {
			r = f.smallest
		}
		if r.id != 0 && rs.due(r, now) {
			due = append(due, r)
		}
	}
	return due
}

// refuse holds a request back. It reports whether others were let go, because the reason has changed.
func (rs refusals) refuse(r request, why reason, now time.Time) (released bool) {
	size := len(r.payload)
	if why.wholeTopic() {
		size = 0
	}
	f := rs[r.route()]
	switch {
	case f == nil:
		f = new(refusal)
		rs[r.route()] = f
	case f.lifted:
		if now.Sub(f.retryAt) > hangUpBackoff.longest {
			f.delay = 0
		}
	case f.reason != why:
		released = true
	default:
		f.refusedAgain(r, size, now)
		return false
	}
	*f = refusal{reason: why, size: size, oldest: r, smallest: r, delay: f.delay}
	f.postpone(now)
	return released
}

func (f *refusal) refusedAgain(r request, size int, now time.Time) {
	if size < f.size {
		f.size, f.smallest = size, r
	}
	switch {
	case now.Before(f.retryAt):
	case r.id == f.oldest.id && r.id != f.smallest.id:
		f.oldestTried = true
	default:
		f.postpone(now)
	}
}

func (f *refusal) postpone(now time.Time) {
	wait := refusalBackoff
	if f.reason.breaksLink() {
		wait = hangUpBackoff
	}
	f.delay = wait.after(f.delay)
	f.retryAt, f.oldestTried = now.Add(f.delay), false
}

// accept reports whether the request ends a refusal. A retained message replaces the one that was refused.
func (rs refusals) accept(r request) (released bool) {
	f := rs[r.route()]
	if f == nil || f.lifted || !r.retain && !rs.holds(r) {
		return false
	}
	f.lifted = true
	return true
}

// retryAll is for a broker that has been away, and may have other settings now.
func (rs refusals) retryAll(now time.Time) {
	for _, f := range rs {
		f.retryAt = now
	}
}

// active returns the refusals that matter, by topic.
func (rs refusals) active() []*refusal {
	all := slices.DeleteFunc(slices.Collect(maps.Values(rs)), func(f *refusal) bool {
		return f.lifted || f.oldest.optional
	})
	slices.SortFunc(all, func(a, b *refusal) int { return cmp.Compare(a.oldest.topic, b.oldest.topic) })
	return all
}

func (rs refusals) any(match func(*refusal) bool) bool {
	return slices.ContainsFunc(rs.active(), match)
}

// explain returns a sentence for each reason.
func (rs refusals) explain() (sentences []string) {
	byReason := map[reason][]request{}
	for _, f := range rs.active() {
		byReason[f.reason] = append(byReason[f.reason], f.oldest)
	}
	for _, why := range slices.Sorted(maps.Keys(byReason)) {
		refused := byReason[why]
		sentences = append(sentences, why.explain(refused[0], len(refused)-1))
	}
	return sentences
}
