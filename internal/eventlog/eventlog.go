// Package eventlog words what happens in a gateway for its log, and decides what is worth an entry.
package eventlog

import (
	"context"
	"fmt"
	"log/slog"

	"edged/systemd"
)

// Renamed logs that a bearing has a new name.
func Renamed(log *slog.Logger, former, name string) {
	say(log, systemd.LevelNotice,
		"%s is now called %s, and goes on with its baseline, stage and history.", former, name)
}

// Removed logs that a bearing has left the config.
func Removed(log *slog.Logger, name string) {
	say(log, systemd.LevelNotice, "%s is no longer watched. Its state and history stay in the store.", name)
}

// DefaultModels logs why the default bundle stands in for the config's.
func DefaultModels(log *slog.Logger, cause error) {
	say(log, slog.LevelError,
		"%v. The default bundle runs in its place: correct the models key, and run `systemctl reload edged`.", cause)
}

// NoModels logs why no bundle runs.
func NoModels(log *slog.Logger, cause error) {
	say(log, slog.LevelError,
		"%v. HI and alarms go on without any RUL: mend that, and run `systemctl reload edged`.", cause)
}

// Reloaded logs the bundle that runs now.
func Reloaded(log *slog.Logger, id, dir string) {
	say(log, systemd.LevelNotice,
		"Now running model %s from %s. History and alarms are kept; other changes to the config need a restart.",
		id, dir)
}

// ReloadFailed logs why the bundle is still the one before.
func ReloadFailed(log *slog.Logger, cause error) {
	say(log, slog.LevelError, "The reload failed: %v.", cause)
}

func say(log *slog.Logger, level slog.Level, format string, args ...any) {
	log.Log(context.Background(), level, fmt.Sprintf(format, args...))
}
