// Package systemd writes the log so that the journal can rank its lines.
package systemd

import (
	"context"
	"io"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/coreos/go-systemd/v22/journal"
)

// LevelCritical is for what needs action now. The journal calls it "crit".
const LevelCritical = slog.LevelError + 4

// ranks lists, from the most urgent, each level's prefix for the journal (see
// sd-daemon(3)) and its word for a terminal.
var ranks = []struct {
	level        slog.Level
	prefix, word string
}{
	{LevelCritical, "<2>", "CRITICAL"},
	{slog.LevelError, "<3>", "ERROR"},
	{slog.LevelWarn, "<4>", "WARNING"},
	{slog.LevelInfo, "<6>", "info"},
}

// NewLogger returns a logger that writes one plain line a message to standard
// error: with a priority if that is the journal, and with the time if not.
func NewLogger() *slog.Logger {
	return slog.New(handler{out: os.Stderr, journal: toJournal()})
}

// ErrorPrefix returns what marks a line on standard error as an error.
func ErrorPrefix() string {
	if toJournal() {
		return handler{journal: true}.prefix(slog.LevelError, time.Time{})
	}
	return ""
}

func toJournal() bool {
	is, _ := journal.StderrIsJournalStream() // false on any error
	return is
}

// handler prints the message alone. Each is a sentence with its figures in it.
type handler struct {
	out     io.Writer
	journal bool
}

func (handler) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelInfo }
func (h handler) WithAttrs([]slog.Attr) slog.Handler             { return h }
func (h handler) WithGroup(string) slog.Handler                  { return h }

func (h handler) Handle(_ context.Context, r slog.Record) error {
	// A line break in a path or an error would start an entry of its own.
	_, err := io.WriteString(h.out, h.prefix(r.Level, r.Time)+strings.ReplaceAll(r.Message, "\n", " ")+"\n")
	return err
}

func (h handler) prefix(level slog.Level, at time.Time) string {
	rank := ranks[0]
	for _, rank = range ranks {
		if level >= rank.level {
			break
		}
	}
	if h.journal {
		return rank.prefix
	}
	return at.Format(time.TimeOnly) + " " + rank.word + " "
}
