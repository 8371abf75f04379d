package learn

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"edged/health"
	"edged/infer/modelinput"
	"edged/internal/monitor"
	"edged/internal/testkit"
	"edged/internal/training/life"
	"edged/internal/training/metrics"
)

// madeUp returns lives whose level grows evenly over their last part, to about e² times the healthy one.
func madeUp(count int, scatter float64) (lives []*life.Life) {
	rng := rand.New(rand.NewPCG(1, 0))
	for n := range count {
		l := &life.Life{Name: fmt.Sprint(n), Marks: []string{fmt.Sprint(n)}, Failed: true, Trend: true,
			Rig: life.OwnRig}
		l.Hours = 1000 * math.Exp(0.3*rng.NormFloat64())
		onset, failure := 0.5+0.4*rng.Float64(), 2*math.Exp(scatter*rng.NormFloat64())
		for i := 1; i <= 200; i++ {
			share := float64(i) / 200
			p := life.Point{Hours: share * l.Hours, Stage: health.Healthy, Observation: new(modelinput.Observation)}
			if share > onset {
				p.Stage, p.Observation.Level = health.Degrading, failure*(share-onset)/(1-onset)
			}
			l.Points = append(l.Points, p)
		}
		lives = append(lives, l)
	}
	return lives
}

func historiesOf(lives []*life.Life) (all []history) {
	for _, l := range lives {
		all = append(all, newHistory(l, nil))
	}
	return all
}

func TestTheIntervalHoldsEightInTenOfNewLives(t *testing.T) {
	all := historiesOf(madeUp(112, 0.25))
	model, _ := fitHours(all[:12])
	var whole, damaged []*metrics.Hours
	for _, h := range all[12:] {
		whole, damaged = append(whole, h.judge(*model, h.whole, 1000)), append(damaged, h.judge(*model, h.damaged, 0))
	}
	for _, h := range []*metrics.Hours{metrics.MeanHours(whole), metrics.MeanHours(damaged)} {
		if h.Coverage < 0.65 || h.Coverage > 0.92 || h.Falls < 0.9 || h.OffBy > 2 {
			t.Errorf("%+v gives %+v", model, h)
		}
	}
}

func TestTheNetworksCountOnlyIfTheyHelp(t *testing.T) {
	for _, knowing := range []bool{false, true} {
		var all []history
		for _, l := range madeUp(6, 0.5) {
			forecasts := make([]monitor.Forecast, len(l.Points))
			for i, p := range l.Points {
				forecasts[i].RULASH = new(float32(i % 2))
				if knowing {
					forecasts[i].RULASH = new(float32(math.Log1p(l.Hours-p.Hours) / 6))
				}
			}
			all = append(all, newHistory(l, forecasts))
		}
		if damage, ablation := fitDamage(all); damage.UsesNetworks() != knowing {
			t.Errorf("off by %g with them and %g without gives %+v",
				ablation.With.OffBy, ablation.Without.OffBy, damage)
		}
	}
}

func TestTrendTablesTrainTheHoursAndBorrowTheNetworks(t *testing.T) {
	lives := madeUp(4, 0.1)
	job := Job{Settings: Defaults(), Labelled: lives, FallbackNetworks: testkit.Models()}
	_, bundle := fit(t, job)
	typical, _ := life.TypicalLife(life.OwnRig, life.Infos(lives))
	if m := bundle.Manifest; bundle.RemainingLife().MedianHours != typical || m.HIWSAN == nil || m.ASH == nil {
		t.Errorf("%+v, want a median life of %g and both networks", bundle.RemainingLife(), typical)
	}
	job.Labelled, job.Library = lives[:2], testkit.Library()
	testkit.WantError(t, Fit(t.Context(), job, t.TempDir()), "3 lives that show damage")
}

func TestFigureFiveFailedLivesOfOneMachine(t *testing.T) {
	var lives []*life.Life
	for seed, snapshots := range []int{400, 550, 1000, 1300, 1700, 800} {
		lives = append(lives, simulatedLife(t, uint64(seed+1), snapshots))
	}
	all := historiesOf(lives)
	var scores []*metrics.Hours
	for _, h := range all {
		model, _ := fitHours(h.others(all))
		scores = append(scores, h.judge(*model, h.damaged[len(h.damaged)/2:], 0))
	}
	h := metrics.MeanHours(scores)
	testkit.Table(t, "rul-one-machine", "Simulated lives | correlation | off by | high/low | holds the truth",
		fmt.Sprintf("Last half of the damage | %.2f | %.2f | %.1f | %.0f%%",
			h.Correlation, h.OffBy, h.Ratio, 100*h.Coverage))
	if h.Correlation < 0.8 || h.OffBy > 1.6 || h.Ratio > 5 {
		t.Error("want a rank correlation of 0.8, off by 1.6, and ends 5 apart")
	}
}
