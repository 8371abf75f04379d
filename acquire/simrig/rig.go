// Package simrig simulates a slewing-bearing rig from new to seized: drive
// lines, an outer-race defect that rings a resonance, a rising noise floor and
// two self-healing episodes. Its levels are plausible, not measured.
package simrig

import (
	"context"
	"fmt"
	"io"
	"time"

	"edged/acquire"
)

const (
	// RateHz is the sample rate.
	RateHz = 2000
	// Channels counts the accelerometers: radial, then axial.
	Channels = 2

	blockFrames = RateHz // one second
	// seizedSnapshots is how long the signal goes on after the rig has seized.
	seizedSnapshots = 5
)

// Opts sets up a rig. Durations count in whole seconds.
type Opts struct {
	Seed     uint64
	Life     time.Duration
	Snapshot time.Duration
	// Speedup is simulated seconds for each real one; +Inf never waits.
	Speedup float64
}

// Rig is an acquire.Source.
type Rig struct {
	opts  Opts
	synth synth
	// second is the start of the next block, which is due at a real time.
	second int64
	due    time.Time
}

// New returns a rig with a new bearing.
func New(opts Opts) *Rig { return &Rig{opts: opts, synth: synth{seed: opts.Seed}} }

// Format implements acquire.Source.
func (r *Rig) Format() acquire.Format {
	return acquire.Format{
		Kind:           "simulated",
		Origin:         fmt.Sprintf("the simulated rig with seed %d and a life of %g h", r.opts.Seed, r.opts.Life.Hours()),
		RateHz:         RateHz,
		Channels:       []int{1, 2},
		SnapshotFrames: int(r.opts.Snapshot/time.Second) * RateHz,
		Live:           r.opts.Speedup == 1,
	}
}

// Skip implements acquire.Source.
func (r *Rig) Skip(snapshots int64) { r.second = snapshots * int64(r.opts.Snapshot/time.Second) }

// Read implements acquire.Source.
func (r *Rig) Read(ctx context.Context, b *acquire.Block) error {
	age := time.Duration(r.second) * time.Second
	if age >= r.opts.Life+seizedSnapshots*r.opts.Snapshot {
		return io.EOF
	}
	b.Reset(Channels, blockFrames)
	r.synth.fill(b.Samples, r.second, age.Seconds()/r.opts.Life.Seconds())
	r.second++
	return r.pace(ctx)
}

// pace waits on absolute deadlines, so that late wake-ups do not add up.
func (r *Rig) pace(ctx context.Context) error {
	if r.due.IsZero() {
		r.due = time.Now()
	}
	r.due = r.due.Add(time.Duration(float64(time.Second) / r.opts.Speedup))
	if wait := time.Until(r.due); wait > 0 {
		select {
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}
