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
			demodulator := dsp.NewDemodulator(m.Demodulation(signal.RateHz, len(samples.G), false))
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
	return all
}

func (c *Channel) measureSpectrum(samples recording.SignalChannel, rateHz float64, m diagnosis.Mechanics) {
	segment := dsp.SegmentLength(len(samples.G))
	welch, level := dsp.NewWelch(segment, rateHz), dsp.NewLevel(len(samples.G))
	feed(samples.G, func(block []float64) {
		welch.Add(block)
		level.Add(block)
	})
	psd := make([]float64, welch.Bins())
	welch.PSD(psd)
	c.PSD, c.BinHz = psd[1:], rateHz/float64(segment)

	measured := health.Channel{Number: samples.Number, PSD: c.PSD, RMS: level.RMS(), Kurtosis: level.Kurtosis(), Fault: samples.Fault}
	// Clipping spoils the levels, but impacts keep their rate.
	if fault := measured.Trouble(); fault != "" {
		c.Number, c.Fault = samples.Number, new(fmt.Sprintf("channel %d %s", samples.Number, fault))
		return
	}
	c.ChannelFigures = monitor.MeasureChannel(measured, level.Peak(), c.BinHz, m)
	c.Clipped = dsp.FourDigits(float64(samples.Clipped) / float64(len(samples.G)))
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
