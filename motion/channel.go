// Package motion finds when a bearing turned within a snapshot and how fast, and
// measures those stretches alone. It does no I/O, and remembers nothing of earlier snapshots.
package motion

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"edged/dsp"
)

const (
	// A frame is a whole number of the spectrum's hops, and lasts at least this long: a second at 2 kHz.
	shortestFrameSeconds = 0.5
	// A snapshot with fewer frames is taken whole. In one with more, they are longer.
	fewestFrames, mostFrames = 6, 1 << 14
	// The median of so many bands is the broadband level, which a few tones do not move.
	broadbandBands = 32
)

// grid cuts a snapshot into frames, each about the middles of its Welch segments.
type grid struct {
	rateHz                   float64
	samples, segment, length int
	count                    int
}

func newGrid(samples int, rateHz float64) grid {
	g := grid{rateHz: rateHz, samples: samples, segment: dsp.SegmentLength(samples)}
	hop := g.segment / 2
	g.length = hop * int(math.Ceil(max(shortestFrameSeconds*rateHz, float64(samples)/mostFrames)/float64(hop)))
	g.count = (samples - hop) / g.length
	if g.count < fewestFrames {
		g.count = 1
	}
	return g
}

// start returns the first sample of a frame. The first and the last frame are longer.
func (g grid) start(frame int) int {
	switch frame {
	case 0:
		return 0
	case g.count:
		return g.samples
	}
	return frame*g.length + g.segment/4
}

func (g grid) frameOf(sample int) int { return min(max(sample-g.segment/4, 0)/g.length, g.count-1) }

func (g grid) seconds(from, to int) float64 { return float64(g.start(to)-g.start(from)) / g.rateHz }

func (g grid) binHz() float64 { return g.rateHz / float64(g.segment) }

// Channel accumulates one sensor's spectrum and level over a snapshot, and over each of its frames.
type Channel struct {
	Welch *dsp.Welch
	Level dsp.Level

	grid
	position int
	frames   []frame
}

type frame struct {
	level dsp.Level
	// psd is the sum over the segments, from bin 1, and broadband that of their broadband power in g².
	psd       []float32
	broadband float64
	segments  int
}

// NewChannel returns one for snapshots of so many samples.
func NewChannel(samples int, rateHz float64) *Channel {
	c := &Channel{grid: newGrid(samples, rateHz)}
	c.Welch = dsp.NewWelch(c.segment, rateHz)
	if c.count > 1 {
		c.frames = make([]frame, c.count)
		for i := range c.frames {
			c.frames[i].psd = make([]float32, c.segment/2)
		}
		c.Welch.EachSegment = c.addSegment
	}
	c.Reset()
	return c
}

// Add takes the next samples, up to the snapshot's end. It does not allocate.
func (c *Channel) Add(samples []float64) {
	c.Level.Add(samples)
	for at, rest := c.position, samples; c.frames != nil && len(rest) > 0; {
		k := c.frameOf(at)
		n := min(len(rest), c.start(k+1)-at)
		c.frames[k].level.Add(rest[:n])
		at, rest = at+n, rest[n:]
	}
	c.position += len(samples)
	c.Welch.Add(samples)
}

// Skip passes over a gap.
func (c *Channel) Skip(samples int) {
	c.position += samples
	c.Welch.Break()
}

func (c *Channel) addSegment(power []float64, scale float64, unread int) {
	f, power := &c.frames[c.frameOf(c.position-unread-c.segment/2)], power[1:]
	for i, p := range power {
		f.psd[i] += float32(scale * p)
	}
	var bands [broadbandBands]float64
	dsp.BandMeans(bands[:], power)
	slices.Sort(bands[:])
	f.broadband += scale * bands[broadbandBands/2] * c.rateHz / 2
	f.segments++
}

// finished returns how many frames have all their segments.
func (c *Channel) finished() int { return c.frameOf(max(c.position-c.segment/2, 0)) }

// PSD returns the whole snapshot's, in g²/Hz from bin 1.
func (c *Channel) PSD() []float64 {
	psd := make([]float64, c.Welch.Bins())
	c.Welch.PSD(psd)
	return psd[1:]
}

// BinHz returns the spacing of the PSD.
func (c *Channel) BinHz() float64 { return c.binHz() }

// Reset starts the next snapshot.
func (c *Channel) Reset() {
	c.Welch.Reset()
	c.Level, c.position = dsp.NewLevel(c.samples), 0
	for i, f := range c.frames {
		clear(f.psd)
		c.frames[i] = frame{level: dsp.NewLevel(c.start(i+1) - c.start(i)), psd: f.psd}
	}
}

// Figures are one channel's over a snapshot, or over its moving frames.
type Figures struct {
	// PSD is in g²/Hz, from bin 1.
	PSD                 []float64
	RMS, Kurtosis, Peak float64
	// QuietestRMS and SteadyRMS are as dsp.Level's Spread gives them.
	QuietestRMS, SteadyRMS float64
}

// Whole returns the figures of the whole snapshot.
func (c *Channel) Whole() Figures {
	quietest, steady := c.Level.Spread()
	return Figures{c.PSD(), c.Level.RMS(), c.Level.Kurtosis(), c.Level.Peak(), quietest, steady}
}

// Moving returns the figures of the frames that a motion measures. Their levels differ with
// the speed, which must not pass for impacts, so each frame's kurtosis is about its own level.
func (c *Channel) Moving(m *Motion) Figures {
	f := Figures{PSD: make([]float64, c.segment/2)}
	var segments, squares, fourths, squaredSquares float64
	var levels []float64
	for _, k := range m.measured {
		frame := &c.frames[k]
		for i, power := range frame.psd {
			f.PSD[i] += float64(power)
		}
		rms := frame.level.RMS()
		segments += float64(frame.segments)
		squares += rms * rms
		squaredSquares += math.Pow(rms, 4)
		fourths += frame.level.Kurtosis() * math.Pow(rms, 4)
		f.Peak = max(f.Peak, frame.level.Peak())
		levels = append(levels, rms/m.relativeSpeed(k))
	}
	floats.Scale(1/max(segments, 1), f.PSD)
	slices.Sort(levels)
	f.RMS, f.SteadyRMS = math.Sqrt(squares/float64(len(levels))), levels[(len(levels)-1)*3/4]
	f.QuietestRMS = f.SteadyRMS
	if squaredSquares > 0 {
		f.Kurtosis = fourths / squaredSquares
	}
	return f
}
