package recording

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"sync/atomic"
)

// mostWarnings are enough to show what is amiss. A logger may jump every second.
const mostWarnings = 10

// warnings tells how a recording is read, and what of it is left out.
type warnings struct {
	log *slog.Logger
	// opening waits for the first read, so that a failure before it stands alone.
	opening []func()
	count   atomic.Int64
}

func newWarnings(log *slog.Logger) *warnings {
	return &warnings{log: cmp.Or(log, slog.New(slog.DiscardHandler))}
}

func (w *warnings) atStart(level slog.Level, format string, args ...any) {
	w.opening = append(w.opening, func() { w.log.Log(context.Background(), level, fmt.Sprintf(format, args...)) })
}

func (w *warnings) introduce() {
	for _, say := range w.opening {
		say()
	}
	w.opening = nil
}

// sparing only counts the warnings after the first few.
func (w *warnings) sparing(format string, args ...any) {
	if w.count.Add(1) <= mostWarnings {
		w.always(format, args...)
	}
}

func (w *warnings) always(format string, args ...any) {
	w.log.Warn(fmt.Sprintf(format, args...) + ".")
}

func (w *warnings) conclude() {
	if more := w.count.Swap(0) - mostWarnings; more > 0 {
		w.always("%d more warnings about the files are not shown", more)
	}
}
