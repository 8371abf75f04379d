// Package acquire defines where samples come from: a Source gives blocks of
// acceleration in g at a stated rate, with explicit gaps.
package acquire

import (
	"cmp"
	"context"
	"slices"
	"time"
)

// Recorded is the Kind of a recording.
const Recorded = "recording"

// Format describes a source's samples. A frame is one sample of each channel.
type Format struct {
	// Kind names the evidence in readings: "adc", "pipe", "recording",
	// "emulated" or "simulated".
	Kind string
	// Origin identifies the signal, so that stored state never meets another's.
	Origin string
	// Converter names the hardware that samples it, if there is any.
	Converter string
	RateHz    float64
	// Channels holds each channel's number as users count it, from 1.
	Channels []int
	// Tachos lists those of them that carry a tachometer's pulses, in any unit, and no acceleration.
	Tachos []int
	// Sensors holds a converter's channels by number.
	Sensors map[int]Sensor
	// Equaliser holds the taps that undo the converter's droop, once gaps are filled.
	Equaliser      []float64
	SnapshotFrames int
	// Live is true when samples that are not read in time are lost.
	Live bool
}

// Sensor describes what is wired to one channel of a converter.
type Sensor struct {
	// VoltsPerG is the sensitivity at the converter's input.
	VoltsPerG float64
	// SilentBelowG is the RMS under which only the converter's own noise is heard.
	SilentBelowG float64
}

// Describe names the signal and what samples it.
func (f Format) Describe() string {
	if f.Converter == "" {
		return f.Origin
	}
	return f.Origin + " through " + f.Converter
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
	// Outage says why, if the source was out of order.
	Outage string
	// Notice is a sentence for the log, about a flaw that does not stop sampling.
	Notice string
	// Samples holds one slice for each channel, all of one length.
	Samples [][]float64
	// Checks holds one entry for each channel.
	Checks []Check
	Link   Link
	// Stamp is zero unless the block is a recorded snapshot, or a part of one.
	Stamp Stamp
	// Arrived is when the block was at hand. Stream sets it.
	Arrived time.Time
}

// Check is what a source noticed about one channel over a block.
type Check struct {
	// Clipped is the fraction of the samples at either end of the converter's range.
	Clipped float64
	// Fault says why the samples cannot be trusted, worded to follow "channel 2".
	Fault string
	// BiasV is the sensor's bias, if HasBias.
	BiasV   float64
	HasBias bool
}

// Link is how the converter fared over a block or a snapshot.
type Link struct {
	// CRCErrors counts the frames that were corrupted on the bus.
	CRCErrors int
	// Resets counts the times that the converter lost its settings.
	Resets int
	// ClockHz is the frame rate by the host's clock, missed frames included; 0 if unknown.
	ClockHz float64
}

// Add takes in a later block's link.
func (l *Link) Add(later Link) {
	*l = Link{l.CRCErrors + later.CRCErrors, l.Resets + later.Resets, cmp.Or(later.ClockHz, l.ClockHz)}
}

// Reset sizes the block, reusing its memory. The samples are left undefined.
func (b *Block) Reset(channels, frames int) {
	samples := slices.Grow(b.Samples[:0], channels)[:channels]
	for c := range samples {
		samples[c] = slices.Grow(samples[c][:0], frames)[:frames]
	}
	checks := slices.Grow(b.Checks[:0], channels)[:channels]
	clear(checks)
	*b = Block{Samples: samples, Checks: checks}
}

// Empty is Reset for a block that will be appended to, up to capacity frames.
func (b *Block) Empty(channels, capacity int) {
	b.Reset(channels, capacity)
	for c := range b.Samples {
		b.Samples[c] = b.Samples[c][:0]
	}
}

// Frames returns the number of frames in the block.
func (b *Block) Frames() int {
	if len(b.Samples) == 0 {
		return 0
	}
	return len(b.Samples[0])
}

// Source is a stream of blocks. One that holds a device is also an io.Closer.
type Source interface {
	Format() Format
	// Skip leaves out the snapshots that an earlier run has already taken.
	// It is called before the first Read.
	Skip(snapshots int64)
	// Read fills b with the next block, or returns io.EOF after the last.
	// A live source returns every few seconds, if only to report missed frames,
	// so that silence never looks like health.
	Read(ctx context.Context, b *Block) error
}

// Bearing names the channels of a source that listen to one bearing.
type Bearing struct {
	Name string
	// Channels are numbers from the source's Format.
	Channels []int
}
