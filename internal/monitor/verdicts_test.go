package monitor

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"

	"edged/acquire"
	"edged/acquire/simrig"
	"edged/dsp"
	"edged/health"
	"edged/internal/recording"
	"edged/internal/testkit"
	"edged/internal/training/metrics"
)

// These tests give the figures of docs/evidence/verdict.md that need altered recordings.

var nineLives = []string{
	"pronostia/Learning_set/Bearing1_1", "pronostia/Learning_set/Bearing1_2", "pronostia/Full_Test_Set/Bearing1_3",
	"pronostia/Learning_set/Bearing2_1", "pronostia/Learning_set/Bearing2_2", "pronostia/Learning_set/Bearing3_1",
	"pronostia/Learning_set/Bearing3_2", "pronostia/Full_Test_Set/Bearing3_3", "ims/2nd_test",
}

// altered is a source whose blocks are changed on their way.
type altered struct {
	acquire.Source
	alter func(*acquire.Block)
}

func (a altered) Read(ctx context.Context, b *acquire.Block) error {
	err := a.Source.Read(ctx, b)
	if err == nil {
		a.alter(b)
	}
	return err
}

func openLife(t *testing.T, path string) *recording.Recording {
	t.Helper()
	var opts recording.Opts
	if path == "ims/2nd_test" {
		opts.Channels = []int{1}
	}
	rec, err := recording.Open(testkit.Data(t, path), opts)
	testkit.Check(t, err)
	return rec
}

func firstIn(all []Reading, stage health.Stage) int {
	return slices.IndexFunc(all, func(r Reading) bool { return r.StageCode == int(stage) })
}

// scaled returns a snapshot's features as if its samples had been multiplied.
func scaled(f *Features, gain float64) *Features {
	louder := *f
	louder.Channels = slices.Clone(f.Channels)
	for i := range louder.Channels {
		c := &louder.Channels[i]
		c.PSD = floats.ScaleTo(make([]float64, len(c.PSD)), gain*gain, c.PSD)
		c.RMS, c.QuietestRMS, c.SteadyRMS = gain*c.RMS, gain*c.QuietestRMS, gain*c.SteadyRMS
	}
	return &louder
}

func TestSweepFigureVerdictsOnAlteredLives(t *testing.T) {
	for _, path := range nineLives {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			if !*whole && !strings.Contains(path, "Bearing3") {
				t.Skip("see `make figures`")
			}
			life := features(t, openLife(t, path))
			plain := readings(life, nil)
			if at := firstIn(plain, health.Critical); float64(at) < 0.65*float64(len(life)) || at > len(life)-4 {
				t.Errorf("critical at snapshot %d of %d", at+1, len(life))
			}
			wantCriticalWhenClipped(t, path)
			wantNoMarkFromSplices(t, life, plain)
		})
	}
}

// wantCriticalWhenClipped tries a converter, which reports its clipping, and a file, which does not.
func wantCriticalWhenClipped(t *testing.T, path string) {
	const limitG = 2.4
	clipped := features(t, altered{openLife(t, path), func(b *acquire.Block) {
		for c, samples := range b.Samples {
			for i, x := range samples {
				if math.Abs(x) >= limitG {
					samples[i] = math.Copysign(limitG, x)
					b.Checks[c].Clipped += 1 / float64(len(samples))
				}
			}
		}
	}})
	for _, kind := range []string{"converter", "file"} {
		at := firstIn(readings(clipped, nil), health.Critical)
		t.Logf("clipped at 2.4 g in a %s: critical at %.1f%%, with %d snapshots left",
			kind, 100*float64(at+1)/float64(len(clipped)), len(clipped)-1-at)
		if at < 0 {
			t.Error("never critical")
		}
		for _, f := range clipped {
			for c := range f.Channels {
				f.Channels[c].Clipped = 0
			}
		}
	}
}

func wantNoMarkFromSplices(t *testing.T, life []*Features, plain []Reading) {
	_, his := hiSeries(plain)
	// Another part of the life stands for a spectrum that does not belong.
	const stops, burst = "30 stopped snapshots", "a burst of 8"
	stranger := life[len(life)-5]
	for name, splice := range map[string]func(at int) []*Features{
		stops: func(int) []*Features {
			return slices.Repeat([]*Features{scaled(life[0], 0.001)}, 30)
		},
		"one 20 times too loud": func(at int) []*Features { return []*Features{scaled(life[at], 20)} },
		"a knock":               func(int) []*Features { return []*Features{scaled(stranger, 5)} },
		burst:                   func(int) []*Features { return slices.Repeat([]*Features{scaled(stranger, 5)}, 8) },
	} {
		worst := 0.0
		for _, at := range []int{0, 10, 100, len(life) / 2, len(life) * 3 / 4} {
			extra := splice(at)
			if at == 0 && name != stops || name == burst && at == 10 {
				continue // nothing is known yet that it could differ from
			}
			for i, r := range readings(slices.Concat(life[:at], extra, life[at:]), nil)[at+len(extra):] {
				if same := plain[at+i]; r.HI != nil && same.HI != nil {
					worst = max(worst, math.Abs(*r.HI-*same.HI)/(floats.Max(his)-floats.Min(his)))
				}
			}
		}
		const limit = 0.02
		t.Logf("%s: the later HI moves by at most %.2f%% of its range", name, 100*worst)
		if !(worst < limit) {
			t.Errorf("want under %g%%", 100*limit)
		}
	}
}

// watchLife returns a real life's readings, with its geometry or without. If slow, each snapshot is first
// resampled to a gateway's rate.
func watchLife(t *testing.T, path string, geometry, slow bool) (all []Reading) {
	rec := openLife(t, path)
	format, settings := rec.Format(), Settings{Bearing: rec.Bearings()[0]}
	if geometry {
		settings.Mechanics = rec.Mechanics()
	}
	resampler := dsp.NewResampler(int(format.RateHz), simrig.RateHz)
	if slow {
		format.RateHz, format.SnapshotFrames = simrig.RateHz, format.SnapshotFrames*simrig.RateHz/int(format.RateHz)
	}
	b := NewBearing(Identity{}, settings, nil)
	extractor := NewExtractor(format, func(f *Features) error {
		all = append(all, b.Assess(f).Reading)
		return nil
	}, settings)
	testkit.Check(t, acquire.Stream(t.Context(), rec, func(b *acquire.Block) error {
		for c := 0; slow && c < len(b.Samples); c++ {
			// Its mirrored start fills the filter, which would otherwise still hold the snapshot before.
			padded := slices.Clone(b.Samples[c][:min(resampler.Length(), len(b.Samples[c]))])
			slices.Reverse(padded)
			resampled := resampler.Filter(nil, append(padded, b.Samples[c]...))
			b.Samples[c] = resampled[len(resampled)-format.SnapshotFrames:]
		}
		return extractor.Add(b)
	}))
	return all
}

// plainAlarm returns the last of three readings in a row over three times the median RMS of the first half so far.
func plainAlarm(all []Reading) int {
	var levels []float64
	over := 0
	for i, r := range all {
		levels = append(levels, *r.RMSG)
		over++
		if *r.RMSG <= 3*metrics.Median(slices.Clone(levels[:i/2+1])) {
			over = 0
		}
		if over == 3 {
			return i
		}
	}
	return -1
}

func TestFigureAlarmsOnTheElevenLives(t *testing.T) {
	if !*whole {
		t.Skip("see `make figures`")
	}
	lives := append(slices.Clone(nineLives), "xjtu/35Hz12kN/Bearing1_1", "xjtu/35Hz12kN/Bearing1_2")
	rows := make([]string, len(lives)+2)
	for i, path := range lives {
		rows[i] = lifeName(path)
	}
	rows[len(lives)], rows[len(lives)+1] = "**In the first 40%**", "**Timely, of the first nine**"
	for _, slow := range []bool{false, true} {
		// They are for degrading, critical and the plain rule.
		var early, timely [3]int
		for i, path := range lives {
			all := watchLife(t, path, true, slow)
			alarm := slices.IndexFunc(all, func(r Reading) bool { return r.StageCode >= int(health.Degrading) })
			critical := firstIn(all, health.Critical)
			for k, at := range []int{alarm, critical, plainAlarm(all)} {
				share, left := float64(at+1)/float64(len(all)), len(all)-1-at
				if at < 0 {
					rows[i] += " | never"
					continue
				}
				rows[i] += fmt.Sprintf(" | %.0f%% (%d)", 100*share, left)
				if share < 0.4 {
					early[k]++
				}
				if i < len(nineLives) && share >= 0.65 && left >= 3 {
					timely[k]++
				}
			}
			if i >= len(nineLives) && !slow && critical-alarm < 10 {
				t.Errorf("%s must be degrading for ten snapshots", path)
			}
		}
		rows[len(lives)] += fmt.Sprintf(" | %d | %d | %d", early[0], early[1], early[2])
		rows[len(lives)+1] += fmt.Sprintf(" |  | %d | %d", timely[1], timely[2])
		if timely[1] < 7 || !slow && (early[0] > 3 || timely[1] < 8) {
			t.Error("want at most 3 early and at least 8 timely, or at least 7 at 2 kHz")
		}
	}
	testkit.Table(t, "alarms",
		"Life | First alarm | `critical` | Plain rule | At 2 kHz: first alarm | `critical` | Plain rule", rows...)
}

func lifeName(path string) string {
	set, _, _ := strings.Cut(path, "/")
	return strings.ToUpper(set) + " " + strings.TrimPrefix(filepath.Base(path), "Bearing")
}

func TestSweepFigureIMSAtAGatewaysRate(t *testing.T) {
	all := watchLife(t, "ims/2nd_test", false, true)
	last := all[len(all)-3:]
	warning := func(stage health.Stage) float64 {
		return last[0].RunningHours - all[max(firstIn(all, stage), 0)].RunningHours
	}
	degrading, critical := warning(health.Degrading), warning(health.Critical)
	t.Logf("degrading %.1f h and critical %.1f h before the end", degrading, critical)
	if degrading < 24 || degrading > 80 || critical < 2 || critical > degrading {
		t.Error("want 24 h and 2 h")
	}
	if last[0].Condition != "running" || last[1].Condition != "stopped" || last[2].Condition != "stopped" {
		t.Fatal("exactly the last two files must read as stopped")
	}
	testkit.WantText(t, *last[2].Cause, "may be a seizure")
}

func TestSweepFigureIMSNamesItsSource(t *testing.T) {
	rec, err := recording.Open(testkit.Data(t, "ims/2nd_test"), recording.Opts{})
	testkit.Check(t, err)
	var bearings []*Bearing
	for i, b := range append(rec.Bearings(), acquire.Bearing{Name: "elsewhere", Channels: []int{2}}) {
		bearings = append(bearings,
			NewBearing(Identity{}, Settings{Bearing: b, Machine: []string{"ims", "other"}[i/4]}, nil))
	}
	named := map[string]int{}
	testkit.Check(t, extract(t.Context(), rec, func(f *Features) error {
		for _, out := range AssessAll(bearings, f) {
			if source := out.Reading.LikelySource; source != nil {
				named[out.Reading.Bearing+" names "+*source]++
			}
		}
		return nil
	}))
	t.Log(named)
	for _, b := range bearings[:4] {
		if len(named) != 4 || named[b.Settings.Name+" names bearing1"] == 0 {
			t.Errorf("%s must name bearing1, and only it", b.Settings.Name)
		}
	}
}

func TestSweepFigureAHealthyYearChangesNoVerdict(t *testing.T) {
	const life = 72 * time.Hour
	var wear, sound []*Features
	sampleRig(t, simrig.Opts{Seed: 1, Life: life}, 2, life, func(f *Features) { wear = append(wear, f) })
	sampleRig(t, simrig.Opts{Seed: 2, Life: life}, 2, life/8, func(f *Features) { sound = append(sound, f) })
	// Unless whole, each of the year's snapshots stands for a hundred periods.
	rng, span := rand.New(rand.NewPCG(1, 0)), 100*period
	if *whole {
		span = period
	}
	fresh, old := readings(wear, nil), bearingFor(wear[0], nil)
	for range 365 * 24 * time.Hour / span {
		f := *sound[rng.IntN(len(sound))]
		f.Span = span
		if old.Assess(&f).Reading.StageCode > int(health.Healthy) {
			t.Fatal("an alarm in the healthy year")
		}
	}
	var aged []Reading
	for _, f := range wear {
		aged = append(aged, old.Assess(f).Reading)
	}
	warning := func(all []Reading) float64 { return float64(len(all)-1-firstIn(all, health.Critical)) * period.Hours() }
	t.Logf("critical %.1f h before the end, and %.1f h after a healthy year", warning(fresh), warning(aged))
	if ratio := warning(aged) / warning(fresh); ratio < 0.5 || ratio > 2 || warning(fresh) > 0.35*life.Hours() {
		t.Error("want both within a factor of two")
	}
}
