package monitor

import (
	"context"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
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

func TestSweepFigureTrendability(t *testing.T) {
	// The paper's values are for the first six, and for IMS.
	papers := map[string]string{
		"PRONOSTIA 1_1": "0.98", "PRONOSTIA 1_2": "0.94", "PRONOSTIA 2_1": "0.82", "PRONOSTIA 2_2": "0.95",
		"PRONOSTIA 3_1": "0.84", "PRONOSTIA 3_2": "0.97", "IMS 2nd_test": "0.83",
	}
	var rows []string
	var six []float64
	for _, path := range nineLives {
		all, name := readings(features(t, openLife(t, path)), nil), lifeName(path)
		seq, hi := hiSeries(all)
		trendability, covered := stat.Correlation(seq, hi, nil), float64(len(hi))/float64(len(all))
		rows = append(rows, fmt.Sprintf("%s | %.3f | %s | %.0f%%", name, trendability, papers[name], 100*covered))
		if covered < 0.8 || all[len(all)-4].StageCode < 2 {
			t.Errorf("%s: too little HI, or no warning before the end", name)
		}
		if strings.Contains(path, "Learning_set") {
			six = append(six, trendability)
		}
	}
	mean := stat.Mean(six, nil)
	rows = append(rows, fmt.Sprintf("**Mean of the paper's six** | **%.3f** | 0.92 | ", mean))
	testkit.Table(t, "trendability", "Life | Trendability | Paper | Has an HI", rows...)
	if !(mean >= 0.85) {
		t.Errorf("mean trendability %g on the paper's six, want 0.85", mean)
	}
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

func TestSweepFigureIMS(t *testing.T) {
	life := realLife(t, "ims/2nd_test", 1)
	all := readings(life, nil)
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
	sources := map[string]func(seed uint64) acquire.Source{
		"white noise, 2 x 2560 samples": white(acquire.Format{RateHz: 25600, Channels: []int{1, 2},
			SnapshotFrames: 2560}),
		"white noise, 1 x 200 samples":  white(acquire.Format{RateHz: 2000, Channels: []int{1}, SnapshotFrames: 200}),
		"healthy rig, 2 x 2000 samples": func(seed uint64) acquire.Source { return testkit.Rig(seed, 10*snapshots) },
	}
	names, header := slices.Sorted(maps.Keys(sources)), "Signal | Runs without an onset | Highest HI"
	testkit.Tabulate(t, "no-wear", header, names, func(t *testing.T, name string) string {
		highest := 0.0
		for seed := range runs {
			src := sources[name](seed)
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
		return fmt.Sprintf("%d of %[1]d | %.3f", runs, highest)
	})
}
