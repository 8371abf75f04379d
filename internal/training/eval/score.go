// Package eval scores bundles on lives, beside baselines that see no vibration,
// and writes the report of `train eval`.
package eval

import (
	"cmp"
	"context"
	"slices"

	"gonum.org/v1/gonum/stat"

	"edged/internal/modelbundle"
	"edged/internal/monitor"
	"edged/internal/training/learn"
	"edged/internal/training/life"
	"edged/internal/training/metrics"
)

// missedAfter is the fraction of a life after which an onset comes too late to count.
const missedAfter = 0.98

// Score is how a bundle did on one life, over every running snapshot. A share that
// is still null counts as 1.
type Score struct {
	life.Info
	Model string `json:"model"`
	// Seen is how the bundle's training saw the life: "labelled", "unlabelled" or "".
	Seen string `json:"seen"`
	// ExpectedLife is the user's, or else the typical life of the others of its rig, or 0.
	ExpectedLife float64 `json:"expected_life_hours"`
	// HIWSAN and ASH are nil if the bundle lacks that model, or the life did not fail.
	HIWSAN *HIWSANScore `json:"rul_hiwsan"`
	ASH    *ASHScore    `json:"rul_ash"`
	// RULHours is nil if the bundle gives no hours, or the life did not fail.
	RULHours *HoursScore `json:"rul_hours"`
	Alarms   Alarms      `json:"alarms"`
	// The indicators are judged over the snapshots that have one.
	HI        metrics.Quality `json:"hi"`
	HIEncoder metrics.Quality `json:"hi_encoder"`
	RMS       metrics.Quality `json:"rms"`

	life *life.Life
	// informed are the forecasts with the expected life, and the same without one.
	forecasts, informed []monitor.Forecast
}

// HIWSANScore is for the fraction of the whole life that is left.
type HIWSANScore struct {
	metrics.Errors
	AgeOnly metrics.Errors `json:"age_only"`
	// Constant always answers one half.
	Constant metrics.Errors `json:"constant"`
	// Informed is with the expected life, and InformedAgeOnly the life distribution's. They are nil without one.
	Informed        *metrics.Errors `json:"with_expected_life"`
	InformedAgeOnly *metrics.Errors `json:"age_only_with_expected_life"`
}

// ASHScore is for the fraction of the life after onset that is left.
type ASHScore struct {
	// FPT is the onset as a fraction of the life, and 1 if there was none.
	FPT float64 `json:"fpt"`
	// Missed is true if the onset came too late. Its MSE is then small for any model.
	Missed bool `json:"missed"`
	// Last is the answer at the last snapshot, where the truth is 0.
	Last float64 `json:"last"`
	Pair
	// AgeOnly goes by the time since the onset, and Constant answers one half after it.
	AgeOnly  Pair `json:"age_since_onset"`
	Constant Pair `json:"constant"`
}

// Pair holds an MSE over the whole life, and over the snapshots after the onset.
type Pair struct {
	MSE        float64 `json:"mse"`
	AfterOnset float64 `json:"mse_after_onset"`
}

// Run scores each life through the daemon's forecaster and a bundle's ONNX files.
func Run(ctx context.Context, bundle *modelbundle.Bundle, lives ...*life.Life) (scores []Score, err error) {
	record, err := learn.RecordOf(bundle)
	if err != nil {
		return nil, err
	}
	known := slices.Concat(life.Infos(lives), record.Labelled)
	twice := slices.Clone(lives)
	expected := make([]float64, len(lives))
	for _, l := range lives {
		if hours := cmp.Or(l.Expected, l.ExpectedLife(known)); hours > 0 {
			twice = append(twice, l)
			expected = append(expected, hours)
		}
	}
	forecasts, err := life.ForecastEach(ctx, bundle, twice, expected)
	if err != nil {
		return nil, err
	}
	for i, l := range lives {
		s := Judge(l, forecasts[i], record.Labelled)
		s.Model, s.Seen = bundle.ID(), record.Saw(l.Info)
		if again := len(lives) + slices.Index(twice[len(lives):], l); again >= len(lives) {
			s.inform(expected[again], forecasts[again])
		}
		if l.Failed && bundle.RemainingLife() != nil {
			s.RULHours = s.judgeHours()
		}
		scores = append(scores, s)
	}
	return scores, nil
}

// inform adds the forecasts that were made with an expected life.
func (s *Score) inform(expectedLife float64, forecasts []monitor.Forecast) {
	s.ExpectedLife, s.informed = expectedLife, forecasts
	if s.HIWSAN != nil {
		s.HIWSAN.Informed = new(metrics.Compare(shares(forecasts, hiwsanOf), s.each(s.Left)))
		s.HIWSAN.InformedAgeOnly = new(metrics.Compare(shares(s.ageOnlyForecasts(), hiwsanOf), s.each(s.Left)))
	}
}

// Judge scores forecasts. The baselines learn from the training lives.
func Judge(l *life.Life, forecasts []monitor.Forecast, training []life.Info) Score {
	s := Score{Info: l.Info, Alarms: JudgeAlarms(l), life: l, forecasts: forecasts, informed: forecasts}
	var hi, rms []float64
	for _, p := range l.Observed() {
		hi = append(hi, p.Observation.HI)
		rms = append(rms, p.RMS)
	}
	s.HI = metrics.Judge(hi)
	s.RMS = metrics.Judge(rms)
	s.HIEncoder = s.EncoderQuality(metrics.MinMax)
	if last := forecasts[len(forecasts)-1]; l.Failed && last.RULHIWSAN != nil {
		truths := s.each(l.Left)
		s.HIWSAN = &HIWSANScore{
			Errors: metrics.Compare(shares(s.forecasts, hiwsanOf), truths),
			AgeOnly: metrics.Compare(s.each(func(hours float64) float64 {
				return leftByAge(hours, training)
			}), truths),
			Constant: metrics.Compare(s.each(func(float64) float64 { return 0.5 }), truths),
		}
	}
	if last := forecasts[len(forecasts)-1]; l.Failed && last.RULASH != nil {
		s.ASH = s.judgeASH(training)
	}
	return s
}

// EncoderQuality judges HIWSAN's Wasserstein HI under a scaling.
func (s Score) EncoderQuality(scaling metrics.Scaling) metrics.Quality {
	var distances []float64
	for _, f := range s.forecasts {
		if f.RULHIWSAN != nil {
			distances = append(distances, f.Distance)
		}
	}
	return metrics.Judge(scaling.Apply(distances))
}

// MAEAfterOnset returns HIWSAN's error from the onset on.
func (s Score) MAEAfterOnset() float64 {
	first := s.onsetIndex()
	return metrics.Compare(shares(s.forecasts, hiwsanOf)[first:], s.each(s.Left)[first:]).MAE
}

func (s Score) onsetIndex() int {
	if first := slices.IndexFunc(s.life.Points, s.life.OnsetReached); first >= 0 {
		return first
	}
	return len(s.life.Points)
}

func (s Score) judgeASH(training []life.Info) *ASHScore {
	onset := s.Hours
	first := s.onsetIndex()
	truths := s.each(s.LeftAfterOnset)
	if s.OnsetHours != nil {
		onset = *s.OnsetHours
	}
	estimates := shares(s.forecasts, ashOf)
	pair := func(estimates []float64) Pair {
		return Pair{metrics.Compare(estimates, truths).MSE, metrics.Compare(estimates[first:], truths[first:]).MSE}
	}
	baseline := func(after func(sinceOnset float64) float64) Pair {
		return pair(s.each(func(hours float64) float64 {
			if hours <= onset {
				return 1
			}
			return after(hours - onset)
		}))
	}
	return &ASHScore{
		FPT: onset / s.Hours, Missed: onset/s.Hours > missedAfter,
		Last: estimates[len(estimates)-1], Pair: pair(estimates),
		AgeOnly:  baseline(func(hours float64) float64 { return leftSinceOnset(hours, training) }),
		Constant: baseline(func(float64) float64 { return 0.5 }),
	}
}

func hiwsanOf(f monitor.Forecast) *float32 { return f.RULHIWSAN }
func ashOf(f monitor.Forecast) *float32    { return f.RULASH }

func shares(forecasts []monitor.Forecast, of func(monitor.Forecast) *float32) []float64 {
	shares := slices.Repeat([]float64{1}, len(forecasts))
	for i, f := range forecasts {
		if share := of(f); share != nil {
			shares[i] = float64(*share)
		}
	}
	return shares
}

// each returns a function of the age at each point.
func (s Score) each(of func(hours float64) float64) []float64 {
	values := make([]float64, len(s.life.Points))
	for i, p := range s.life.Points {
		values[i] = of(p.Hours)
	}
	return values
}

// leftByAge is the median fraction of life left among the lives that outlived this
// age, and 0 if none did.
func leftByAge(hours float64, lives []life.Info) float64 {
	var shares []float64
	for _, l := range lives {
		if l.Hours > hours {
			shares = append(shares, l.Left(hours))
		}
	}
	if len(shares) == 0 {
		return 0
	}
	return metrics.Median(shares)
}

// leftSinceOnset is the like for the time since onset. It takes the mean, which is
// the better answer under a squared error.
func leftSinceOnset(hours float64, lives []life.Info) float64 {
	var shares []float64
	for _, l := range lives {
		if l.OnsetHours != nil && l.Hours > *l.OnsetHours+hours {
			shares = append(shares, l.LeftAfterOnset(*l.OnsetHours+hours))
		}
	}
	if len(shares) == 0 {
		return 0
	}
	return stat.Mean(shares, nil)
}
