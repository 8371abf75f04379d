package learn

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"edged/health"
	"edged/infer"
)

// Score holds mean absolute errors in the share of life left, over every
// running snapshot of one held-out life. A null share counts as 1.
type Score struct {
	*Life
	MAE        float64 `json:"mae"`
	AgeOnlyMAE float64 `json:"age_only_mae"`
	// ConstantMAE is the error of always answering one half.
	ConstantMAE float64 `json:"constant_mae"`
}

// score runs a life through the gateway's monitor and the exported bundle.
func score(life *Life, bundle *infer.Bundle, training []*Life) (Score, error) {
	var model, ageOnly, constant []float64
	for _, out := range life.replay(bundle) {
		r := out.Reading
		if out.ModelErr != nil {
			return Score{}, out.ModelErr
		}
		if health.Condition(r.ConditionCode) != health.Running {
			continue
		}
		truth, predicted := life.leftAt(r.RunningHours), 1.0
		if r.RULHIWSAN != nil {
			predicted = float64(*r.RULHIWSAN)
		}
		model = append(model, math.Abs(predicted-truth))
		ageOnly = append(ageOnly, math.Abs(leftByAge(r.RunningHours, training)-truth))
		constant = append(constant, math.Abs(0.5-truth))
	}
	return Score{life, stat.Mean(model, nil), stat.Mean(ageOnly, nil), stat.Mean(constant, nil)}, nil
}

// leftByAge is the median share of life left among the lives that outlived this
// age, and 0 if none did.
func leftByAge(hours float64, lives []*Life) float64 {
	var shares []float64
	for _, life := range lives {
		if life.Hours > hours {
			shares = append(shares, life.leftAt(hours))
		}
	}
	if len(shares) == 0 {
		return 0
	}
	slices.Sort(shares)
	return (shares[(len(shares)-1)/2] + shares[len(shares)/2]) / 2
}
