package monitor

import (
	"flag"
	"math/rand/v2"
	"testing"
	"time"

	"edged/acquire"
	"edged/acquire/simrig"
	"edged/internal/metrics"
	"edged/internal/testkit"
)

var (
	whole = flag.Bool("whole", false, "run the long forms of the figures, which take minutes")
	seed  = flag.Uint64("seed", 1, "seed of the simulated months")
)

const (
	period = 50 * time.Second
	month  = 30 * 24 * time.Hour
)

// sampleRig gives take the features of each 50 s period of a length of time,
// made from its first seconds, with 0.5% of the samples missed.
func sampleRig(t testing.TB, opts simrig.Opts, seconds int, length time.Duration, take func(*Features)) {
	opts.Snapshot = time.Duration(seconds) * time.Second
	rig, rng := simrig.New(opts), rand.New(rand.NewPCG(opts.Seed, 0))
	extractor := NewExtractor(rig.Format(), func(f *Features) error {
		f.Span = period
		take(f)
		return nil
	})
	var second acquire.Block
	piece := acquire.Block{Samples: make([][]float64, simrig.Channels), Checks: make([]acquire.Check, simrig.Channels)}
	for at := time.Duration(0); at < length; at += period {
		for s := range seconds {
			rig.Second(&second, int64(at.Seconds())+int64(s))
			for start := 0; start < second.Frames(); {
				piece.Missed = min(start, 1)
				end := min(start+2+rng.IntN(360), second.Frames())
				if end == second.Frames()-1 {
					end++
				}
				for c := range piece.Samples {
					piece.Samples[c] = second.Samples[c][start+piece.Missed : end]
				}
				testkit.Check(t, extractor.Add(&piece))
				start = end
			}
		}
	}
}

// monthWatch follows a month's stages.
type monthWatch struct {
	*Bearing
	name, stages string
	ratios       []float64
}

func (w *monthWatch) assess(t *testing.T, f *Features, snapshotsLeft int) {
	out := w.Assess(f)
	for _, e := range out.Events {
		if e.Changed == StageChanged {
			w.stages += e.To + " "
			t.Logf("%s: %s on day %.1f: %s", w.name, e.To, float64(e.Seq)*period.Hours()/24, e.Reason)
		}
	}
	if hours := out.Reading.RULHours; hours != nil && out.Reading.HI != nil && snapshotsLeft > 0 {
		const runningShare = 16.0 / 24
		w.ratios = append(w.ratios, *hours/(float64(snapshotsLeft)*period.Hours()*runningShare))
	}
}

func TestFigureAMonthInService(t *testing.T) {
	seconds := 2
	if *whole {
		seconds = 50
	}
	for name, life := range map[string]time.Duration{"healthy": 10 * month, "with a fault": month} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			settings := Settings{Bearing: acquire.Bearing{Channels: []int{1, 2}}}
			replayed := &monthWatch{Bearing: NewBearing(Identity{}, settings, nil), name: "replayed"}
			settings.WarmUp = time.Hour
			live := &monthWatch{Bearing: NewBearing(Identity{}, settings, defaultBundle(t)), name: "live"}
			missed, left := 0, int(month/period)
			sampleRig(t, simrig.Opts{Seed: *seed, Life: life, InService: true}, seconds, month, func(f *Features) {
				missed, left = missed+f.Sampling.MissedSamples, left-1
				live.assess(t, f, left)
				replayed.assess(t, f, left)
			})
			share := float64(missed) / float64(int(month/period)*seconds*simrig.RateHz)
			t.Logf("%.2f%% of the samples missed; the median estimate is %.2f times the hours left", 100*share, metrics.Median(live.ratios))
			want := "healthy "
			if life == month {
				want += "degrading critical "
			}
			for _, w := range []*monthWatch{live, replayed} {
				if baselines := len(w.State.Health.Baselines[0].Knots); w.stages != want || share < 0.005 || baselines < 2 {
					t.Errorf("%s: stages %q and %d baselines, want %q and at least 2", w.name, w.stages, baselines, want)
				}
			}
		})
	}
}
