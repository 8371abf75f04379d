// Package monitor is the one path from samples to readings, for the daemon,
// replays and training alike. It has two halves: an Extractor turns blocks
// into each snapshot's Features, and a Bearing turns Features into a Reading.
package monitor

import (
	"context"
	"slices"
	"time"

	"edged/acquire"
	"edged/dsp"
	"edged/health"
)

// maxBridgedFrames is the longest gap that is bridged by a straight line. A
// segment that restarted at every missed sample would never complete.
const maxBridgedFrames = 8

// Features is what a snapshot showed on every channel of a source.
type Features struct {
	health.Snapshot
	acquire.Stamp
	// Arrived is when the snapshot's last sample was at hand.
	Arrived time.Time
}

// of returns the part of the snapshot that the numbered channels measured.
func (f *Features) of(channels []int) health.Snapshot {
	s := health.Snapshot{Coverage: f.Coverage}
	for _, c := range f.Channels {
		if slices.Contains(channels, c.Number) {
			s.Channels = append(s.Channels, c)
		}
	}
	return s
}

// Extract reads src to its end and calls take with each snapshot's features.
func Extract(ctx context.Context, src acquire.Source, take func(*Features) error) error {
	return acquire.Stream(ctx, src, NewExtractor(src.Format(), take).Add)
}

// Extractor accumulates spectra in place as blocks arrive, and cuts them into
// snapshots by counting frames, missed ones too.
type Extractor struct {
	format   acquire.Format
	take     func(*Features) error
	welch    []*dsp.Welch
	level    []dsp.Level
	segments int // in a snapshot without gaps

	frames, sampled int       // of the snapshot under way
	last            []float64 // the newest frame; empty after a long gap
	bridge          acquire.Block
}

// NewExtractor returns an Extractor that gives each snapshot to take, to keep.
func NewExtractor(format acquire.Format, take func(*Features) error) *Extractor {
	segment := dsp.SegmentLength(format.SnapshotFrames)
	e := &Extractor{
		format:   format,
		take:     take,
		level:    make([]dsp.Level, len(format.Channels)),
		segments: 2*format.SnapshotFrames/segment - 1,
	}
	for range format.Channels {
		e.welch = append(e.welch, dsp.NewWelch(segment, format.RateHz))
	}
	return e
}

// Add takes the next block. It allocates only when a snapshot ends.
func (e *Extractor) Add(b *acquire.Block) error {
	if b.Missed > 0 {
		if err := e.addGap(b); err != nil {
			return err
		}
	}
	if b.Frames() == 0 {
		return nil
	}
	e.last = e.last[:0]
	for _, samples := range b.Samples {
		e.last = append(e.last, samples[len(samples)-1])
	}
	return e.advance(b, b.Samples, b.Frames(), true)
}

func (e *Extractor) addGap(b *acquire.Block) error {
	if b.Missed > maxBridgedFrames || len(e.last) == 0 || b.Frames() == 0 {
		e.last = e.last[:0]
		for _, w := range e.welch {
			w.Break()
		}
		return e.advance(b, nil, b.Missed, false)
	}
	e.bridge.Reset(len(e.last), b.Missed)
	for c, from := range e.last {
		slope := (b.Samples[c][0] - from) / float64(b.Missed+1)
		for i := range b.Missed {
			e.bridge.Samples[c][i] = from + slope*float64(i+1)
		}
	}
	return e.advance(b, e.bridge.Samples, b.Missed, false)
}

// advance moves on by frames, whose samples are nil across a long gap.
func (e *Extractor) advance(b *acquire.Block, samples [][]float64, frames int, measured bool) error {
	for from := 0; from < frames; {
		n := min(frames-from, e.format.SnapshotFrames-e.frames)
		for c, channel := range samples {
			e.welch[c].Add(channel[from : from+n])
			e.level[c].Add(channel[from : from+n])
		}
		if measured {
			e.sampled += n
		}
		from += n
		if e.frames += n; e.frames == e.format.SnapshotFrames {
			if err := e.take(e.finish(b)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *Extractor) finish(b *acquire.Block) *Features {
	f := &Features{Stamp: b.Stamp, Arrived: b.Arrived}
	if f.End.IsZero() {
		f.End, f.Span = b.Arrived, e.format.SnapshotLength()
	}
	f.Coverage = min(float64(e.sampled)/float64(e.frames), float64(e.welch[0].Segments())/float64(e.segments))
	for c, w := range e.welch {
		psd := make([]float64, w.Bins())
		w.PSD(psd)
		f.Channels = append(f.Channels, health.Channel{Number: e.format.Channels[c], PSD: psd[1:], RMS: e.level[c].RMS()})
		w.Reset()
	}
	clear(e.level)
	e.frames, e.sampled = 0, 0
	return f
}
