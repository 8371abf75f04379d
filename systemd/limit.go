package systemd

import (
	"fmt"
	"log/slog"
	"sync"
	"time"
)

const (
	subjectKey = "SUBJECT"
	// A subject gets burst entries at once, and then one each refill.
	burst  = 6
	refill = 15 * time.Minute
)

// Subject marks an entry as one of those that can repeat without end, as from a
// loose cable. Entries on one subject are rate-limited together.
func Subject(name string) slog.Attr { return slog.String(subjectKey, name) }

// limiter holds back a subject's newest entry instead of dropping it, so that the
// log always ends on the present state.
type limiter struct {
	mu       sync.Mutex // guards the subjects, and keeps all entries in order
	subjects map[string]*subject
}

type subject struct {
	// fullAt is when the whole burst is available again.
	fullAt  time.Time
	held    func(postscript string)
	skipped int
}

// pass calls write now or later, unless a newer entry on the subject comes first.
func (l *limiter) pass(name string, write func(postscript string)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if name == "" {
		write("")
		return
	}
	if l.subjects == nil {
		l.subjects = map[string]*subject{}
	}
	now, s := time.Now(), l.subjects[name]
	if s == nil || s.held == nil && s.fullAt.Before(now) {
		s = &subject{fullAt: now}
		l.subjects[name] = s
	}
	if s.held != nil {
		s.held, s.skipped = write, s.skipped+1
		return
	}
	s.fullAt = s.fullAt.Add(refill)
	if wait := s.fullAt.Sub(now) - burst*refill; wait > 0 {
		s.held = write
		time.AfterFunc(wait, func() { l.release(s) })
		return
	}
	write("")
}

func (l *limiter) release(s *subject) {
	l.mu.Lock()
	defer l.mu.Unlock()
	s.held(fmt.Sprintf(" (This keeps repeating, so it was held back, and %d earlier entries were left out.)",
		s.skipped))
	s.held, s.skipped = nil, 0
}
