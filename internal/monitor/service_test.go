package monitor

import (
	"flag"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"edged/acquire"
	"edged/acquire/simrig"
	"edged/health"
	"edged/internal/testkit"
)

var (
	whole   = flag.Bool("whole", false, "run the long forms of the figures, which take minutes")
	seed    = flag.Uint64("seed", 1, "seed of the simulated rig")
	sampled = flag.Int("seconds", 2, "how many of each period's seconds the simulated months are measured by")
)

const (
	period = 50 * time.Second
	month  = 30 * 24 * time.Hour
)

// sampleRig gives take the features of each 50 s period of a length of time,
// made from its first seconds, with 0.5% of the samples missed.
func sampleRig(
	t testing.TB, opts simrig.Opts, seconds int, length time.Duration, take func(*Features), bearings ...Settings,
) {
	opts.Snapshot = time.Duration(seconds) * time.Second
	rig, rng := simrig.New(opts), rand.New(rand.NewPCG(opts.Seed, 0))
	extractor := NewExtractor(rig.Format(), func(f *Features) error {
		f.Span = period
		take(f)
		return nil
	}, bearings...)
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

// inService returns the stages that the rig goes through with a warm-up, as on a gateway, and without one. From
// 5 s on, snapshots are long enough for the rig's defect frequencies, and the first of the two knows its geometry.
func inService(t *testing.T, opts simrig.Opts, length time.Duration) (stages [2]string) {
	replayed := Settings{Bearing: acquire.Bearing{Name: "replayed", Channels: []int{1, 2}}}
	live := Settings{Bearing: slewingRig.Bearing, Settings: health.Settings{WarmUp: time.Hour}}
	if *sampled >= 5 {
		live.Mechanics = slewingRig.Mechanics
	}
	bearings := []*Bearing{NewBearing(Identity{}, live, nil), NewBearing(Identity{}, replayed, nil)}
	opts.Seed, opts.InService = *seed, true
	sampleRig(t, opts, *sampled, length, func(f *Features) {
		for i, b := range bearings {
			for _, e := range b.Assess(f).Events {
				if e.Changed == StageChanged {
					stages[i] += e.To + " "
					t.Logf("%s: %s on day %.1f: %s", b.Settings.Name, e.To, float64(e.Seq)*period.Hours()/24, e.Reason)
				}
			}
		}
	}, live, replayed)
	for _, b := range bearings {
		h := &b.State.Health
		t.Logf("%s: HI %.3f, onset %t", b.Settings.Name, h.HI.Value(), h.HI.OnsetReached)
		// One second is too short to tell the drive's lines apart.
		if len(h.Baselines[0].Knots) < min(*sampled, 2) {
			t.Errorf("%s has learned one speed only", b.Settings.Name)
		}
	}
	return stages
}

// The first days hold each kind of change: cold starts, a second speed and fresh grease.
func TestFigureASoundRigInService(t *testing.T) {
	t.Parallel()
	length := 3 * 24 * time.Hour
	if *whole {
		length = month
	}
	if stages := inService(t, simrig.Opts{Life: 10 * month}, length); stages != [2]string{"healthy ", "healthy "} {
		t.Errorf("%q, want no alarm", stages)
	}
}

func TestFigureAFaultInService(t *testing.T) {
	life := 4 * 24 * time.Hour
	if *whole {
		life = month
	}
	for fault, want := range map[simrig.Fault]string{simrig.OuterRace: "healthy degrading critical ",
		simrig.Roller: "healthy degrading "} {
		t.Run(string(fault), func(t *testing.T) {
			t.Parallel()
			if fault == simrig.Roller && !*whole {
				t.Skip("it is too faint for so short a life: see `make months`")
			}
			for _, stages := range inService(t, simrig.Opts{Life: life, Fault: fault}, life) {
				if !strings.HasPrefix(stages, want) {
					t.Errorf("%q, want %q", stages, want)
				}
			}
		})
	}
}
