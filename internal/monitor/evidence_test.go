package monitor

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"edged/acquire"
	"edged/internal/recording"
	"edged/internal/testkit"
)

// These tests give the HI's figures in docs/evidence/verdict.md; `make figures` prints them.

func realLife(t *testing.T, path string, channels ...int) []*Features {
	t.Helper()
	rec, err := recording.Open(testkit.Data(t, path), recording.Opts{Channels: channels})
	testkit.Check(t, err)
	return features(t, rec)
}

func hiSeries(all []Reading) (seq, hi []float64) {
	for _, r := range all {
		if r.HI != nil {
			seq, hi = append(seq, float64(r.Seq)), append(hi, *r.HI)
		}
	}
	return seq, hi
}

// describe logs a real life's figures, and returns its trendability.
func describe(t *testing.T, name string, all []Reading) float64 {
	seq, hi := hiSeries(all)
	trendability, covered := stat.Correlation(seq, hi, nil), float64(len(hi))/float64(len(all))
	firstAt := func(stage string) string {
		if i := slices.IndexFunc(all, func(r Reading) bool { return r.Stage == stage }); i >= 0 {
			return fmt.Sprintf("%.1f%%", 100*float64(i+1)/float64(len(all)))
		}
		return "never"
	}
	t.Logf("%s: trendability %.3f, HI on %.1f%% of the life, last HI %.2f, degrading at %s, critical at %s",
		name, trendability, 100*covered, hi[len(hi)-1], firstAt("degrading"), firstAt("critical"))
	if covered < 0.8 || all[len(all)-4].StageCode < 2 {
		t.Errorf("%s: too little HI, or no warning before the end", name)
	}
	return trendability
}

func TestFigureTrendability(t *testing.T) {
	mean := func(set string, names ...string) float64 {
		sum := 0.0
		for _, name := range names {
			sum += describe(t, name, readings(realLife(t, "pronostia/"+set+"/"+name), nil))
		}
		t.Logf("%s: mean trendability %.3f", set, sum/float64(len(names)))
		return sum / float64(len(names))
	}
	got := mean("Learning_set", "Bearing1_1", "Bearing1_2", "Bearing2_1", "Bearing2_2", "Bearing3_1", "Bearing3_2")
	if !(got >= 0.85) {
		t.Errorf("mean trendability %g on the paper's six, want 0.85", got)
	}
	mean("Full_Test_Set", "Bearing1_3", "Bearing3_3")
}

// wantNoHealing checks an episode in which the RMS falls between two snapshots.
func wantNoHealing(t *testing.T, all []Reading, from, to int) {
	t.Helper()
	before, after := all[from-1], all[to-1]
	t.Logf("snapshots %d to %d: RMS %.3f to %.3f g, HI %.3f to %.3f",
		from, to, *before.RMSG, *after.RMSG, *before.HI, *after.HI)
	if _, hi := hiSeries(all[from-1 : to]); *after.RMSG > 0.8**before.RMSG || !slices.IsSorted(hi) {
		t.Error("the RMS must fall here, and the HI must not")
	}
}

func TestFigureSelfHealingOfBearing2_2(t *testing.T) {
	wantNoHealing(t, readings(realLife(t, "pronostia/Learning_set/Bearing2_2"), nil), 460, 740)
}

func TestFigureIMS(t *testing.T) {
	life := realLife(t, "ims/2nd_test", 1)
	all := readings(life, nil)
	describe(t, "IMS column 1", all)
	wantNoHealing(t, all, 710, 790)
	wantNoHealing(t, all, 850, 900)
	last := all[len(all)-3:]
	if last[0].Condition != "running" || last[1].Condition != "stopped" || last[2].Condition != "stopped" {
		t.Error("exactly the last two files must read as stopped")
	}

	// The outer-race line first shows at about snapshot 530.
	healthy := life[:500]
	_, whole := hiSeries(all)
	worst := 0.0
	for seed := range uint64(20) {
		rand.New(rand.NewPCG(seed, 0)).Shuffle(len(healthy), func(i, j int) {
			healthy[i], healthy[j] = healthy[j], healthy[i]
		})
		shuffled := readings(healthy, nil)
		_, hi := hiSeries(shuffled)
		worst = max(worst, (floats.Max(hi)-floats.Min(hi))/(floats.Max(whole)-floats.Min(whole)))
		if stage := shuffled[len(shuffled)-1].Stage; stage != "healthy" {
			t.Errorf("shuffle %d ends %s", seed, stage)
		}
	}
	t.Logf("healthy snapshots in 20 shuffled orders: the HI moves by at most %.1f%% of its range", 100*worst)
	if !(worst < 0.05) {
		t.Error("want under 5%")
	}
}

// noise is an endless source of white noise.
type noise struct {
	format acquire.Format
	rng    *rand.Rand
}

func (n noise) Format() acquire.Format { return n.format }
func (noise) Skip(int64)               {}

func (n noise) Read(_ context.Context, b *acquire.Block) error {
	b.Reset(len(n.format.Channels), n.format.SnapshotFrames)
	for _, samples := range b.Samples {
		for i := range samples {
			samples[i] = n.rng.NormFloat64()
		}
	}
	return nil
}

func TestFigureNoOnsetOnStationarySignals(t *testing.T) {
	const snapshots = 5433
	runs := uint64(1)
	if *whole {
		runs = 20
	}
	white := func(format acquire.Format) func(uint64) acquire.Source {
		return func(seed uint64) acquire.Source { return noise{format, rand.New(rand.NewPCG(seed, 1))} }
	}
	// Short snapshots have the noisiest spectra, and so are the hardest case.
	for name, source := range map[string]func(seed uint64) acquire.Source{
		"white noise, 2 x 2560 samples": white(acquire.Format{RateHz: 25600, Channels: []int{1, 2},
			SnapshotFrames: 2560}),
		"white noise, 1 x 200 samples":  white(acquire.Format{RateHz: 2000, Channels: []int{1}, SnapshotFrames: 200}),
		"healthy rig, 2 x 2000 samples": func(seed uint64) acquire.Source { return testkit.Rig(seed, 10*snapshots) },
	} {
		highest := 0.0
		for seed := range runs {
			src := source(seed)
			bearing := NewBearing(Identity{}, Settings{Bearing: acquire.Bearing{Channels: src.Format().Channels}}, nil)
			var last Reading
			_ = extract(t.Context(), src, func(f *Features) error {
				last = bearing.Assess(f).Reading
				if last.Seq == snapshots {
					return io.EOF
				}
				return nil
			})
			if last.Seq != snapshots || last.Stage != "healthy" || last.OnsetHours != nil {
				t.Fatalf("%s, seed %d: %s", name, seed, last.Summary())
			}
			highest = max(highest, *last.HI)
		}
		t.Logf("%s: no onset in %d runs, highest HI %.3f", name, runs, highest)
	}
}
