package analysis

import (
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"edged/diagnosis"
	"edged/dsp"
	"edged/health"
	"edged/internal/monitor"
	"edged/internal/recording"
	"edged/motion"
)

// blockFrames at a time stay in the processor's cache.
const blockFrames = 1 << 13

// Channel is what one sensor measured.
type Channel struct {
	monitor.ChannelFigures
	Name string `json:"name"`
	// Clipped is the share of its samples at full scale.
	Clipped float64 `json:"clipped"`
	// Fault says why it was left out.
	Fault *string `json:"sensor_fault"`

	// PSD is in g²/Hz, from bin 1.
	PSD   []float64 `json:"-"`
	BinHz float64   `json:"-"`
	// Envelopes has a spectrum for each demodulation band. The first is not whitened.
	Envelopes []*dsp.EnvelopeSpectrum `json:"-"`

	sensor *motion.Channel
}

// measure runs each channel's estimators side by side.
func measure(signal *recording.Signal, m diagnosis.Mechanics) []Channel {
	all := make([]Channel, len(signal.Channels))
	var work errgroup.Group
	work.SetLimit(runtime.GOMAXPROCS(0))
	for i, samples := range signal.Channels {
		c := &all[i]
		c.Name = samples.Name
		work.Go(func() error {
			opts := m.Demodulation(signal.RateHz, len(samples.G), false)
			opts.Tracks = false // a slew gets a demodulator of its own
			demodulator := dsp.NewDemodulator(opts)
			feed(samples.G, demodulator.Add)
			c.Envelopes = demodulator.Spectra()
			return nil
		})
		work.Go(func() error {
			c.measureSpectrum(samples, signal.RateHz, m)
			return nil
		})
	}
	_ = work.Wait() // none fails
	for i, c := range all {
		if c.Fault != nil {
			all[i].Envelopes = nil
		}
	}
	return all
}

func (c *Channel) measureSpectrum(samples recording.SignalChannel, rateHz float64, m diagnosis.Mechanics) {
	c.sensor = motion.NewChannel(len(samples.G), rateHz)
	feed(samples.G, c.sensor.Add)
	c.Number, c.BinHz = samples.Number, c.sensor.BinHz()
	whole := c.sensor.Whole()
	// Clipping spoils the levels, but impacts keep their rate.
	if fault := (health.Channel{RMS: whole.RMS, Fault: samples.Fault}).Trouble(); fault != "" {
		c.Fault = new(fmt.Sprintf("channel %d %s", samples.Number, fault))
		return
	}
	c.setFigures(whole, m)
	c.Clipped = dsp.FourDigits(float64(samples.Clipped) / float64(len(samples.G)))
}

// keepMoving replaces the whole recording's figures with those of its moving frames.
func (c *Channel) keepMoving(moved *motion.Motion, m diagnosis.Mechanics) {
	if c.Fault == nil {
		c.setFigures(c.sensor.Moving(moved), m)
	}
}

func (c *Channel) setFigures(f motion.Figures, m diagnosis.Mechanics) {
	measured := health.Channel{Number: c.Number, PSD: f.PSD, RMS: f.RMS, Kurtosis: f.Kurtosis}
	c.PSD, c.ChannelFigures = f.PSD, monitor.MeasureChannel(measured, f.Peak, c.BinHz, m)
}

func feed(samples []float32, add func([]float64)) {
	block := make([]float64, blockFrames)
	for part := range slices.Chunk(samples, blockFrames) {
		for i, g := range part {
			block[i] = float64(g)
		}
		add(block[:len(part)])
	}
}
