package adc

import (
	"context"
	"fmt"
	"testing"
	"time"

	"edged/acquire"
	"edged/internal/testkit"
)

// writer is a Holder on a clock of its own, to which frames come in bursts.
type writer struct {
	now, period time.Duration
	taken       int
}

func (w *writer) Now() time.Duration         { return w.now }
func (w *writer) SleepUntil(t time.Duration) { w.now = max(w.now, t) }
func (*writer) Spec() Spec {
	return Spec{Inputs: 1, RateHz: RateHz, MinV: -1, MaxV: 1}
}
func (*writer) Start([]int) (string, error)                          { return "", nil }
func (*writer) Stop()                                                {}
func (*writer) Holds() time.Duration                                 { return time.Minute }
func (w *writer) AwaitBatch(_ context.Context, length time.Duration) { w.now += length }

func (w *writer) waiting() int { return int(w.now.Truncate(w.period)*RateHz/time.Second) - w.taken }

func (w *writer) Read(b *acquire.Block, frames int) error {
	if w.waiting() == 0 {
		w.now = min(w.now.Truncate(w.period)+w.period, w.now+250*time.Millisecond)
	}
	frames = min(frames, w.waiting())
	b.Samples[0], w.taken = append(b.Samples[0], make([]float64, frames)...), w.taken+frames
	return nil
}

func TestBatchingDelaysNoSnapshotAndLeavesTheRateRight(t *testing.T) {
	const snapshots, snapshot = 20, 50 * time.Second
	for _, ms := range []time.Duration{10, 100, 103, 125, 341, 1000, 2048} {
		t.Run(fmt.Sprint(ms*time.Millisecond), func(t *testing.T) {
			w := &writer{period: ms * time.Millisecond}
			s := New(Opts{Converter: w, Clock: w, Sensors: []Sensor{{Channel: 1, Sensor: acquire.Sensor{VoltsPerG: 1}}},
				Snapshot: snapshot, Live: true})
			var b acquire.Block
			reads := 0
			for frames := 0; frames < snapshots*s.format.SnapshotFrames; reads++ {
				testkit.Check(t, s.Read(t.Context(), &b))
				frames += b.Frames()
				came := (time.Duration(w.taken)*time.Second/RateHz + w.period - 1).Truncate(w.period)
				if b.Outage != "" || b.Frames() > 0 && frames%s.format.SnapshotFrames == 0 && w.now != came {
					t.Fatalf("frame %d came at %s and was read at %s: %s", frames, came, w.now, b.Outage)
				}
			}
			if w.period <= 125*time.Millisecond && reads > 150*snapshots {
				t.Errorf("%d reads", reads)
			}
		})
	}
}
