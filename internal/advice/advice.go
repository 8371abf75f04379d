// Package advice says how urgent a bearing's state is, and what to do about it. The
// event log, the status page and the reports all take their words and their order from here.
package advice

import (
	"cmp"
	"log/slog"
	"slices"
	"strings"

	"edged/health"
	"edged/internal/monitor"
	"edged/internal/plant"
	"edged/systemd"
)

// Guidance says how urgent a stage or condition is, and what to do about it.
type Guidance struct {
	Level slog.Level
	// Text is empty, or starts with a space so that it can follow a sentence.
	Text string
}

var guidances = map[string]Guidance{
	health.Degrading.String(): {slog.LevelWarn, " Plan an inspection, and watch the trend."},
	health.Critical.String(): {systemd.LevelCritical,
		" Stop the machine as soon as it is safe, and inspect the bearing."},
	health.Stopped.String():  {slog.LevelInfo, " Age and HI are on hold until it turns again."},
	health.OffSpeed.String(): {slog.LevelInfo, " The HI is on hold, and the alarm on the level goes on."},
	monitor.TonePresent:      {systemd.LevelNotice, " Look for a machine nearby, or for mains hum on the cable."},
	monitor.Disputed: {slog.LevelWarn,
		" Check that source, and rpm, drive_hz and tacho_pulses_per_turn in the config."},
	monitor.Stuck: {slog.LevelWarn,
		" If the machine has been working, check stopped_below_g and the speed's source."},
	health.SensorFault.String(): {slog.LevelError,
		" The bearing is not being watched: check the sensors, their cables and the converter, " +
			"and that the machine is not shaking hard."},
}

// The guidance for what is neither a stage nor a condition.
var (
	FaultyChannel = Guidance{slog.LevelWarn, " The other channels keep watch: check this sensor and its cable."}
	Seizure       = Guidance{slog.LevelWarn, " Check that it turns freely before it is started again."}
	LikelySource  = Guidance{slog.LevelWarn, " Inspect that one first."}
	NamedPart     = Guidance{slog.LevelWarn, " Look there first at the next inspection."}
)

// For returns the guidance for a stage, a condition or another state that an event can lead to.
func For(state string) Guidance { return guidances[state] }

// MayBeSeized reports whether a damaged bearing has stopped.
func MayBeSeized(h monitor.Header) bool {
	return h.ConditionCode == int(health.Stopped) && h.StageCode >= int(health.Degrading)
}

// MostUrgent returns the guidance for whatever alarm or fault stands.
func MostUrgent(r monitor.Reading) (most Guidance) {
	standing := []Guidance{guidances[r.Stage], guidances[r.Condition]}
	if r.StageCode == int(health.Critical) && r.ConditionCode == int(health.Stopped) {
		standing[0].Text = " Leave the machine stopped, and inspect the bearing."
	}
	if r.FaultyChannels > 0 {
		standing = append(standing, FaultyChannel)
	}
	for _, g := range standing {
		if g.Level > most.Level {
			most = g
		}
	}
	return most
}

// ByUrgency orders readings by their level in the journal, and then by the remaining useful life.
func ByUrgency(a, b monitor.Reading) int {
	rank := func(r monitor.Reading) []float64 {
		worn := max(r.StageCode, int(health.Healthy))
		return []float64{float64(MostUrgent(r).Level), float64(worn), -*cmp.Or(r.RULHours, new(0.0))}
	}
	return slices.Compare(rank(b), rank(a))
}

// Action says what to do about a reading, in the journal's words if that has any.
func Action(p plant.Present, r monitor.Reading) string {
	text := MostUrgent(r).Text
	if MayBeSeized(r.Header) && !p.Resting {
		text += Seizure.Text
	}
	switch {
	case text != "":
		return strings.TrimSpace(text)
	case r.Fault != nil:
		return "Keep the machine in service, and look at the part that is named at the next inspection."
	case p.Stuck || p.Disputed:
		return "Check how the bearing is monitored: see below."
	case r.StageCode == int(health.Learning):
		return "Run the machine as usual, while its healthy vibration is learned."
	}
	return "No action is needed."
}

// Notices tell of what stands beside the stage, each with what to do.
func Notices(p plant.Present) (notices []string) {
	if p.Stuck {
		notices = append(notices, "Learning has long made no progress."+guidances[monitor.Stuck].Text)
	}
	if p.Disputed {
		notices = append(notices, "One source of the speed disagrees with another."+guidances[monitor.Disputed].Text)
	}
	if p.Tones > 0 {
		notices = append(notices, "A foreign tone is heard, which is no damage."+guidances[monitor.TonePresent].Text)
	}
	return notices
}
