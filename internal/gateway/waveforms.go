package gateway

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"edged/dsp"
	"edged/health"
	"edged/internal/monitor"
	"edged/internal/waveform"
)

// waveformParts is how many times the waveforms' space goes into the disk budget.
const waveformParts = 5

// startRecorder is for a daemon. A replay has no budget, and its recording is the waveform.
func (g *Gateway) startRecorder(budgetBytes int64) error {
	if g.opts.Store.Dir == "" || budgetBytes == 0 {
		return nil
	}
	dir, err := filepath.Abs(g.opts.Store.Dir)
	if err != nil {
		return err
	}
	opts := waveform.Opts{StateDir: dir, BudgetBytes: budgetBytes, Format: g.format, Log: g.opts.Log}
	for _, b := range g.bearings {
		opts.Bearings = append(opts.Bearings, waveform.Bearing{
			Bearing: b.Settings.Bearing, Moment: b.moment(time.Time{}), Tacho: b.Settings.Mechanics.TachoChannel,
		})
	}
	g.recorder = waveform.NewRecorder(opts)
	return nil
}

func (b *watched) moment(end time.Time) waveform.Moment {
	s, latest := &b.State, b.latest.Load()
	return waveform.Moment{
		Seq: s.Seq, Life: s.Life, Stage: s.Health.Stage, MountedAt: s.Health.MountedAt, End: end,
		HasBaseline: s.Health.HasBaseline(), Running: s.Condition == health.Running,
		Summary: func() string {
			if latest == nil {
				return b.Settings.Name + " has had no reading since the start."
			}
			return latest.Reading.Summary()
		},
	}
}

func (g *Gateway) noteForRecorder(f *monitor.Features) {
	if g.recorder == nil {
		return
	}
	moments := make([]waveform.Moment, len(g.bearings))
	for i, b := range g.bearings {
		moments[i] = b.moment(f.End)
		moments[i].Broken = f.Sampling.LongestGapMS > 1000*dsp.MaxBridged/g.format.RateHz
	}
	g.recorder.Note(moments)
}

// Capture implements control.Daemon. Any goroutine may call it.
// It returns once the bearing's newest signal is on the disk.
func (g *Gateway) Capture(ctx context.Context, bearing string) (waveform.Capture, error) {
	b, err := g.find(bearing)
	if err != nil {
		return waveform.Capture{}, err
	}
	if g.recorder == nil {
		return waveform.Capture{}, errors.New("this gateway keeps no waveforms")
	}
	var written <-chan waveform.Result
	err = g.exclusively(ctx, func() (err error) {
		written, err = g.recorder.Request(slices.Index(g.bearings, b), b.moment(time.Now()))
		return err
	})
	if err != nil {
		return waveform.Capture{}, err
	}
	select {
	case result := <-written:
		return result.Capture, result.Err
	case <-ctx.Done():
		return waveform.Capture{}, ctx.Err()
	}
}

// Signal returns one channel's samples of the newest snapshot in g, in pieces, or nil if
// no waveforms are kept. Only Opts.Stored may call it, and must not keep them.
func (g *Gateway) Signal(bearing string, channel int) [][]float32 {
	if g.recorder == nil {
		return nil
	}
	return g.recorder.Peek(slices.Index(g.names(), bearing), channel, g.format.SnapshotFrames)
}
