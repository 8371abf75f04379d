package eventlog

import (
	"fmt"
	"log/slog"
	"time"

	"edged/health"
	"edged/internal/advice"
	"edged/internal/monitor"
	"edged/systemd"
)

// Bearing logs one bearing's events and summaries.
type Bearing struct {
	log          *slog.Logger
	summaryEvery time.Duration
	untilSummary time.Duration
	modelFailing bool
}

// NewBearing takes the signal time between summaries, or 0 for none.
func NewBearing(log *slog.Logger, summaryEvery time.Duration) *Bearing {
	return &Bearing{log: log, summaryEvery: summaryEvery}
}

// Start logs the state that the bearing goes on from.
func (l *Bearing) Start(b *monitor.Bearing) {
	s := &b.State
	log := l.log.With("BEARING", b.Settings.Name, "STAGE", s.Health.Stage.String())
	if s.Seq == 0 {
		say(log, slog.LevelInfo,
			"%s: new bearing. Learning its healthy vibration, which takes at least %d running snapshots.",
			b.Settings.Name, health.LeastLearningSnapshots)
		return
	}
	g := advice.For(s.Health.Stage.String())
	fault := ""
	if s.Diagnosis.Fault != "" {
		fault = "; " + s.DescribeFault()
	}
	say(log, g.Level, "%s: resuming after reading %d, %s at %.1f running hours%s.%s",
		b.Settings.Name, s.Seq, s.Health.Stage, s.Age.Hours(), fault, g.Text)
}

// Snapshot logs what came of one that stands for this much time.
func (l *Bearing) Snapshot(out monitor.Outcome, span time.Duration) {
	r := out.Reading
	for _, e := range out.Events {
		logEvent(l.about(r), e)
	}
	if r.HI != nil {
		if out.ModelErr != nil && !l.modelFailing {
			say(l.about(r).With(systemd.Subject(r.Bearing+" model")), slog.LevelError,
				"%s: the model failed: %v. HI and stage go on without RUL; check the model bundle.",
				r.Bearing, out.ModelErr)
		}
		l.modelFailing = out.ModelErr != nil
	}
	if l.summaryEvery > 0 && l.untilSummary <= 0 {
		l.untilSummary = l.summaryEvery
		g := advice.MostUrgent(r)
		evidence := ""
		if r.Fault != nil {
			evidence = " The part's " + out.Diagnosis.Evidence() + "."
		}
		say(l.about(r), min(g.Level, slog.LevelWarn), "%s%s%s", r.Summary(), evidence, g.Text)
	}
	l.untilSummary -= span
}

// Action logs the events of an ack or a reset.
func (l *Bearing) Action(events []monitor.Event) {
	for _, e := range events {
		logEvent(l.about(monitor.Reading{Header: e.Header}), e)
	}
}

func logEvent(log *slog.Logger, e monitor.Event) {
	g, who := advice.For(e.To), e.Bearing
	switch e.Changed {
	case monitor.ConditionChanged:
		// Apart, so that a machine which often reverses does not hold back a fault or a seizure.
		subject := "condition"
		if fault := health.SensorFault.String(); e.To == fault || e.From == fault {
			subject = "sensors"
		} else if advice.MayBeSeized(e.Header) {
			subject, g = "seizure", advice.Seizure
		}
		log = log.With(systemd.Subject(who + " " + subject))
	case monitor.SourceChanged:
		say(log.With(systemd.Subject(who+" source")), advice.LikelySource.Level, "%s: %s.%s",
			who, e.Reason, advice.LikelySource.Text)
		return
	case monitor.FaultChanged:
		g = advice.NamedPart
		if e.To == monitor.NoFault {
			g = advice.Guidance{}
		}
		say(log.With(systemd.Subject(who+" fault")), g.Level, "%s: at %.1f running hours, %s.%s",
			who, e.RunningHours, e.Reason, g.Text)
		return
	case monitor.ToneChanged, monitor.LearningChanged, monitor.SpeedChanged:
		say(log.With(systemd.Subject(who+" "+e.Changed)), g.Level, "%s: %s.%s", who, e.Reason, g.Text)
		return
	case monitor.Acknowledged, monitor.WasReset:
		say(log, systemd.LevelNotice, "%s", e.Summary())
		return
	case monitor.ChannelChanged:
		who = fmt.Sprintf("%s channel %d", who, *e.Channel)
		log = log.With(systemd.Subject(who))
		if e.To != monitor.ChannelOK {
			g = advice.FaultyChannel
		}
	}
	if e.Changed == monitor.StageChanged && e.RULHours != nil {
		e.Reason += "; " + e.DescribeRUL()
	}
	say(log, g.Level, "%s: now %s (was %s) at %.1f running hours: %s.%s",
		who, e.To, e.From, e.RunningHours, e.Reason, g.Text)
}

// about returns the log with a reading's journal fields. What is unknown is left out.
func (l *Bearing) about(r monitor.Reading) *slog.Logger {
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
	return l.log.With(fields...)
}
