package waveform

import (
	"slices"
	"sync/atomic"

	"edged/internal/recording"
)

const (
	chunkFrames = 2048
	// mostG limits what a broken source gave to what can be read back.
	mostG = 1e5
)

// chunk is a stretch of a bearing's signal. It only grows while anything reads it.
type chunk struct {
	samples [][]float32
	gaps    []recording.Gap
	readers atomic.Int32
}

func newChunk(channels int) *chunk {
	c := &chunk{gaps: make([]recording.Gap, 0, 8)}
	for range channels {
		c.samples = append(c.samples, make([]float32, 0, chunkFrames))
	}
	return c
}

func (c *chunk) frames() int { return len(c.samples[0]) }

// ring holds a bearing's newest frames. A capture shares its chunks, and so costs no
// memory unless the disk is so slow that they come round again.
type ring struct {
	// columns are its channels' places among all.
	columns []int
	// chunks are oldest first. All but the last are full, or still empty.
	chunks []*chunk
	most   int
	// last holds each channel's newest sample.
	last []float32
}

func newRing(columns []int, frames int) *ring {
	r := &ring{columns: columns, most: frames, last: make([]float32, len(columns))}
	for range frames/chunkFrames + 2 {
		r.chunks = append(r.chunks, newChunk(len(columns)))
	}
	return r
}

// add takes frames as monitor.Tap gives them. Those without samples become a flat line.
func (r *ring) add(samples [][]float64, frames int, measured bool) {
	for from := 0; from < frames; {
		c := r.open()
		at := c.frames()
		n := min(frames-from, chunkFrames-at)
		for i, column := range r.columns {
			c.samples[i] = c.samples[i][:at+n]
			part := c.samples[i][at:]
			if samples == nil {
				fill(part, r.last[i])
			} else {
				narrow(part, samples[column][from:])
			}
			r.last[i] = part[n-1]
		}
		from += n
		if !measured {
			c.gaps = appendGap(c.gaps, at, n)
		}
	}
}

// open returns a last chunk that has room.
func (r *ring) open() *chunk {
	if c := r.chunks[len(r.chunks)-1]; c.frames() < chunkFrames {
		return c
	}
	c := r.chunks[0]
	if c.readers.Load() > 0 {
		c = newChunk(len(r.columns))
	}
	for i := range c.samples {
		c.samples[i] = c.samples[i][:0]
	}
	c.gaps, r.chunks = c.gaps[:0], append(slices.Delete(r.chunks, 0, 1), c)
	return c
}

func fill(part []float32, g float32) {
	for i := range part {
		part[i] = g
	}
}

func narrow(part []float32, samples []float64) {
	for i, g := range samples[:len(part)] {
		if !(-mostG <= g && g <= mostG) {
			g = mostG
		}
		part[i] = float32(g)
	}
}

func appendGap(gaps []recording.Gap, at, frames int) []recording.Gap {
	if last := len(gaps) - 1; last >= 0 && gaps[last][0]+gaps[last][1] == at {
		gaps[last][1] += frames
		return gaps
	}
	return append(gaps, recording.Gap{at, frames})
}

// excerpt is a part of a ring that any goroutine may read, until it releases it.
type excerpt struct {
	// pieces holds each channel's samples.
	pieces         []recording.Pieces
	gaps           []recording.Gap
	frames, missed int
	chunks         []*chunk
}

// newest returns at most count frames.
func (r *ring) newest(count int) excerpt {
	skip := -min(count, r.most)
	for _, c := range r.chunks {
		skip += c.frames()
	}
	e := excerpt{pieces: make([]recording.Pieces, len(r.columns))}
	for _, c := range r.chunks {
		from := max(skip, 0)
		skip -= c.frames()
		if from >= c.frames() {
			continue
		}
		for i, samples := range c.samples {
			e.pieces[i] = append(e.pieces[i], samples[from:])
		}
		for _, g := range c.gaps {
			if at, end := max(g[0], from), g.End(); at < end {
				e.gaps, e.missed = appendGap(e.gaps, e.frames+at-from, end-at), e.missed+end-at
			}
		}
		c.readers.Add(1)
		e.frames, e.chunks = e.frames+c.frames()-from, append(e.chunks, c)
	}
	return e
}

func (e excerpt) release() {
	for _, c := range e.chunks {
		c.readers.Add(-1)
	}
}
