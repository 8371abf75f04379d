// Package acquire defines where samples come from: a Source gives blocks of
// acceleration in g at a stated rate, with explicit gaps.
package acquire

import (
	"context"
	"slices"
	"time"
)

// Format describes a source's samples. A frame is one sample of each channel.
type Format struct {
	// Kind names the evidence in readings: "simulated" or "recording".
	Kind string
	// Origin identifies the signal, so that stored state never meets another's.
	Origin string
	RateHz float64
	// Channels holds each channel's number as users count it, from 1.
	Channels       []int
	SnapshotFrames int
	// Live is true when samples that are not read in time are lost.
	Live bool
}

// SnapshotLength returns how long one snapshot's signal lasts.
func (f Format) SnapshotLength() time.Duration {
	return time.Duration(float64(f.SnapshotFrames) / f.RateHz * float64(time.Second))
}

// Stamp places a snapshot that was recorded earlier.
type Stamp struct {
	End time.Time
	// Span is the running time that the snapshot stands for.
	Span time.Duration
	// Unobserved is the pause in the recording before that span.
	Unobserved time.Duration
}

// Block is a run of consecutive frames.
type Block struct {
	// Missed counts the frames lost just before these.
	Missed int
	// Samples holds one slice for each channel, all of one length.
	Samples [][]float64
	// Stamp is zero unless the block is one whole recorded snapshot.
	Stamp Stamp
	// Arrived is when the block was at hand. Stream sets it.
	Arrived time.Time
}

// Reset sizes the block, reusing its memory. The samples are left undefined.
func (b *Block) Reset(channels, frames int) {
	samples := slices.Grow(b.Samples[:0], channels)[:channels]
	for c := range samples {
		samples[c] = slices.Grow(samples[c][:0], frames)[:frames]
	}
	*b = Block{Samples: samples}
}

// Frames returns the number of frames in the block.
func (b *Block) Frames() int {
	if len(b.Samples) == 0 {
		return 0
	}
	return len(b.Samples[0])
}

// Source is a stream of blocks.
type Source interface {
	Format() Format
	// Skip leaves out the snapshots that an earlier run has already taken.
	// It is called before the first Read.
	Skip(snapshots int64)
	// Read fills b with the next block, or returns io.EOF after the last.
	// A live source returns at least once a snapshot, if only to report missed
	// frames, so that silence never looks like health.
	Read(ctx context.Context, b *Block) error
}

// Bearing names the channels of a source that listen to one bearing.
type Bearing struct {
	Name string
	// Channels are numbers from the source's Format.
	Channels []int
}
