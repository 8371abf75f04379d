package monitor

import (
	"context"
	"fmt"
	"io"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"edged/acquire"
	"edged/internal/recording"
	"edged/internal/testkit"
)

// resonant is noise through a sharp resonance, some 45 dB above its weakest band.
type resonant struct {
	noise
	before, last float64
}

func (r *resonant) Read(ctx context.Context, b *acquire.Block) error {
	err := r.noise.Read(ctx, b)
	for i, x := range b.Samples[0] {
		r.before, r.last = r.last, x+2*0.99*math.Cos(2*math.Pi*0.3)*r.last-0.99*0.99*r.before
		b.Samples[0][i] = r.last
	}
	return err
}

// lastWithLoss returns the 500th reading of a source that, once it has been
// learned, loses a share of its samples in gaps of one length.
func lastWithLoss(t *testing.T, src acquire.Source, share float64, gap int) (last Reading) {
	bearing := NewBearing(Identity{}, Settings{Bearing: acquire.Bearing{Channels: []int{1}}}, nil)
	extractor := NewExtractor(src.Format(), func(f *Features) error {
		last = bearing.Assess(f).Reading
		if last.Seq == 500 {
			return io.EOF
		}
		return nil
	})
	rng, run := rand.New(rand.NewPCG(1, 0)), acquire.Block{Checks: make([]acquire.Check, 1)}
	_ = acquire.Stream(t.Context(), src, func(b *acquire.Block) error {
		for rest := b.Samples[0]; len(rest) > 0; {
			n := len(rest)
			if last.Seq >= 250 && share > 0 {
				n = min(n, 1+int(rng.ExpFloat64()*float64(gap)/share))
			}
			run.Samples, rest = [][]float64{rest[:n]}, rest[n:]
			if err := extractor.Add(&run); err != nil {
				return err
			}
			run.Missed = 0
			if len(rest) > gap {
				run.Missed, rest = gap, rest[gap:]
			}
		}
		return nil
	})
	return last
}

func TestSweepConverterGapsLeaveTheHIAlone(t *testing.T) {
	sources := map[string]func(*testing.T) acquire.Source{
		"Simulated resonance": func(*testing.T) acquire.Source {
			return &resonant{noise: noise{acquire.Format{RateHz: 2000, Channels: []int{1}, SnapshotFrames: 20_000},
				rand.New(rand.NewPCG(1, 1))}}
		},
		"IMS column 1, real": func(t *testing.T) acquire.Source {
			rec, err := recording.Open(testkit.Data(t, "ims/2nd_test"), recording.Opts{Channels: []int{1}})
			testkit.Check(t, err)
			return rec
		},
	}
	const header = "Signal | None missed | 0.5% | 4% | Threshold"
	names := slices.Sorted(maps.Keys(sources))
	testkit.Tabulate(t, "bridged-gaps", header, names, func(t *testing.T, name string) string {
		whole := lastWithLoss(t, sources[name](t), 0, 0)
		row := fmt.Sprintf("%.4f", *whole.HI)
		for _, share := range []float64{0.005, 0.04} {
			highest := 0.0
			for _, gap := range []int{1, 8, 32} {
				r := lastWithLoss(t, sources[name](t), share, gap)
				if r.Stage != "healthy" || r.MissedSamples == 0 {
					t.Errorf("%g missed in gaps of %d: %s", share, gap, r.Summary())
				}
				if r.HI != nil {
					highest = max(highest, *r.HI)
				}
			}
			row += fmt.Sprintf(" | %.4f", highest)
		}
		return fmt.Sprintf("%s | %.4f", row, *whole.HIThreshold)
	})
}
