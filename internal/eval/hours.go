package eval

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"edged/internal/hours"
	"edged/internal/life"
	"edged/internal/metrics"
)

// HoursScore is for rul_hours over the last 30% of a life. The last reading, which
// has no hours left, is not scored.
type HoursScore struct {
	Readings int `json:"readings"`
	// Given counts those with an interval. The rest of the figures are over them, and 0 without any.
	Given    int     `json:"given"`
	Coverage float64 `json:"coverage"`
	// Ratio is the median of high over low.
	Ratio float64 `json:"high_low_ratio"`
	Score float64 `json:"interval_score"`
	// AgeOnly is the score of multiples of the age, calibrated in the same way, and
	// Survivors that of the hours left to the training lives that outlived this age.
	AgeOnly   float64 `json:"age_only_score"`
	Survivors float64 `json:"survivors_score"`
	// CoverageFromOnset is over the whole life.
	CoverageFromOnset float64 `json:"coverage_from_onset"`
}

func (s Score) judgeHours(training []life.Info) *HoursScore {
	h, byAge := new(HoursScore), ageMultiples(training)
	var ratios []float64
	var givenEver float64
	for i, p := range s.life.Points[:len(s.life.Points)-1] {
		interval, left, late := s.forecasts[i].Hours, s.Hours-p.Hours, p.Hours >= metrics.LateFrom*s.Hours
		if late {
			h.Readings++
		}
		if interval == nil {
			continue
		}
		held := 0.0
		if left >= interval.Low && left <= interval.High {
			held = 1
		}
		if givenEver, h.CoverageFromOnset = givenEver+1, h.CoverageFromOnset+held; !late {
			continue
		}
		score := func(i hours.Interval) float64 { return metrics.IntervalScore(i.Low, i.High, left, hours.Tail) }
		multiples := hours.Interval{Low: byAge.Low * p.Hours, High: byAge.High * p.Hours}
		h.Given, h.Coverage, ratios = h.Given+1, h.Coverage+held, append(ratios, interval.High/interval.Low)
		h.Score, h.AgeOnly, h.Survivors = h.Score+score(*interval), h.AgeOnly+score(multiples), h.Survivors+score(leftToSurvivors(p.Hours, training, multiples))
	}
	if given := float64(h.Given); given > 0 {
		h.Coverage, h.Score, h.AgeOnly, h.Survivors = h.Coverage/given, h.Score/given, h.AgeOnly/given, h.Survivors/given
		h.Ratio, h.CoverageFromOnset = metrics.Median(ratios), h.CoverageFromOnset/givenEver
	}
	return h
}

// ageMultiples returns the interval of the hours left against the age, over the
// training lives after their onsets. Without any, an age is anywhere in a life.
func ageMultiples(training []life.Info) (multiples hours.Interval) {
	const steps = 1000
	var ratios, weights []float64
	for _, l := range training {
		for step := 0.5; step < steps && l.OnsetHours != nil; step++ {
			if share := step / steps; share*l.Hours >= *l.OnsetHours {
				ratios, weights = append(ratios, (1-share)/share), append(weights, metrics.Urgency(share))
			}
		}
	}
	if ratios == nil {
		return hours.Interval{Low: hours.Tail / (1 - hours.Tail), High: (1 - hours.Tail) / hours.Tail}
	}
	multiples.Low, multiples.High = metrics.Bounds(ratios, weights, hours.Tail)
	return multiples
}

// leftToSurvivors returns the spare interval if fewer than two lives outlived the age.
func leftToSurvivors(age float64, training []life.Info, spare hours.Interval) hours.Interval {
	var left []float64
	for _, l := range training {
		if l.Hours > age {
			left = append(left, l.Hours-age)
		}
	}
	if len(left) < 2 {
		return spare
	}
	slices.Sort(left)
	return hours.Interval{Low: stat.Quantile(hours.Tail, stat.LinInterp, left, nil), High: stat.Quantile(1-hours.Tail, stat.LinInterp, left, nil)}
}

// ofHours picks a figure that needs readings with an interval.
func ofHours(pick func(*HoursScore) float64) measure {
	return func(s Score) float64 {
		if s.RULHours == nil || s.RULHours.Given == 0 {
			return math.NaN()
		}
		return pick(s.RULHours)
	}
}

var (
	hoursCoverage = ofHours(func(h *HoursScore) float64 { return 100 * h.Coverage })
	hoursColumns  = []column{
		{"given", "%.0f%%", func(s Score) float64 {
			if s.RULHours == nil {
				return math.NaN()
			}
			return 100 * float64(s.RULHours.Given) / float64(s.RULHours.Readings)
		}},
		{"holds the truth", "%.0f%%", hoursCoverage},
		{"high/low", "%.0f", ofHours(func(h *HoursScore) float64 { return h.Ratio })},
		{"interval score", "%.2f", ofHours(func(h *HoursScore) float64 { return h.Score })},
		{"age only", "%.2f", ofHours(func(h *HoursScore) float64 { return h.AgeOnly })},
		{"survivors", "%.2f", ofHours(func(h *HoursScore) float64 { return h.Survivors })},
		{"holds, from onset", "%.0f%%", ofHours(func(h *HoursScore) float64 { return 100 * h.CoverageFromOnset })},
	}
)

// hoursTable adds a row in which each reading counts once, and not each life.
func hoursTable(title string, scores []Score) Table {
	t := tabulate(title, "Over the last 30% of each life. The interval should hold the truth in 80%; a lower score is better.", scores, hoursColumns)
	var all HoursScore
	for _, s := range unseen(scores) {
		if h := s.RULHours; h != nil {
			all.Readings, all.Given = all.Readings+h.Readings, all.Given+h.Given
		}
	}
	if len(t.Rows) < 2 || all.Given == 0 {
		return t
	}
	row := []string{"their readings together", hoursColumns[0].cell(Score{RULHours: &all})}
	for _, c := range hoursColumns[1 : len(hoursColumns)-1] {
		var values, weights []float64
		for _, s := range unseen(scores) {
			if value := c.measure(s); !math.IsNaN(value) {
				values, weights = append(values, value), append(weights, float64(s.RULHours.Given))
			}
		}
		row = append(row, c.print(stat.Mean(values, weights)))
	}
	t.Rows = append(t.Rows, append(row, "-"))
	return t
}
