package learn

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"edged/internal/hours"
	"edged/internal/life"
	"edged/internal/testkit"
)

func TestTheIntervalHoldsOnNewLives(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	// Each life has one reading, whose hours follow the second term with a known noise.
	draw := func(count int) (all []heldOut) {
		for i := range count {
			e := hours.Evidence{LogPace: 10 * rng.Float64(), Terms: hours.Terms{1, 2 * rng.NormFloat64()}}
			info := life.Info{Marks: []string{fmt.Sprint(i)}, Hours: math.Exp(e.LogPace - 1 + 0.9*e.Terms[1] + 0.5*rng.NormFloat64())}
			all = append(all, heldOut{info, []hours.Evidence{e}, []float64{0.5}})
		}
		return all
	}
	c, held := fitHours(draw(400)), 0.0
	for _, h := range draw(4000) {
		if miss := h.misses(c)[0]; miss > c.Low && miss < c.High {
			held += 1.0 / 4000
		}
	}
	if math.Abs(held-0.8) > 0.04 || math.Abs(c.Weights[0]+1) > 0.1 || math.Abs(c.Weights[1]-0.9) > 0.05 || c.Weights[2] != priorWeight {
		t.Errorf("%+v holds %.2f of them", c, held)
	}
}

func TestEachBearingIsLeftOutOnceWithItsCopies(t *testing.T) {
	job := Job{Settings: Settings{Folds: 3, Variants: 2, PredictorSteps: 2}, SpareHours: new(hours.Calibration)}
	for _, seed := range []uint64{1, 2, 1, 3, 4} {
		job.Labelled = append(job.Labelled, simulatedLife(t, seed, 500))
	}
	if folds := job.folds(); len(folds) != 3 || !slices.Equal(folds[0], []*life.Life{job.Labelled[0], job.Labelled[2], job.Labelled[4]}) {
		t.Errorf("folds %v", folds)
	}
	if _, bundle := fit(t, job); bundle.Manifest.Hours.Lives != 4 {
		t.Errorf("%+v", bundle.Manifest.Hours)
	}
	job.Labelled = job.Labelled[:3]
	spare, err := job.calibrate(t.Context(), t.TempDir())
	if testkit.Check(t, err); spare != job.SpareHours {
		t.Errorf("two bearings gave %+v", spare)
	}
}
