package metrics

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/stat"

	"edged/internal/hours"
)

// FewestForTrend is the least number of readings that can show whether an estimate falls.
const FewestForTrend = 3

// Hours describes the estimates of one life's RUL, or is a mean over lives.
type Hours struct {
	Readings int `json:"readings"`
	// Correlation is Spearman's, with the truth. Falls is 1 if that is positive.
	Correlation float64 `json:"rank_correlation"`
	Falls       float64 `json:"falls"`
	// OffBy is the exponential of the mean absolute log error, and Ratio that of the mean log of high over low.
	OffBy    float64 `json:"off_by"`
	Ratio    float64 `json:"high_low_ratio"`
	Coverage float64 `json:"coverage"`
	// Score is the mean IntervalScore.
	Score float64 `json:"interval_score"`
}

// JudgeHours takes truths above 0. It returns nil for too few.
func JudgeHours(estimates []hours.Estimate, truths []float64) *Hours {
	if len(truths) < FewestForTrend {
		return nil
	}
	h, weight := &Hours{Readings: len(truths)}, 1/float64(len(truths))
	medians := make([]float64, len(truths))
	for i, e := range estimates {
		medians[i] = e.Hours
		h.OffBy += weight * math.Abs(math.Log(e.Hours/truths[i]))
		h.Ratio += weight * math.Log(e.High/e.Low)
		h.Score += weight * IntervalScore(e.Low, e.High, truths[i], hours.Tail)
		if e.Low <= truths[i] && truths[i] <= e.High {
			h.Coverage += weight
		}
	}
	h.OffBy, h.Ratio = math.Exp(h.OffBy), math.Exp(h.Ratio)
	h.Correlation = RankCorrelation(medians, truths)
	if h.Correlation > 0 {
		h.Falls = 1
	}
	return h
}

// MeanHours gives each life the same weight, and averages factors by their logs. It leaves
// out those that are nil, and returns nil if all are.
func MeanHours(lives []*Hours) *Hours {
	lives = slices.DeleteFunc(slices.Clone(lives), func(h *Hours) bool { return h == nil })
	if len(lives) == 0 {
		return nil
	}
	mean, weight := &Hours{OffBy: 1, Ratio: 1}, 1/float64(len(lives))
	for _, h := range lives {
		mean.Readings += h.Readings
		mean.Correlation += weight * h.Correlation
		mean.Falls += weight * h.Falls
		mean.OffBy *= math.Pow(h.OffBy, weight)
		mean.Ratio *= math.Pow(h.Ratio, weight)
		mean.Coverage += weight * h.Coverage
		mean.Score += weight * h.Score
	}
	return mean
}

// RankCorrelation is Spearman's, and 0 if either series is constant.
func RankCorrelation(x, y []float64) float64 {
	correlation := stat.Correlation(ranks(x), ranks(y), nil)
	if math.IsNaN(correlation) {
		return 0
	}
	return correlation
}

// ranks gives equal values the mean of their ranks.
func ranks(values []float64) []float64 {
	sorted := slices.Sorted(slices.Values(values))
	all := make([]float64, len(values))
	for i, value := range values {
		below := sort.SearchFloat64s(sorted, value)
		upTo := sort.Search(len(sorted), func(j int) bool { return sorted[j] > value })
		all[i] = float64(below+upTo) / 2
	}
	return all
}
