// Package simrig simulates a slewing-bearing rig from new to seized: drive
// lines, a defect that rings a resonance, a rising noise floor and
// two self-healing episodes. Its levels are plausible, not measured.
package simrig

import (
	"cmp"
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
	// InService runs it by a working day, and not steadily as on a test stand.
	InService bool
	// Fault is OuterRace if it is empty.
	Fault Fault
	// Duty, if set, works it in slews, and InService does not count.
	Duty Duty
	// PartialArcs lets only one slew in four pass the defect, for half of its angle.
	PartialArcs bool
	// Tacho adds TachoChannel, and changes nothing else.
	Tacho bool
	// Tones and Loose change the signal while the bearing stays as it is.
	Tones []Tone
	Loose Loose
}

// Rig is an acquire.Source.
type Rig struct {
	opts  Opts
	synth synth
	pacer acquire.Pacer
	// schedule is nil without a Duty.
	schedule *schedule
	// earlier holds the second before a loose sensor's.
	earlier acquire.Block
	// second is the start of the next block.
	second int64
}

// New returns a rig with a new bearing.
func New(opts Opts) *Rig {
	r := &Rig{opts: opts, pacer: acquire.Pacer{Speedup: opts.Speedup}}
	r.synth.seed, r.synth.defect = opts.Seed, defects[cmp.Or(opts.Fault, OuterRace)]
	if h, known := habits[opts.Duty]; known {
		r.schedule = newSchedule(opts.Seed, h, opts.PartialArcs)
	}
	return r
}

// End returns how long the signal lasts.
func (o Opts) End() time.Duration { return o.Life + seizedSnapshots*o.Snapshot }

// Format implements acquire.Source.
func (r *Rig) Format() acquire.Format {
	rig := "rig"
	switch {
	case r.schedule != nil && r.opts.PartialArcs:
		rig += fmt.Sprintf(" (duty %s, on partial arcs)", r.opts.Duty)
	case r.schedule != nil:
		rig += fmt.Sprintf(" (duty %s)", r.opts.Duty)
	case r.opts.InService:
		rig += " in service"
	}
	if fault := r.opts.Fault; fault != "" && fault != OuterRace {
		rig += fmt.Sprintf(" (fault %s)", fault)
	}
	format := acquire.Format{
		Kind: "simulated",
		Origin: fmt.Sprintf("the simulated %s with seed %d and a life of %g h",
			rig, r.opts.Seed, r.opts.Life.Hours()),
		RateHz:         RateHz,
		Channels:       []int{1, 2},
		SnapshotFrames: int(r.opts.Snapshot/time.Second) * RateHz,
	}
	if r.opts.Tacho {
		format.Channels, format.Tachos = append(format.Channels, TachoChannel), []int{TachoChannel}
	}
	return format
}

// Skip implements acquire.Source.
func (r *Rig) Skip(snapshots int64) { r.second = snapshots * int64(r.opts.Snapshot/time.Second) }

// Read implements acquire.Source.
func (r *Rig) Read(ctx context.Context, b *acquire.Block) error {
	if time.Duration(r.second)*time.Second >= r.opts.End() {
		return io.EOF
	}
	r.Second(b, r.second)
	r.second++
	return r.pacer.Wait(ctx, time.Second)
}

// Second fills b with any one second of the signal.
func (r *Rig) Second(b *acquire.Block, second int64) {
	if r.opts.Tacho {
		b.Reset(TachoChannel, blockFrames)
		r.fillTacho(b.Samples[TachoChannel-1], second)
	} else {
		b.Reset(Channels, blockFrames)
	}
	r.vibrate(b.Samples[:Channels], second)
	if loose := r.opts.Loose; loose.Channel > 0 && time.Duration(second)*time.Second >= loose.From {
		r.earlier.Reset(Channels, blockFrames)
		r.vibrate(r.earlier.Samples, max(second-1, 0))
		loosen(b.Samples[loose.Channel-1], r.earlier.Samples[loose.Channel-1])
	}
}

// vibrate writes a second of what tight sensors hear.
func (r *Rig) vibrate(samples [][]float64, second int64) {
	start := float64(second)
	lifeShare := start / r.opts.Life.Seconds()
	if r.schedule != nil {
		move := r.schedule.at(start)
		r.synth.fillSlewing(samples, second, lifeShare, &move)
	} else {
		r.synth.fill(samples, second, lifeShare, r.operation(second))
	}
	for _, tone := range r.opts.Tones {
		if start >= tone.From.Seconds() {
			r.synth.addTone(samples, start, tone.Hz, tone.PeakG)
		}
	}
}

// operation is for a rig without a Duty.
func (r *Rig) operation(second int64) operation {
	if r.opts.InService {
		return inService(r.opts.Seed, second)
	}
	return testStand
}
