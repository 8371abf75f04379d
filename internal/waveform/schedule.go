package waveform

import (
	"fmt"
	"sync"
	"time"

	"edged/health"
)

const (
	day = 24 * time.Hour
	// retryAfter keeps a failing disk from being tried at every snapshot.
	retryAfter = time.Hour
	// mostPassedOver snapshots with a long gap wait for one without.
	mostPassedOver = 10
)

// Moment is how a bearing stands at a reading.
type Moment struct {
	Seq   int64
	Life  int
	Stage health.Stage
	// MountedAt is the running time at the last remount.
	MountedAt time.Duration
	End       time.Time
	// Broken is true if the snapshot has a gap too long to bridge.
	HasBaseline, Running, Broken bool
	// Summary gives the file's comment.
	Summary func() string
}

// mounting names a baseline.
type mounting struct {
	life  int
	mount int64
}

func (m Moment) mounting() mounting { return mounting{m.Life, int64(m.MountedAt / time.Second)} }

// allowance spares the card: it lets a burst pass, and then one for each refill of signal.
type allowance struct {
	burst  int
	refill time.Duration
	// fullAt is when the whole burst is available again.
	fullAt time.Duration
}

func (a *allowance) wait(now time.Duration) time.Duration {
	return a.fullAt - now - time.Duration(a.burst-1)*a.refill
}

func (a *allowance) spend(now time.Duration) { a.fullAt = max(a.fullAt, now) + a.refill }

// milestone is a life's coming to a stage.
type milestone struct {
	life  int
	stage string
}

// schedule says when one bearing is due a capture. Its clock is the count of
// readings, and all that it must remember over a restart is in the files' names.
type schedule struct {
	snapshot time.Duration

	mu   sync.Mutex // guards the rest, as the writer reports its failures
	last Moment
	// baselines holds the mount of each life's newest, and owed names one that was seen being learned.
	baselines        map[int]int64
	owed             mounting
	reached          map[milestone]bool
	day              int64
	retryAt          time.Duration
	passedOver       int
	stages, requests allowance
}

func newSchedule(snapshot time.Duration, now Moment, kept []Capture) *schedule {
	s := &schedule{
		snapshot: snapshot, last: now, baselines: map[int]int64{}, reached: map[milestone]bool{},
		stages: allowance{burst: 4, refill: day}, requests: allowance{burst: 12, refill: 4 * time.Hour},
	}
	for _, c := range kept {
		if c.Seq <= now.Seq { // a store that was restored or recovered has gone back
			s.record(c)
		}
	}
	return s
}

func (s *schedule) signalTime(seq int64) time.Duration { return time.Duration(seq) * s.snapshot }

func (s *schedule) record(c Capture) {
	at := s.signalTime(c.Seq)
	switch c.Reason {
	case Baseline:
		s.baselines[c.Life], s.owed, s.day = c.mount, mounting{}, int64(at/day)
	case Daily:
		s.day = int64(at / day)
	case Stage:
		if reached := (milestone{c.Life, c.Stage}); s.reached[reached] {
			s.stages.spend(at)
		} else {
			s.reached[reached] = true
		}
	case Requested:
		s.requests.spend(at)
	}
}

// failed makes a capture due again, if a later one can stand in for it.
func (s *schedule) failed(c Capture) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch c.Reason {
	case Baseline:
		s.owed, s.retryAt = mounting{c.Life, c.mount}, s.signalTime(c.Seq)+retryAfter
	case Daily:
		s.day, s.retryAt = -1, s.signalTime(c.Seq)+retryAfter
	case Stage:
		delete(s.reached, milestone{c.Life, c.Stage})
	case Requested:
		s.requests.fullAt -= s.requests.refill
	}
}

// take returns the captures that a reading calls for, and counts them as made.
// refused is true if a change of stage goes without.
func (s *schedule) take(m Moment) (due []Capture, refused bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	changed := m.Stage != s.last.Stage && m.Life == s.last.Life
	s.last = m
	if !m.HasBaseline {
		s.owed = m.mounting()
	} else if changed && m.Stage >= health.Degrading {
		s.owed = mounting{} // it is too late
	}
	if reason := s.routine(m); reason != "" {
		due = append(due, m.capture(reason))
	}
	refused = changed && s.reached[milestone{m.Life, m.Stage.String()}] && s.stages.wait(s.signalTime(m.Seq)) > 0
	if changed && !refused {
		due = append(due, m.capture(Stage))
	}
	for _, c := range due {
		s.record(c)
	}
	return due, refused
}

// routine returns Baseline, Daily or "".
func (s *schedule) routine(m Moment) (reason string) {
	now := s.signalTime(m.Seq)
	mount, kept := s.baselines[m.Life]
	lacking := !kept || mount != m.mounting().mount
	switch {
	case !m.Running || now < s.retryAt:
		return ""
	case m.HasBaseline && (s.owed == m.mounting() || lacking && m.Stage < health.Degrading):
		reason = Baseline
	case int64(now/day) != s.day:
		reason = Daily
	default:
		return ""
	}
	s.passedOver++
	if m.Broken && s.passedOver <= mostPassedOver {
		return ""
	}
	s.passedOver = 0
	return reason
}

// request counts a capture on demand as made, or says when the next may be.
func (s *schedule) request(m Moment) (Capture, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c, limit := m.capture(Requested), &s.requests
	if wait := limit.wait(s.signalTime(m.Seq)); wait > 0 {
		return c, fmt.Errorf("to spare the disk, a bearing gets %d captures on request and then one every %g "+
			"hours: the next is possible in %.0f min",
			limit.burst, limit.refill.Hours(), max(wait.Minutes(), 1))
	}
	s.record(c)
	return c, nil
}

func (m Moment) capture(reason string) Capture {
	return Capture{Reason: reason, Life: m.Life, Seq: m.Seq, Stage: m.Stage.String(),
		Time: m.End.UTC().Truncate(time.Second), mount: m.mounting().mount}
}
