package recording

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
)

// mostWarnings are enough to show what is amiss. A logger may jump every second.
const mostWarnings = 10

// warnings tells how a recording is read, and what of it is left out.
type warnings struct {
	log *slog.Logger
	// introduce ends the hold that lasts until the first read.
	introduce func()
	count     atomic.Int64

	mu sync.Mutex // guards holds and waiting
	// While there are holds, messages wait, so that a failure at the start stands alone.
	holds   int
	waiting []func()
}

func newWarnings(log *slog.Logger) *warnings {
	w := &warnings{log: cmp.Or(log, slog.New(slog.DiscardHandler))}
	w.introduce = w.hold()
	return w
}

func (w *warnings) hold() (release func()) {
	w.change(func() { w.holds++ })
	return sync.OnceFunc(func() { w.change(func() { w.holds-- }) })
}

func (w *warnings) say(level slog.Level, format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	w.change(func() { w.waiting = append(w.waiting, func() { w.log.Log(context.Background(), level, message) }) })
}

// change applies an edit, and then logs what need not wait.
func (w *warnings) change(edit func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	edit()
	if w.holds > 0 {
		return
	}
	for _, say := range w.waiting {
		say()
	}
	w.waiting = nil
}

// sparing only counts the warnings after the first few.
func (w *warnings) sparing(format string, args ...any) {
	if w.count.Add(1) <= mostWarnings {
		w.always(format, args...)
	}
}

func (w *warnings) always(format string, args ...any) {
	w.say(slog.LevelWarn, format+".", args...)
}

func (w *warnings) conclude() {
	if more := w.count.Swap(0) - mostWarnings; more > 0 {
		w.always("%d more warnings about the files are not shown", more)
	}
}
