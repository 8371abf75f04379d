package monitor

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"edged/acquire"
	"edged/acquire/simrig"
	"edged/health"
	"edged/internal/hours"
	"edged/internal/modelbundle"
	"edged/internal/testkit"
	"edged/internal/training/metrics"
)

func expecting(life time.Duration, bundle *modelbundle.Bundle) *Bearing {
	return NewBearing(Identity{}, Settings{Channels: []int{1, 2}, ExpectedLife: life}, bundle)
}

func assessAll(b *Bearing, all []*Features) (out []Reading) {
	for _, f := range all {
		out = append(out, b.Assess(f).Reading)
	}
	return out
}

// wantCountdown judges the readings from an age to the end of a life.
func wantCountdown(t *testing.T, all []Reading, from, end float64) {
	t.Helper()
	var estimates []hours.Estimate
	var truths []float64
	for _, r := range all {
		if r.RunningHours >= from && r.RunningHours < end && r.RULHours != nil {
			estimates = append(estimates,
				hours.Estimate{Hours: *r.RULHours, Low: *r.RULHoursLow, High: *r.RULHoursHigh})
			truths = append(truths, end-r.RunningHours)
		}
	}
	h := metrics.JudgeHours(estimates, truths)
	t.Logf("last half of the growth: %+v", h)
	if h == nil || h.Correlation < 0.8 || h.OffBy > 2.5 {
		t.Error("want a rank correlation of 0.8, and off by 2.5")
	}
}

func TestHoursSayWhatTheyRestOn(t *testing.T) {
	bundle, all := defaultBundle(t), features(t, testkit.Rig(1, 500))[:500]
	plain, informed := assessAll(expecting(0, bundle), all), assessAll(expecting(10*time.Minute, bundle), all)
	for i, r := range informed {
		damaged, want := r.StageCode >= int(health.Degrading), hours.OnExpectedLife
		if damaged {
			want = hours.OnDamage
		}
		ordered := 0 < *r.RULHoursLow && *r.RULHoursLow < *r.RULHours && *r.RULHours < *r.RULHoursHigh
		if *r.RULBasis != want || !ordered {
			t.Fatalf("on %s: %s", *r.RULBasis, r.Summary())
		}
		if (plain[i].RULHours != nil) != damaged || (plain[i].RULBasis != nil) != damaged {
			t.Fatalf("with no expected life: %s", plain[i].Summary())
		}
	}
}

func TestAUsedBearingsHoursCountAsAge(t *testing.T) {
	const expected = 20_000 * time.Hour
	bundle, sound := defaultBundle(t), features(t, testkit.Rig(1, 600))[:100]
	fresh, used := expecting(expected, bundle), expecting(expected, bundle)
	_, err := used.Apply(Action{Kind: ReplacedEarly, Hours: 15_000}, time.Time{}, nil)
	testkit.Check(t, err)
	young, old := assessAll(fresh, sound)[99], assessAll(used, sound)[99]
	t.Logf("new: %.0f h and %.2f; used: %.0f h and %.2f",
		*young.RULHours, *young.RULHIWSAN, *old.RULHours, *old.RULHIWSAN)
	if math.Abs(*young.RULHours-20_000) > 1 || *young.RULHIWSAN < 0.95 ||
		*old.RULHours > 17_000 || *old.RULHIWSAN > 0.8 {
		t.Error("want all of its life for the new one, and clearly less for the used one")
	}
}

// stretched gives each snapshot so many times the span, and repeats it so many times.
func stretched(all []*Features, span time.Duration, repeats int) (longer []*Features) {
	for _, f := range all {
		copied := *f
		copied.Span *= span
		longer = append(longer, slices.Repeat([]*Features{&copied}, repeats)...)
	}
	return longer
}

func TestFigureHoursOfTheSimulatedRig(t *testing.T) {
	// Unless whole, a snapshot stands for eight periods, and the slow life has longer ones in place of more.
	const life = 72 * time.Hour
	coarse, slower, repeats := time.Duration(8), time.Duration(20), 1
	if *whole {
		coarse, slower, repeats = 1, 1, 20
	}
	var wear []*Features
	opts := simrig.Opts{Seed: *seed, Life: life / coarse}
	sampleRig(t, opts, 2, life/coarse, func(f *Features) { wear = append(wear, f) })
	wear = stretched(wear, coarse, 1)
	bundle, late := defaultBundle(t).WithoutNetworks(), (1+simrig.OnsetShare)/2
	plain := assessAll(expecting(life, bundle), wear)
	wantCountdown(t, plain, late*life.Hours(), life.Hours())

	slow := assessAll(expecting(20*life, bundle), stretched(wear, slower, repeats))
	var ratios []float64
	for i, r := range plain {
		ratios = append(ratios, *slow[(i+1)*repeats-1].RULHours / *r.RULHours)
	}
	all, last := metrics.Median(ratios), metrics.Median(ratios[int(late*float64(len(ratios))):])
	t.Logf("twenty times as slow: %.1f times the hours, and %.1f times in the last half of the growth", all, last)
	if min(all, last) < 15 || max(all, last) > 27 {
		t.Error("want about 20")
	}

	aged, rng := expecting(20_000*time.Hour, bundle), rand.New(rand.NewPCG(1, 0))
	for sound := stretched(wear[:len(wear)/2], 12, 1); aged.State.Age < 365*24*time.Hour; {
		aged.Assess(sound[rng.IntN(len(sound))])
	}
	var days []float64
	for _, r := range assessAll(aged, wear) {
		if *r.RULBasis == hours.OnDamage {
			days = append(days, *r.RULHours/24)
		}
	}
	t.Logf("after a sound year: at most %.1f days, and %.1f as the median", slices.Max(days), metrics.Median(days))
	if slices.Max(days) > 14 {
		t.Error("want days")
	}
}

func TestScenariosHours(t *testing.T) {
	if *generator == "" {
		t.Skip("see `make scenarios`")
	}
	for _, scenario := range []string{"wear", "crane-wear"} {
		for seed := range strings.SplitSeq(*seeds, ",") {
			t.Run(scenario+"/"+seed, func(t *testing.T) {
				settings := settingsOf(t, scenario, seed)
				settings.Mechanics.TachoChannel, settings.Mechanics.TachoPulses = 0, 0
				w := &watched{Bearing: NewBearing(Identity{}, settings, defaultBundle(t))}
				format := acquire.Format{RateHz: 2000, Channels: []int{1, 2}, SnapshotFrames: 100_000}
				extractor := NewExtractor(format, func(f *Features) error {
					w.add(f, settings.Name)
					return nil
				}, settings)
				told := feed(t, generate(t, scenario, seed), 2, 0, []*Extractor{extractor})
				testkit.Check(t, json.Unmarshal(told, &w.truth))
				half := int((w.Phases[0].Hours + w.Phases[1].Hours) / 2 / period.Hours())
				wantCountdown(t, w.readings, w.readings[half].RunningHours, w.last().RunningHours)
			})
		}
	}
}
