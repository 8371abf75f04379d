package learn

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"edged/internal/hours"
	"edged/internal/training/metrics"
)

const (
	// Both parts of the loss are rounded off over this much of a log.
	softness = 0.3
	// ridge draws the weights towards the prior's, as strongly as a tenth of a life does.
	ridge = 0.1
	// leastFailureSpread keeps a few bearings that failed alike from making the level a certainty.
	leastFailureSpread = 0.1
	// fallingPhases is the share of the damage phases in which the estimate must count down.
	fallingPhases = 0.8
)

var (
	// priorWeights are a straight line to the failure level.
	priorWeights = hours.Terms{hours.DistanceTerm: 1}
	trendWeights = []float64{0.2, 0.4, 0.6, 0.8, 1.2}
)

// damageSettings are chosen on lives that are left out.
type damageSettings struct {
	// trendWeight is that of an estimate which fails to count down, against that of its error. Least
	// error alone makes the estimate a multiple of the time elapsed, which rises.
	trendWeight float64
	// networks lets their fractions of life count.
	networks bool
}

// tryOn scores the settings on each life, with the weights of the others.
func (s damageSettings) tryOn(all []history) candidate[damageSettings] {
	var scores []*metrics.Hours
	for _, h := range all {
		scores = append(scores, h.judge(hours.Model{Damage: s.fit(h.others(all))}, h.damaged, 0))
	}
	return candidate[damageSettings]{s, metrics.MeanHours(scores)}
}

// Ablation holds the scores of the damage phases that were left out, with and without the
// networks' fractions of life. With is nil if no network has left out any life.
type Ablation struct {
	With    *metrics.Hours `json:"with_networks"`
	Without *metrics.Hours `json:"without_networks"`
}

// helps asks for a twentieth less error, since two more weights can gain that much by chance.
func (a Ablation) helps() bool {
	return a.With.OffBy < 0.95*a.Without.OffBy && a.With.Falls >= min(a.Without.Falls, fallingPhases)
}

// fitDamage takes the spread from each bearing's errors under the weights of the others.
func fitDamage(all []history) (hours.Damage, Ablation) {
	var candidates []candidate[damageSettings]
	for _, trendWeight := range trendWeights {
		candidates = append(candidates, damageSettings{trendWeight: trendWeight}.tryOn(all))
	}
	chosen := best(candidates, fallingPhases, func(h *metrics.Hours) float64 { return h.OffBy })
	settings, ablation := chosen.choice, Ablation{Without: chosen.score}
	if slices.ContainsFunc(all, history.hasNetworks) {
		ablation.With = damageSettings{settings.trendWeight, true}.tryOn(all).score
		settings.networks = ablation.helps()
	}

	var sizes, weights []float64
	for _, h := range all {
		for _, miss := range h.misses(settings.fit(h.others(all))) {
			sizes = append(sizes, math.Abs(miss))
			weights = append(weights, 1/float64(len(h.damaged)))
		}
	}
	stat.SortWeighted(sizes, weights)
	damage := settings.fit(all)
	reach := stat.Quantile(1-2*hours.Tail, stat.Empirical, sizes, weights)
	damage.Spread = reach / distuv.UnitNormal.Quantile(1-hours.Tail)
	return damage, ablation
}

// misses returns the log of the true RUL against the median, at each damaged reading.
func (h history) misses(d hours.Damage) (misses []float64) {
	m := hours.Model{Damage: d}
	for _, e := range h.damaged {
		misses = append(misses, math.Log((h.Hours-e.Age)/m.Estimate(e).Hours))
	}
	return misses
}

// phase is a damage phase as a regression: the log of the RUL is its base plus the weighted terms.
type phase struct {
	terms   []hours.Terms
	targets []float64
	// The estimate's log falls over the phase by baseFall plus the weighted fall of the terms.
	fall     hours.Terms
	baseFall float64
}

func (s damageSettings) newPhase(h history, d hours.Damage) (p phase) {
	count := float64(len(h.damaged))
	for i, e := range h.damaged {
		if !s.networks {
			e.HIWSAN, e.ASH = nil, nil
		}
		terms, base := d.Terms(e)
		p.terms = append(p.terms, terms)
		p.targets = append(p.targets, math.Log(h.Hours-e.Age)-base)
		// A reading's part in the fall of a least-squares line through them all.
		part := 12 * ((count-1)/2 - float64(i)) / (count*count - 1)
		floats.AddScaled(p.fall[:], part, terms[:])
		p.baseFall += part * base
	}
	return p
}

// loss adds its gradient to that given. It is the mean absolute log error, and a hinge on the fall.
func (p *phase) loss(gradient, weights []float64, trendWeight float64) (loss float64) {
	share := 1 / float64(len(p.terms))
	for i := range p.terms {
		miss := floats.Dot(weights, p.terms[i][:]) - p.targets[i]
		size := math.Sqrt(miss*miss + softness*softness)
		loss += share * size
		floats.AddScaled(gradient, share*miss/size, p.terms[i][:])
	}
	rise := -(p.baseFall + floats.Dot(weights, p.fall[:])) / softness
	floats.AddScaled(gradient, -trendWeight/(1+math.Exp(-rise)), p.fall[:])
	return loss + trendWeight*softness*floats.LogSumExp([]float64{0, rise})
}

// fit leaves the spread at 0.
func (s damageSettings) fit(all []history) (d hours.Damage) {
	var levels []float64
	for _, h := range all {
		levels = append(levels, h.failureLevel)
	}
	mean, spread := stat.PopMeanStdDev(levels, nil)
	d.FailureLevel = mean
	d.FailureSpread = math.Hypot(spread, leastFailureSpread)

	var phases []phase
	for _, h := range all {
		phases = append(phases, s.newPhase(h, d))
	}
	loss := func(gradient, weights []float64) float64 {
		floats.SubTo(gradient, weights, priorWeights[:])
		sum := ridge / 2 * floats.Dot(gradient, gradient)
		floats.Scale(ridge, gradient)
		for i := range phases {
			sum += phases[i].loss(gradient, weights, s.trendWeight)
		}
		return sum
	}
	var unused hours.Terms
	problem := optimize.Problem{
		Func: func(weights []float64) float64 { return loss(unused[:], weights) },
		Grad: func(gradient, weights []float64) { loss(gradient, weights) },
	}
	enough := &optimize.Settings{GradientThreshold: 1e-3}
	// The loss is smooth and strictly convex, so a line search can fail only at its minimum.
	result, _ := optimize.Minimize(problem, priorWeights[:], enough, new(optimize.BFGS))
	d.Weights = hours.Terms(result.X)
	return d
}
