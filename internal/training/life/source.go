package life

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"edged/acquire"
	"edged/acquire/adc"
	"edged/dsp"
	"edged/health"
	"edged/infer/modelinput"
	"edged/internal/monitor"
)

// minSlowFrames is the shortest resampled snapshot that still has a spectrum.
const minSlowFrames = 128

// Study departs from what a gateway does, for the papers' experiments. The zero
// value does not.
type Study struct {
	Formula health.Formula
	// PaperOnset takes the first HI over the mean + 3σ of the first 200 for the onset.
	PaperOnset bool
	// NoiseG is the RMS of Gaussian noise to add.
	NoiseG float64
	// Raw keeps the first channel's samples.
	Raw bool
}

// FromSource reads every channel of src as one bearing that ends in failure,
// calling tick for each snapshot. One that comes in several blocks, as it does around
// a gap, is left out of the slow life and has no raw samples.
func FromSource(
	ctx context.Context, src acquire.Source, bearing monitor.Settings, study Study, tick func(),
) (*Life, error) {
	format := src.Format()
	bearing.Channels = format.Channels
	full := newWatcher(bearing, format, study)
	slow := newSlowWatcher(bearing, format, study)
	noise := rand.New(rand.NewPCG(1, 0))
	frames := 0
	err := acquire.Stream(ctx, src, func(b *acquire.Block) error {
		frames += b.Missed + b.Frames()
		for ; frames >= format.SnapshotFrames; frames -= format.SnapshotFrames {
			tick()
		}
		if full.life.Marks == nil {
			full.life.Marks = marks(format.Origin, b)
		}
		for _, samples := range b.Samples {
			for i := 0; study.NoiseG > 0 && i < len(samples); i++ {
				samples[i] += study.NoiseG * noise.NormFloat64()
			}
		}
		whole := b.Frames() == format.SnapshotFrames
		full.raw = nil
		if study.Raw && whole {
			full.raw = modelinput.Convert[float32](b.Samples[0])
		}
		if slow != nil && whole {
			if err := slow.add(b); err != nil {
				return err
			}
		}
		return full.extractor.Add(b)
	})
	if err != nil {
		return nil, err
	}
	if study.PaperOnset {
		full.life.OnsetHours = paperOnset(full.life.Observed())
	}
	// The machine may be too quiet below 1 kHz to count as running.
	if slow != nil && slow.life.checkLength() == nil && slow.life.Hours > 0.9*full.life.Hours {
		full.life.Slow, slow.life.Marks = slow.life, full.life.Marks
	}
	return full.life, full.life.checkLength()
}

func paperOnset(points []Point) *float64 {
	var initial []float64
	for _, p := range points[:min(modelinput.Window, len(points))] {
		initial = append(initial, p.Observation.HI)
	}
	mean, deviation := stat.MeanStdDev(initial, nil)
	for _, p := range points[len(initial):] {
		if p.Observation.HI > mean+3*deviation {
			return &p.Hours
		}
	}
	return nil
}

// marks also go by channel, so that picking other columns does not hide a bearing.
func marks(origin string, first *acquire.Block) []string {
	all := []string{origin}
	for _, samples := range first.Samples {
		if floats.Min(samples) < floats.Max(samples) {
			data, _ := binary.Append(nil, binary.LittleEndian, samples) // fails only for other types
			all = append(all, fmt.Sprintf("%.6x", sha256.Sum256(data)))
		}
	}
	return all
}

// watcher is the gateway's monitor, without the models.
type watcher struct {
	life      *Life
	extractor *monitor.Extractor
	raw       []float32
}

func newWatcher(settings monitor.Settings, format acquire.Format, study Study) *watcher {
	w := &watcher{life: &Life{
		Name: settings.Name, Failed: true, Rig: rigOf(settings.Name), Machine: format.Origin, Recorded: true,
	}}
	bearing := monitor.NewBearing(monitor.Identity{}, settings, nil)
	bearing.State.Health.HI.Formula = study.Formula
	w.extractor = monitor.NewExtractor(format, func(f *monitor.Features) error {
		out := bearing.Assess(f)
		w.life.add(out.Reading, out.Observation, w.raw)
		return nil
	}, settings)
	return w
}

// slowWatcher watches a recording as a gateway would have sampled it.
type slowWatcher struct {
	*watcher
	resampler *dsp.FIR
	frames    int
	block     acquire.Block
	padded    []float64
}

func newSlowWatcher(settings monitor.Settings, format acquire.Format, study Study) *slowWatcher {
	rateHz := int(format.RateHz)
	if study != (Study{Formula: study.Formula}) || float64(rateHz) != format.RateHz || rateHz < 2*adc.RateHz {
		return nil
	}
	s := &slowWatcher{frames: format.SnapshotFrames * adc.RateHz / rateHz}
	if s.frames < minSlowFrames {
		return nil
	}
	s.resampler = dsp.NewResampler(rateHz, adc.RateHz)
	format.RateHz, format.SnapshotFrames = adc.RateHz, s.frames
	s.watcher = newWatcher(settings, format, study)
	return s
}

// add resamples each snapshot by itself. Its mirrored start fills the filter, which
// would otherwise still hold the snapshot before.
func (s *slowWatcher) add(b *acquire.Block) error {
	s.block.Reset(len(b.Samples), s.frames)
	for c, samples := range b.Samples {
		s.padded = append(s.padded[:0], samples[:min(s.resampler.Length(), len(samples))]...)
		slices.Reverse(s.padded)
		s.padded = append(s.padded, samples...)
		out := s.resampler.Filter(s.padded[:0], s.padded)
		copy(s.block.Samples[c], out[len(out)-s.frames:])
	}
	s.block.Stamp = b.Stamp
	return s.extractor.Add(&s.block)
}
