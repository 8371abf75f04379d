package eval

import (
	"cmp"
	"math"

	"edged/internal/hours"
	"edged/internal/monitor"
	"edged/internal/training/metrics"
)

// HoursScore is for rul_hours. The last reading, which has no time left, is not scored.
// A part is nil if it has under three readings with an estimate.
type HoursScore struct {
	// Whole is over the whole life and Damage over the readings in alarm, both with the expected life.
	Whole  *metrics.Hours `json:"whole_life"`
	Damage *metrics.Hours `json:"damage_phase"`
	// Unaided is over the readings in alarm, with no expected life.
	Unaided *metrics.Hours `json:"damage_phase_without_expected_life"`
	// AgeOnly and AgeOnlyDamage are the life distribution's, on the same readings.
	AgeOnly       *metrics.Hours `json:"age_only_whole_life"`
	AgeOnlyDamage *metrics.Hours `json:"age_only_damage_phase"`
}

func (s Score) judgeHours() *HoursScore {
	h := &HoursScore{Unaided: s.judgeEstimates(s.forecasts, true)}
	if s.ExpectedLife > 0 {
		byAge := s.ageOnlyForecasts()
		h.Whole = s.judgeEstimates(s.informed, false)
		h.Damage = s.judgeEstimates(s.informed, true)
		h.AgeOnly = s.judgeEstimates(byAge, false)
		h.AgeOnlyDamage = s.judgeEstimates(byAge, true)
	}
	return h
}

func (s Score) judgeEstimates(forecasts []monitor.Forecast, onlyDamaged bool) *metrics.Hours {
	var estimates []hours.Estimate
	var truths []float64
	for i, p := range s.life.Points {
		if e := forecasts[i].Hours; e != nil && p.Hours < s.Hours && (p.Damaged() || !onlyDamaged) {
			estimates = append(estimates, *e)
			truths = append(truths, s.Hours-p.Hours)
		}
	}
	return metrics.JudgeHours(estimates, truths)
}

// ageOnlyForecasts are those of the age against the expected life, which must be known.
func (s Score) ageOnlyForecasts() []monitor.Forecast {
	model := hours.Model{Life: hours.UsualLife}
	all := make([]monitor.Forecast, len(s.life.Points))
	for i, p := range s.life.Points {
		left := model.Estimate(hours.Evidence{Age: p.Hours, ExpectedLife: s.ExpectedLife})
		all[i] = monitor.Forecast{Hours: left, RULHIWSAN: new(float32(left.Hours / (p.Hours + left.Hours)))}
	}
	return all
}

// phase is one part of a HoursScore, with its baseline.
type phase struct {
	name           string
	model, ageOnly func(*HoursScore) *metrics.Hours
}

var (
	wholeLife = phase{
		"whole life, with the expected life",
		func(h *HoursScore) *metrics.Hours { return h.Whole },
		func(h *HoursScore) *metrics.Hours { return h.AgeOnly },
	}
	damagePhase = phase{
		"damage phase, with the expected life",
		func(h *HoursScore) *metrics.Hours { return h.Damage },
		func(h *HoursScore) *metrics.Hours { return h.AgeOnlyDamage },
	}
	unaidedPhase = phase{
		"damage phase, with no expected life",
		func(h *HoursScore) *metrics.Hours { return h.Unaided },
		damagePhase.ageOnly,
	}
)

// meanHours returns nil if no life has that part.
func meanHours(scores []Score, part func(*HoursScore) *metrics.Hours) *metrics.Hours {
	var all []*metrics.Hours
	for _, s := range scores {
		all = append(all, part(cmp.Or(s.RULHours, new(HoursScore))))
	}
	return metrics.MeanHours(all)
}

func hoursColumn(name, format string, part func(*HoursScore) *metrics.Hours, pick func(*metrics.Hours) float64) column {
	return column{name, format, func(scores []Score) float64 {
		if h := meanHours(scores, part); h != nil {
			return pick(h)
		}
		return math.NaN()
	}}
}

func hoursTable(rate string, p phase, scores []Score) Table {
	const note = "Falls: the rank correlation with the truth is positive. " +
		"Off by: exp of the mean absolute log error. The interval should hold the truth in 80%."
	return tabulate("rul_hours"+rate+": "+p.name, note, scores, hoursColumns(p))
}

func hoursColumns(p phase) []column {
	offBy := func(h *metrics.Hours) float64 { return h.OffBy }
	return []column{
		hoursColumn("falls", "%.0f%%", p.model, func(h *metrics.Hours) float64 { return 100 * h.Falls }),
		hoursColumn("correlation", "%.2f", p.model, func(h *metrics.Hours) float64 { return h.Correlation }),
		hoursColumn("off by", "%.2f", p.model, offBy),
		hoursColumn("high/low", "%.1f", p.model, func(h *metrics.Hours) float64 { return h.Ratio }),
		hoursColumn("holds the truth", "%.0f%%", p.model, func(h *metrics.Hours) float64 { return 100 * h.Coverage }),
		hoursColumn("age only: off by", "%.2f", p.ageOnly, offBy),
	}
}
