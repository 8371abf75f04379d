// Package metrics holds the measures of both papers. Equation numbers refer to
// Sensors 25(15):4536, 2025.
package metrics

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// Errors describes an estimate of the life that is left.
type Errors struct {
	MAE  float64 `json:"mae"`
	RMSE float64 `json:"rmse"`
	MSE  float64 `json:"mse"`
	// Score is the mean Accuracy, wherever some life is left.
	Score float64 `json:"score"`
}

// Compare is equations 12 to 14. It gives zeros for no values.
func Compare(estimates, truths []float64) (e Errors) {
	scored := 0.0
	for i, truth := range truths {
		off := estimates[i] - truth
		e.MAE += math.Abs(off) / float64(len(truths))
		e.MSE += off * off / float64(len(truths))
		if truth > 0 {
			e.Score, scored = e.Score+Accuracy(estimates[i], truth), scored+1
		}
	}
	e.RMSE = math.Sqrt(e.MSE)
	e.Score /= max(scored, 1)
	return e
}

// Accuracy is equations 15 and 16, the PHM 2012 challenge's rule: it halves for
// each 5% too late, and each 20% too early.
func Accuracy(estimate, truth float64) float64 {
	early := 100 * (truth - estimate) / truth
	return math.Exp2(-max(early/20, -early/5))
}

// Quality describes a health indicator.
type Quality struct {
	Mon float64 `json:"mon"`
	// Trendability is the correlation with time, and Corr its size.
	Trendability float64 `json:"trendability"`
	Corr         float64 `json:"corr"`
	Rob          float64 `json:"rob"`
	CM           float64 `json:"cm"`
}

// trendDegree is our choice: neither paper gives one, and Mon depends on it.
const trendDegree = 5

// Judge is equations 7 to 11, for an HI at even steps of time. It gives zeros for
// one that is constant, or too short to have a trend.
func Judge(hi []float64) (q Quality) {
	if len(hi) <= trendDegree || floats.Min(hi) == floats.Max(hi) {
		return q
	}
	times := floats.Span(make([]float64, len(hi)), -1, 1)
	trend := polynomialFit(times, hi)
	for i, value := range hi {
		if i > 0 && trend[i] != trend[i-1] {
			q.Mon += math.Copysign(1, trend[i]-trend[i-1])
		}
		if value != 0 { // where the term tends to 0
			q.Rob += math.Exp(-math.Abs((value-trend[i])/value)) / float64(len(hi))
		}
	}
	q.Mon = math.Abs(q.Mon) / float64(len(hi)-1)
	q.Trendability = stat.Correlation(times, hi, nil)
	q.Corr = math.Abs(q.Trendability)
	q.CM = 0.4*q.Mon + 0.3*q.Corr + 0.3*q.Rob
	return q
}

func polynomialFit(x, y []float64) []float64 {
	powers := mat.NewDense(len(x), trendDegree+1, nil)
	powers.Apply(func(i, degree int, _ float64) float64 { return math.Pow(x[i], float64(degree)) }, powers)
	var coefficients, fitted mat.VecDense
	_ = coefficients.SolveVec(powers, mat.NewVecDense(len(y), y)) // distinct x make the powers independent
	fitted.MulVec(powers, &coefficients)
	return fitted.RawVector().Data
}
