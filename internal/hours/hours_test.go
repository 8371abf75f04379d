package hours

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat/distuv"
	"pgregory.net/rapid"

	"edged/health"
)

var model = Model{
	Life:   Life{Shape: 1.3, Delay: 0.5, Acceleration: 1},
	Damage: Damage{FailureLevel: 2, FailureSpread: 0.6, Weights: Terms{0.2, 1.3, 0.3, -1.4, -1.2}, Spread: 1.5},
}

// wear returns the growth at each of 1000 steps of damage, which follow a sound time.
func wear(soundHours, hours float64, level func(share float64) float64) (all []Growth) {
	var g Growth
	for i := 1; i <= 100; i++ {
		g.Add(Sample{Age: soundHours * float64(i) / 100, Stage: health.Healthy, Measured: true, Kurtosis: 3})
	}
	for i := 1; i <= 1000; i++ {
		share := float64(i) / 1000
		s := Sample{Age: soundHours + share*hours, Stage: health.Degrading, Measured: true, Level: level(share)}
		s.Kurtosis = 3 * math.Exp(s.Level)
		if s.Level > 1 || g.Stage == health.Critical {
			s.Stage = health.Critical
		}
		g.Add(s)
		all = append(all, g)
	}
	return all
}

func even(share float64) float64 { return 2 * share }

func hoursOf(g Growth) float64 { return model.Estimate(Evidence{Growth: g}).Hours }

func TestWithNoDelayALifeIsAConditionalWeibull(t *testing.T) {
	const median, shape, age = 1000.0, 1.6, 700.0
	weibull := distuv.Weibull{K: shape, Lambda: median / math.Pow(math.Ln2, 1/shape)}
	e := (&Model{Life: Life{Shape: shape}}).Estimate(Evidence{Age: age, ExpectedLife: median})
	for hours, want := range map[float64]float64{e.Low: 0.9, e.Hours: 0.5, e.High: 0.1} {
		if got := weibull.Survival(age+hours) / weibull.Survival(age); math.Abs(got-want) > 1e-9 {
			t.Errorf("%g of them outlast %g h more, want %g", got, hours, want)
		}
	}
}

func TestASoundBearingCountsDownFromItsExpectedLife(t *testing.T) {
	before := model.Estimate(Evidence{ExpectedLife: 20_000})
	if math.Abs(before.Hours-20_000) > 1e-6 || before.Basis != OnExpectedLife {
		t.Errorf("a new one gets %+v", before)
	}
	for age := 10.0; age < 1e6; age *= 1.5 {
		now := model.Estimate(Evidence{Age: age, ExpectedLife: 20_000})
		if !(now.Hours < before.Hours && now.Low < now.Hours && now.Hours < now.High) {
			t.Fatalf("at %g h it goes from %+v to %+v", age, before, now)
		}
		before = now
	}
}

func TestTheUsersWordComesBeforeTheBundles(t *testing.T) {
	fitted := model
	fitted.MedianHours = 500
	own, given := fitted.Estimate(Evidence{}), fitted.Estimate(Evidence{ExpectedLife: 100})
	if math.Round(own.Hours) != 500 || own.Basis != OnFailedLives || math.Round(given.Hours) != 100 {
		t.Errorf("%+v and %+v", own, given)
	}
	if none := model.Estimate(Evidence{Age: 10}); none != nil {
		t.Errorf("with neither, it gives %+v", none)
	}
}

func TestTheDistanceIsTheMeanRiseThatIsLeft(t *testing.T) {
	failure := distuv.Normal{Mu: 2, Sigma: 0.6}
	for _, level := range []float64{0, 1.5, 2, 3.5} {
		rise := quad.Fixed(func(f float64) float64 { return (f - level) * failure.Prob(f) }, level, 10, 200, nil, 0)
		if got, want := model.Damage.distance(level), rise/failure.Survival(level); math.Abs(got-want) > 1e-6 {
			t.Errorf("at %g: got %g, want %g", level, got, want)
		}
	}
	if near, far := model.Damage.distance(13.99), model.Damage.distance(14.01); !(far < near && far > 0.99*near) {
		t.Errorf("it jumps from %g to %g where the tail's formula takes over", near, far)
	}
}

func TestGrowingDamageCountsDownAndNarrowsTheInterval(t *testing.T) {
	all := wear(40, 30, even)
	half, end := model.Estimate(Evidence{Growth: all[500]}), model.Estimate(Evidence{Growth: all[999]})
	if end.Hours > half.Hours/4 || end.High-end.Low > (half.High-half.Low)/4 || end.Basis != OnDamage {
		t.Errorf("from %+v to %+v", half, end)
	}
}

func TestASlowerLifeGetsMoreHoursAndASoundYearDoesNot(t *testing.T) {
	plain, slow, aged := wear(40, 30, even), wear(800, 600, even), wear(8760, 72, even)
	for _, i := range []int{0, 300, 600, 900} {
		if ratio := hoursOf(slow[i]) / hoursOf(plain[i]); ratio < 17 || ratio > 21 {
			t.Errorf("step %d: twenty times as slow gets %g times the hours", i, ratio)
		}
		if days := hoursOf(aged[i]) / 24; days > 14 {
			t.Errorf("step %d: three days of damage after a year get %g days", i, days)
		}
	}
}

func TestSelfHealingIsNoNewLeaseOfLife(t *testing.T) {
	all := wear(40, 30, func(share float64) float64 {
		if share > 0.7 {
			return 0.3
		}
		return even(share)
	})
	if before, healed := hoursOf(all[699]), hoursOf(all[799]); healed > 1.1*before {
		t.Errorf("from %g h to %g h", before, healed)
	}
}

func TestAWithdrawnAlarmLeavesNoPeak(t *testing.T) {
	g := wear(40, 30, func(share float64) float64 { return 2 * math.Max(1-2*share, 0) })[999]
	g.Add(Sample{Age: g.Age + 1, Stage: health.Healthy, Measured: true, Kurtosis: 3})
	if g.Level.Peak+g.Kurtosis.Peak > 0.01 || g.Alarmed+g.Critical+g.Growing != 0 {
		t.Errorf("%+v", g)
	}
}

func TestAKnockRaisesNoPeak(t *testing.T) {
	knocked := wear(40, 30, func(share float64) float64 {
		if share == 0.5 {
			return 0.9
		}
		return 0
	})
	if peak := knocked[999].Level.Peak; peak != 0 {
		t.Errorf("its peak is %g", peak)
	}
}

func TestAnySamplesGiveAnOrderedInterval(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var g Growth
		expected := rapid.Float64Range(1.0/60, 876_600).Draw(t, "expected")
		for range 20 {
			g.Add(Sample{
				Age:      g.Age + rapid.Float64Range(0, 1e5).Draw(t, "step"),
				Stage:    health.Stage(rapid.IntRange(0, 3).Draw(t, "stage")),
				Measured: rapid.Bool().Draw(t, "measured"),
				Level:    rapid.Float64Range(-30, 30).Draw(t, "level"),
				Kurtosis: rapid.Float64Range(0, 1e5).Draw(t, "kurtosis"),
			})
			e := model.Estimate(Evidence{Growth: g, ExpectedLife: expected})
			if !(0 < e.Low && e.Low <= e.Hours && e.Hours <= e.High) || math.IsInf(e.High, 0) {
				t.Fatalf("%+v gives %+v", g, e)
			}
		}
	})
}
