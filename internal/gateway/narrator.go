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

var (
	channelGuidance = guidance{slog.LevelWarn, " The other channels keep watch: check this sensor and its cable."}
	seizureGuidance = guidance{slog.LevelWarn, " Check that it turns freely before it is started again."}
	sourceGuidance  = guidance{slog.LevelWarn, " Inspect that one first."}
	faultGuidance   = guidance{slog.LevelWarn, " Look there first at the next inspection."}
)

// narrator tells one bearing's story in the log.
type narrator struct {
	log          *slog.Logger
	summaryEvery time.Duration
	untilSummary time.Duration
	modelFailing bool
}

func (n *narrator) start(b *monitor.Bearing) {
	s := &b.State
	log := n.log.With("BEARING", b.Settings.Name, "STAGE", s.Health.Stage.String())
	if s.Seq == 0 {
		say(log, slog.LevelInfo,
			"%s: new bearing. Learning its healthy vibration, which takes at least %d running snapshots.",
			b.Settings.Name, health.LeastLearningSnapshots)
		return
	}
	g := guidances[s.Health.Stage.String()]
	fault := ""
	if s.Diagnosis.Fault != "" {
		fault = "; " + s.DescribeFault()
	}
	say(log, g.level, "%s: resuming after reading %d, %s at %.1f running hours%s.%s",
		b.Settings.Name, s.Seq, s.Health.Stage, s.Age.Hours(), fault, g.advice)
}

func (n *narrator) tell(out monitor.Outcome, span time.Duration) {
	r := out.Reading
	for _, e := range out.Events {
		tellEvent(n.about(r), e)
	}
	if r.HI != nil {
		if out.ModelErr != nil && !n.modelFailing {
			say(n.about(r).With(systemd.Subject(r.Bearing+" model")), slog.LevelError,
				"%s: the model failed: %v. HI and stage go on without RUL; check the model bundle.",
				r.Bearing, out.ModelErr)
		}
		n.modelFailing = out.ModelErr != nil
	}
	if n.summaryEvery > 0 && n.untilSummary <= 0 {
		n.untilSummary = n.summaryEvery
		g := mostUrgent(r)
		evidence := ""
		if r.Fault != nil {
			evidence = " The part's " + out.Diagnosis.Evidence() + "."
		}
		say(n.about(r), min(g.level, slog.LevelWarn), "%s%s%s", r.Summary(), evidence, g.advice)
	}
	n.untilSummary -= span
}

func (n *narrator) tellActions(events []monitor.Event) {
	for _, e := range events {
		tellEvent(n.about(monitor.Reading{Header: e.Header}), e)
	}
}

func tellEvent(log *slog.Logger, e monitor.Event) {
	g, who := guidances[e.To], e.Bearing
	switch e.Changed {
	case monitor.ConditionChanged:
		// Apart, so that a machine which often reverses does not hold back a fault or a seizure.
		subject := "condition"
		if fault := health.SensorFault.String(); e.To == fault || e.From == fault {
			subject = "sensors"
		} else if mayBeSeized(e.Header) {
			subject, g = "seizure", seizureGuidance
		}
		log = log.With(systemd.Subject(who + " " + subject))
	case monitor.SourceChanged:
		say(log.With(systemd.Subject(who+" source")), sourceGuidance.level, "%s: %s.%s",
			who, e.Reason, sourceGuidance.advice)
		return
	case monitor.FaultChanged:
		g = faultGuidance
		if e.To == monitor.NoFault {
			g = guidance{}
		}
		say(log.With(systemd.Subject(who+" fault")), g.level, "%s: at %.1f running hours, %s.%s",
			who, e.RunningHours, e.Reason, g.advice)
		return
	case monitor.ToneChanged, monitor.LearningChanged, monitor.SpeedChanged:
		say(log.With(systemd.Subject(who+" "+e.Changed)), g.level, "%s: %s.%s", who, e.Reason, g.advice)
		return
	case monitor.Acknowledged, monitor.WasReset:
		say(log, systemd.LevelNotice, "%s", e.Summary())
		return
	case monitor.ChannelChanged:
		who = fmt.Sprintf("%s channel %d", who, *e.Channel)
		log = log.With(systemd.Subject(who))
		if e.To != monitor.ChannelOK {
			g = channelGuidance
		}
	}
	if e.Changed == monitor.StageChanged && e.RULHours != nil {
		e.Reason += "; " + e.HoursLeft()
	}
	say(log, g.level, "%s: now %s (was %s) at %.1f running hours: %s.%s",
		who, e.To, e.From, e.RunningHours, e.Reason, g.advice)
}

func mayBeSeized(h monitor.Header) bool {
	return h.ConditionCode == int(health.Stopped) && h.StageCode >= int(health.Degrading)
}

// mostUrgent returns the guidance for whatever alarm or fault stands.
func mostUrgent(r monitor.Reading) (most guidance) {
	standing := []guidance{guidances[r.Stage], guidances[r.Condition]}
	if r.StageCode == int(health.Critical) && r.ConditionCode == int(health.Stopped) {
		standing[0].advice = " Leave the machine stopped, and inspect the bearing."
	}
	if r.FaultyChannels > 0 {
		standing = append(standing, channelGuidance)
	}
	for _, g := range standing {
		if g.level > most.level {
			most = g
		}
	}
	return most
}

// about returns the log with a reading's journal fields. What is unknown is left out.
func (n *narrator) about(r monitor.Reading) *slog.Logger {
	fields := []any{"BEARING", r.Bearing, "STAGE", r.Stage, "CONDITION", r.Condition, "SEQ", r.Seq}
	if r.HI != nil {
		fields = append(fields, "HI", fmt.Sprintf("%.4f", *r.HI))
	}
	if r.Fault != nil {
		fields = append(fields, "FAULT", *r.Fault)
	}
	if r.RULHIWSAN != nil {
		fields = append(fields, "RUL_HIWSAN", fmt.Sprintf("%.3f", *r.RULHIWSAN))
	}
	if r.RULHours != nil {
		fields = append(fields, "RUL_HOURS", fmt.Sprintf("%.2f", *r.RULHours))
	}
	return n.log.With(fields...)
}

func say(log *slog.Logger, level slog.Level, format string, args ...any) {
	log.Log(context.Background(), level, fmt.Sprintf(format, args...))
}
