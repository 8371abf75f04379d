// Package systemd is the daemon's side of its service: the journal, and
// notifications. The unit and the other files that install it lie here too.
package systemd

import (
	"context"
	"io"
	"log/slog"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/coreos/go-systemd/v22/journal"
)

// Levels that the journal has and slog lacks.
const (
	// LevelNotice is for what is worth knowing, and needs no action.
	LevelNotice = slog.LevelInfo + 2
	// LevelCritical is for what needs action now.
	LevelCritical = slog.LevelError + 4
)

type rank struct {
	level    slog.Level
	priority journal.Priority
	word     string
}

// ranks goes from the most urgent.
var ranks = []rank{
	{LevelCritical, journal.PriCrit, "CRITICAL"},
	{slog.LevelError, journal.PriErr, "ERROR"},
	{slog.LevelWarn, journal.PriWarning, "WARNING"},
	{LevelNotice, journal.PriNotice, "notice"},
	{slog.LevelInfo, journal.PriInfo, "info"},
}

// NewLogger returns a logger whose messages are whole sentences. If standard
// error is the journal, each is a native entry, with its attributes as fields.
// Their keys must be valid there: capitals, digits and '_'. Otherwise it is one
// plain line, with the time.
func NewLogger() *slog.Logger {
	return slog.New(handler{out: os.Stderr, journal: toJournal(), limiter: new(limiter)})
}

// ErrorPrefix returns what marks a line on standard error as an error.
func ErrorPrefix() string {
	if toJournal() {
		return priorityPrefix(journal.PriErr)
	}
	return ""
}

// priorityPrefix is described in sd-daemon(3).
func priorityPrefix(p journal.Priority) string { return "<" + string('0'+rune(p)) + ">" }

func toJournal() bool {
	is, _ := journal.StderrIsJournalStream() // false on any error
	return is
}

type handler struct {
	out     io.Writer
	journal bool
	attrs   []slog.Attr
	limiter *limiter
}

func (handler) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelInfo }
func (h handler) WithGroup(string) slog.Handler                  { return h }

func (h handler) WithAttrs(attrs []slog.Attr) slog.Handler {
	h.attrs = slices.Concat(h.attrs, attrs)
	return h
}

func (h handler) Handle(_ context.Context, r slog.Record) error {
	fields := map[string]string{"SYSLOG_IDENTIFIER": "edged"}
	r = r.Clone()
	r.AddAttrs(h.attrs...)
	for attr := range r.Attrs {
		fields[attr.Key] = attr.Value.String()
	}
	h.limiter.pass(fields[subjectKey], func(postscript string) {
		h.write(r.Level, r.Time, r.Message+postscript, fields)
	})
	return nil
}

func (h handler) write(level slog.Level, at time.Time, message string, fields map[string]string) {
	rank := ranks[slices.IndexFunc(ranks, func(r rank) bool { return level >= r.level })]
	// A line break in a path or an error would look like an entry of its own.
	message = strings.ReplaceAll(message, "\n", " ")
	prefix := at.Format(time.TimeOnly) + " " + rank.word + " "
	if h.journal {
		if journal.Send(message, rank.priority, fields) == nil {
			return
		}
		prefix = priorityPrefix(rank.priority) // an alarm without its fields is still an alarm
	}
	_, _ = io.WriteString(h.out, prefix+message+"\n") // there is nowhere left to report a failure
}
