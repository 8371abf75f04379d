package monitor

import (
	"context"
	"encoding/json"
	"reflect"
	"testing"

	"edged/acquire"
	"edged/acquire/simrig"
	"edged/infer"
	"edged/internal/modelbundle"
	"edged/internal/testkit"
)

// extract reads src to its end and calls take with each snapshot's features.
func extract(ctx context.Context, src acquire.Source, take func(*Features) error) error {
	return acquire.Stream(ctx, src, NewExtractor(src.Format(), take).Add)
}

func features(t testing.TB, src acquire.Source) (all []*Features) {
	t.Helper()
	testkit.Check(t, extract(t.Context(), src, func(f *Features) error {
		all = append(all, f)
		return nil
	}))
	return all
}

func bearingFor(f *Features, bundle *modelbundle.Bundle) *Bearing {
	var settings Settings
	for _, c := range f.Channels {
		settings.Channels = append(settings.Channels, c.Number)
	}
	return NewBearing(Identity{}, settings, bundle)
}

func readings(all []*Features, bundle *modelbundle.Bundle) (out []Reading) {
	b := bearingFor(all[0], bundle)
	for _, f := range all {
		out = append(out, b.Assess(f).Reading)
	}
	return out
}

func defaultBundle(t testing.TB) *modelbundle.Bundle {
	t.Helper()
	testkit.Check(t, infer.LoadRuntime(testkit.Library()))
	bundle, err := modelbundle.Open(testkit.Models())
	testkit.Check(t, err)
	t.Cleanup(bundle.Close)
	return bundle
}

func timeless(r Reading) Reading {
	r.Time, r.LatencyMS = "", 0
	return r
}

func TestCachedFeaturesGiveTheReadingsOfSamples(t *testing.T) {
	bundle := defaultBundle(t)
	cached := features(t, testkit.Rig(1, 400))
	want, live := readings(cached, bundle), bearingFor(cached[0], bundle)
	testkit.Check(t, extract(t.Context(), testkit.Rig(1, 400), func(f *Features) error {
		if got := live.Assess(f).Reading; !reflect.DeepEqual(timeless(got), timeless(want[got.Seq-1])) {
			t.Errorf("reading %d differs", got.Seq)
		}
		return nil
	}))
	if live.State.Seq != int64(len(want)) {
		t.Errorf("%d readings, want %d", live.State.Seq, len(want))
	}
}

func TestResumingAfterAnySnapshotChangesNothing(t *testing.T) {
	bundle, all := defaultBundle(t), features(t, testkit.Rig(2, 400))
	want, b := readings(all, bundle), bearingFor(all[0], bundle)
	var steps [][]float32
	for i, f := range all {
		out := b.Assess(f)
		if !reflect.DeepEqual(timeless(out.Reading), timeless(want[i])) {
			t.Fatalf("reading %d differs", i+1)
		}
		if out.ClosedStep != nil {
			steps = append(steps, out.ClosedStep)
		}
		stored, err := json.Marshal(&b.State)
		testkit.Check(t, err)
		var state State
		testkit.Check(t, json.Unmarshal(stored, &state))
		b = bearingFor(f, bundle)
		b.State = state
		b.Forecaster, err = NewForecaster(bundle, 0, &b.State.Memory, steps)
		testkit.Check(t, err)
	}
}

func TestGainDoesNotMatter(t *testing.T) {
	bundle, all := defaultBundle(t), features(t, testkit.Rig(3, 300))[:300]
	want := readings(all, bundle)[299]
	for _, f := range all {
		for c := range f.Channels {
			f.Channels[c].RMS *= 30
			for i := range f.Channels[c].PSD {
				f.Channels[c].PSD[i] *= 900
			}
		}
	}
	got := readings(all, bundle)[299]
	if hi, rul := *got.HI-*want.HI, *got.RULHIWSAN-*want.RULHIWSAN; hi*hi > 1e-12 || rul*rul > 1e-10 {
		t.Errorf("30 times the gain moves HI by %g and RUL by %g", hi, rul)
	}
}

func TestTheSimulatedLife(t *testing.T) {
	const life = 5184
	all := readings(features(t, testkit.Rig(4, life)), defaultBundle(t))
	at := func(share float64) Reading { return all[int(share*life)-1] }
	for share, want := range map[float64]string{0.02: "learning", simrig.OnsetShare: "healthy", 0.75: "degrading",
		0.999: "critical"} {
		if got := at(share).Stage; got != want {
			t.Errorf("at %g of the life: %s, want %s", share, got, want)
		}
	}
	for _, share := range simrig.HealingShares {
		before, during := at(share-0.03), at(share)
		if *during.RMSG >= *before.RMSG || *during.HI <= *before.HI || *during.RULHIWSAN > *before.RULHIWSAN+0.05 {
			t.Errorf("healing at %g of the life:\n%s\n%s", share, before.Summary(), during.Summary())
		}
	}
	last, seized := at(1), all[len(all)-1]
	if seized.Condition != "stopped" || seized.HI != nil || seized.RunningHours != last.RunningHours ||
		*seized.RULHIWSAN != *last.RULHIWSAN {
		t.Errorf("after seizing: %s", seized.Summary())
	}
	if *last.RULHIWSAN > 0.25 || *at(0.1).RULHIWSAN < 0.6 {
		t.Errorf("RUL goes from %g to %g", *at(0.1).RULHIWSAN, *last.RULHIWSAN)
	}
}

func TestAClockThatStepsChangesOnlyTheTime(t *testing.T) {
	bundle, all := defaultBundle(t), features(t, testkit.Rig(5, 500))
	want := readings(all, bundle)
	for i, f := range all {
		f.End = f.End.AddDate([]int{0, -57, 30}[i/40%3], 0, 0)
	}
	for i, got := range readings(all, bundle) {
		stepped := got.Time != want[i].Time
		if !reflect.DeepEqual(timeless(got), timeless(want[i])) || stepped != (i/40%3 > 0) {
			t.Fatalf("reading %d: %+v", i+1, got)
		}
	}
}
