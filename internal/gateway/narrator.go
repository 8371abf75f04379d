package gateway

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"edged/health"
	"edged/internal/monitor"
	"edged/systemd"
)

// guidance says how urgent a stage or condition is, and what to do about it.
type guidance struct {
	level  slog.Level
	advice string
}

var guidances = map[string]guidance{
	health.Degrading.String():   {slog.LevelWarn, " Plan an inspection, and watch the trend."},
	health.Critical.String():    {systemd.LevelCritical, " Stop the machine as soon as it is safe, and inspect the bearing."},
	health.Stopped.String():     {slog.LevelInfo, " Age and HI are on hold until it turns again."},
	health.SensorFault.String(): {slog.LevelError, " The bearing is not being watched: check the sensor, its cable and the converter."},
}

// narrator tells one bearing's story in the log.
type narrator struct {
	log          *slog.Logger
	summaryEvery time.Duration
	untilSummary time.Duration
	modelFailing bool
}

func (n *narrator) start(b *monitor.Bearing) {
	s := &b.State
	if s.Seq == 0 {
		n.say(slog.LevelInfo, "%s: new bearing. Learning its healthy vibration, which takes %d to %d running snapshots.",
			b.Settings.Name, health.LeastLearningSnapshots, health.MostLearningSnapshots)
		return
	}
	g := guidances[s.Health.Stage.String()]
	n.say(g.level, "%s: resuming after reading %d, %s at %.1f running hours.%s", b.Settings.Name, s.Seq, s.Health.Stage, s.Age.Hours(), g.advice)
}

func (n *narrator) tell(out monitor.Outcome, span time.Duration) {
	r := out.Reading
	for _, e := range out.Events {
		g := guidances[e.To]
		n.say(g.level, "%s: now %s (was %s) at %.1f running hours: %s.%s", e.Bearing, e.To, e.From, e.RunningHours, e.Reason, g.advice)
	}
	if r.HI != nil {
		if out.ModelErr != nil && !n.modelFailing {
			n.say(slog.LevelError, "%s: model %s failed: %v. HI and stage go on without RUL; check the model bundle.", r.Bearing, r.Model, out.ModelErr)
		}
		n.modelFailing = out.ModelErr != nil
	}
	if n.summaryEvery > 0 && n.untilSummary <= 0 {
		n.untilSummary = n.summaryEvery
		level := max(guidances[r.Stage].level, guidances[r.Condition].level)
		n.say(min(level, slog.LevelWarn), "%s", r.Summary())
	}
	n.untilSummary -= span
}

func (n *narrator) say(level slog.Level, format string, args ...any) {
	n.log.Log(context.Background(), level, fmt.Sprintf(format, args...))
}
