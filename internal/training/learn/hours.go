package learn

import (
	"cmp"
	"math"
	"slices"

	"edged/internal/hours"
	"edged/internal/monitor"
	"edged/internal/training/life"
	"edged/internal/training/metrics"
)

// FewestToCalibrate is the least number of damaged bearings that give a model of remaining life.
const FewestToCalibrate = 3

// sampledReadings of each phase stand for a life.
const sampledReadings = 40

// history is one failed life as the model of remaining life sees it.
type history struct {
	life.Info
	// whole holds readings at even steps of the life, and damaged of its damage phase.
	whole, damaged []hours.Evidence
	failureLevel   float64
}

// newHistory takes the forecasts of networks that were not trained on the life, or nil.
func newHistory(l *life.Life, forecasts []monitor.Forecast) history {
	h := history{Info: l.Info}
	for i, growth := range l.Growths() {
		h.failureLevel = growth.Level.Peak
		if growth.Age == l.Hours {
			break // no time is left to take the log of
		}
		e := hours.Evidence{Growth: growth}
		if forecasts != nil {
			e.HIWSAN, e.ASH = forecasts[i].RULHIWSAN, forecasts[i].RULASH
		}
		h.whole = append(h.whole, e)
		if growth.Damaged() {
			h.damaged = append(h.damaged, e)
		}
	}
	h.whole = sampled(h.whole)
	h.damaged = sampled(h.damaged)
	return h
}

func sampled(all []hours.Evidence) (some []hours.Evidence) {
	count := min(len(all), sampledReadings)
	for i := range count {
		some = append(some, all[(2*i+1)*len(all)/(2*count)])
	}
	return some
}

// judge scores a model on some of the readings.
func (h history) judge(m hours.Model, readings []hours.Evidence, expectedLife float64) *metrics.Hours {
	var estimates []hours.Estimate
	var truths []float64
	for _, e := range readings {
		e.ExpectedLife = expectedLife
		estimates = append(estimates, *m.Estimate(e))
		truths = append(truths, h.Hours-e.Age)
	}
	return metrics.JudgeHours(estimates, truths)
}

func (h history) hasNetworks() bool {
	return slices.ContainsFunc(h.damaged, func(e hours.Evidence) bool { return e.HIWSAN != nil || e.ASH != nil })
}

// others returns the histories of the other bearings.
func (h history) others(all []history) []history {
	return slices.DeleteFunc(slices.Clone(all), func(other history) bool { return other.SharesSignalWith(h.Info) })
}

func countBearings(all []history) (count int) {
	for i, h := range all {
		if len(h.others(all[:i])) == i {
			count++
		}
	}
	return count
}

// candidate is a choice of settings, with its score on lives that were left out.
type candidate[T any] struct {
	choice T
	score  *metrics.Hours
}

// best returns the candidate with the least loss among those whose estimate falls in a share
// of the lives. If none does, it is among those that come nearest.
func best[T any](candidates []candidate[T], falls float64, loss func(*metrics.Hours) float64) candidate[T] {
	const rounding = 1e-9
	shortfall := func(c candidate[T]) float64 { return math.Round(max(falls-c.score.Falls, 0)/rounding) * rounding }
	return slices.MinFunc(candidates, func(a, b candidate[T]) int {
		return cmp.Or(cmp.Compare(shortfall(a), shortfall(b)), cmp.Compare(loss(a.score), loss(b.score)))
	})
}

// fitHours returns nil for too few bearings with a damage phase. Each setting is chosen by
// leaving out these lives in turn.
func fitHours(all []history) (*hours.Model, *Ablation) {
	damaged := slices.DeleteFunc(slices.Clone(all), func(h history) bool {
		return len(h.damaged) < metrics.FewestForTrend
	})
	if countBearings(damaged) < FewestToCalibrate {
		return nil, nil
	}
	damage, ablation := fitDamage(damaged)
	return &hours.Model{Life: chooseLife(all, damage), Damage: damage, Lives: countBearings(all)}, &ablation
}

// lifeChoices returns the distributions to choose from. Under a shape of 1.3 the estimate hardly
// falls with age, and the interval is too wide to plan by.
func lifeChoices() (all []hours.Life) {
	for _, shape := range []float64{1.3, 1.6, 2, 3, 5} {
		for _, delay := range []float64{0, 0.25, 0.5} {
			for _, acceleration := range []float64{0, 0.5, 1, 1.5} {
				all = append(all, hours.Life{Shape: shape, Delay: delay, Acceleration: acceleration})
			}
		}
	}
	return all
}

// fallingLives is the share of lives in which the estimate must count down from start to end.
const fallingLives = 0.95

// chooseLife scores each life with the expected life that the others of its rig give it.
func chooseLife(all []history, damage hours.Damage) hours.Life {
	var infos []life.Info
	for _, h := range all {
		infos = append(infos, h.Info)
	}
	var candidates []candidate[hours.Life]
	for _, choice := range lifeChoices() {
		var scores []*metrics.Hours
		for _, h := range all {
			if expected := h.ExpectedLife(infos); expected > 0 {
				scores = append(scores, h.judge(hours.Model{Life: choice, Damage: damage}, h.whole, expected))
			}
		}
		mean := metrics.MeanHours(scores)
		if mean == nil {
			return hours.UsualLife // no rig has two lives
		}
		candidates = append(candidates, candidate[hours.Life]{choice, mean})
	}
	return best(candidates, fallingLives, weightedIntervalScore).choice
}

// weightedIntervalScore is Bracher's: the pinball loss of the median and of both ends, but for a factor.
func weightedIntervalScore(h *metrics.Hours) float64 { return math.Log(h.OffBy)/2 + hours.Tail*h.Score }
