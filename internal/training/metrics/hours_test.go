package metrics

import (
	"math"
	"testing"

	"edged/internal/hours"
)

func TestHoursAreJudgedByFactorsAndRanks(t *testing.T) {
	around := func(medians ...float64) (all []hours.Estimate) {
		for _, median := range medians {
			all = append(all, hours.Estimate{Hours: median, Low: median / 3, High: 3 * median})
		}
		return all
	}
	truths := []float64{8, 4, 2}
	falling, rising := JudgeHours(around(16, 2, 1), truths), JudgeHours(around(1, 4, 16), truths)
	near := func(got, want float64) bool { return math.Abs(got-want) < 1e-9 }
	if falling.Falls != 1 || !near(falling.OffBy, 2) || !near(falling.Ratio, 9) || !near(falling.Coverage, 1) {
		t.Errorf("%+v", falling)
	}
	mean := MeanHours([]*Hours{falling, nil, rising})
	if mean.Falls != 0.5 || !near(mean.OffBy, math.Sqrt(2*4)) || !near(mean.Coverage, 2.0/3) {
		t.Errorf("%+v", mean)
	}
	if flat := JudgeHours(around(4, 4, 4), truths); flat.Falls != 0 || JudgeHours(around(2, 1), truths[:2]) != nil {
		t.Errorf("a constant gives %+v, and two readings must give nothing", flat)
	}
	// The ranks 1, 2.5, 2.5, 4 against 1, 2, 3, 4.
	if got := RankCorrelation([]float64{1, 5, 5, 70}, []float64{1, 2, 3, 4}); !near(got, math.Sqrt(0.9)) {
		t.Errorf("with a tie, the rank correlation is %g", got)
	}
}
