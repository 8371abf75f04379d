package metrics

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestErrors(t *testing.T) {
	// 20% early scores a half, and 20% late a sixteenth. No life left gives no score.
	e := Compare([]float64{0.8, 0.6, 0.2}, []float64{1, 0.5, 0})
	got, want := []float64{e.MAE, e.MSE, e.RMSE, e.Score}, []float64{0.5 / 3, 0.03, math.Sqrt(0.03), (0.5 + 0.0625) / 2}
	if !floats.EqualApprox(got, want, 1e-12) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestQuality(t *testing.T) {
	// The figures are NumPy's, from polyfit of degree 5 and corrcoef.
	q := Judge([]float64{0, 0.3, 0.1, 0.5, 0.45, 0.2, 0.3, 0.35, 0.9, 0.7, 1})
	got, want := []float64{q.Mon, q.Corr, q.Rob, q.CM}, []float64{0.6000000, 0.8109823, 0.6476361, 0.6775855}
	if !floats.EqualApprox(got, want, 1e-6) {
		t.Errorf("got %v, want %v", got, want)
	}
	falling := Judge([]float64{7, 6, 5, 4, 3, 2, 1})
	if math.Abs(falling.CM-1)+math.Abs(falling.Trendability+1) > 1e-9 || Judge(make([]float64, 9)) != (Quality{}) {
		t.Errorf("a falling line gives %+v", falling)
	}
}

func TestScalings(t *testing.T) {
	for scaling, want := range map[Scaling][]float64{
		MinMax:      {0, 0.25, 1},
		Sigmoid:     {1 / (1 + math.Exp(25.0/6)), 1 / (1 + math.Exp(10.0/6)), 1 / (1 + math.Exp(-35.0/6))},
		Exponential: {0, (1 - math.Exp(-0.75)) / (1 - math.Exp(-3)), 1},
	} {
		if got := scaling.Apply([]float64{0, 2, 8}); !floats.EqualApprox(got, want, 1e-12) {
			t.Errorf("%s: got %v, want %v", scaling, got, want)
		}
	}
}
