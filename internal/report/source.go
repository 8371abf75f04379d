package report

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"

	"edged/diagnosis"
	"edged/internal/install"
	"edged/internal/web"
)

const mostNotes = 20

// Source says what a report is about.
type Source struct {
	Name      string
	Mechanics diagnosis.Mechanics
	Notes     *Notes
}

// heading is a Source as a browser gets it.
type heading struct {
	Name     string `json:"name"`
	Geometry string `json:"geometry"`
	Notes    []note `json:"notes"`
	Version  string `json:"version"`
	FloorDB  int    `json:"floor_db"`
}

func (s Source) heading() heading {
	return heading{s.Name, describeGeometry(s.Mechanics), s.Notes.list(), install.Version(), web.FloorDB}
}

func describeGeometry(m diagnosis.Mechanics) string {
	if !m.Diagnosable() {
		return ""
	}
	text := fmt.Sprintf("%d rollers of %g mm on a pitch circle of %g mm, with a contact angle of %g°, at %g rpm",
		m.Rollers, m.RollerMM, m.PitchMM, m.ContactAngleDeg, m.RPM)
	if m.OuterRingTurns {
		text += " of the outer ring"
	}
	return text
}

// Notes is a slog.Handler that keeps the first messages on how the files were read.
// Whoever gets a report has not seen the log, which may say that its g are a guess.
type Notes struct {
	mu       sync.Mutex // guards messages
	messages []note
}

type note struct {
	Text    string `json:"text"`
	Warning bool   `json:"warning"`
}

// Enabled implements slog.Handler.
func (*Notes) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelInfo }

// Handle implements slog.Handler.
func (n *Notes) Handle(_ context.Context, record slog.Record) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	if len(n.messages) < mostNotes {
		n.messages = append(n.messages, note{record.Message, record.Level >= slog.LevelWarn})
	}
	return nil
}

// WithAttrs implements slog.Handler.
func (n *Notes) WithAttrs([]slog.Attr) slog.Handler { return n }

// WithGroup implements slog.Handler.
func (n *Notes) WithGroup(string) slog.Handler { return n }

func (n *Notes) list() []note {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Clone(n.messages)
}
