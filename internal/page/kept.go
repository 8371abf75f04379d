package page

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"edged/acquire"
	"edged/internal/monitor"
	"edged/internal/recording"
	"edged/internal/waveform"
)

const (
	// mostTried waveforms are read in search of one in which the machine ran.
	mostTried = 5
	// leastFrames make a spectrum. A capture that was requested just after a start may have fewer.
	leastFrames = 1024
)

// cached spares reading the same waveforms for every view.
type cached struct {
	mu       sync.Mutex // guards the rest
	files    []string
	evidence *evidence
	err      error
}

// lastKept returns the evidence of the running machine in the last of some captures that has any, or nil.
func (p *Page) lastKept(b *bearing, cache *cached, captures []waveform.Capture) (*evidence, error) {
	captures = captures[max(len(captures)-mostTried, 0):]
	var files []string
	for _, c := range captures {
		files = append(files, c.File)
	}
	cache.mu.Lock()
	defer cache.mu.Unlock()
	if slices.Equal(files, cache.files) {
		return cache.evidence, cache.err
	}
	cache.files, cache.evidence, cache.err = files, nil, nil
	for _, c := range slices.Backward(captures) {
		cache.evidence, cache.err = p.replay(b.Settings, c)
		if cache.evidence != nil {
			break
		}
	}
	return cache.evidence, cache.err
}

// replay gives a capture to a monitor of its own, and returns the last snapshot in which the machine ran, or nil.
func (p *Page) replay(settings monitor.Settings, capture waveform.Capture) (last *evidence, err error) {
	signal := map[int][]float32{}
	err = recording.ReadWAV(capture.Path, func(channel int, samples []float64) {
		for _, g := range samples {
			signal[channel] = append(signal[channel], float32(g))
		}
	})
	if err != nil {
		return nil, err
	}
	settings.Channels = slices.DeleteFunc(slices.Clone(settings.Channels), func(c int) bool { return signal[c] == nil })
	if len(settings.Channels) == 0 {
		return nil, fmt.Errorf("%s has none of this bearing's channels", capture.File)
	}
	settings.SpeedTopic, settings.Mechanics.TachoChannel = "", 0 // neither is in the signal

	frames := len(signal[settings.Channels[0]])
	if frames < leastFrames {
		return nil, nil
	}
	format := acquire.Format{RateHz: p.opts.RateHz, Channels: settings.Channels}
	format.SnapshotFrames = min(int(p.opts.Snapshot.Seconds()*p.opts.RateHz+0.5), frames)
	bearing := monitor.NewBearing(monitor.Identity{}, settings, nil)
	start := frames % format.SnapshotFrames // so that the last snapshot ends with the capture
	end := start
	extractor := monitor.NewExtractor(format, func(f *monitor.Features) error {
		end += format.SnapshotFrames
		if out := bearing.Assess(f); isRunning(&out) {
			last = keptEvidence(&out, capture, signal, end-format.SnapshotFrames, end)
		}
		return nil
	}, settings)
	err = feed(extractor, settings.Channels, signal, start)
	return last, err
}

func keptEvidence(out *monitor.Outcome, c waveform.Capture, signal map[int][]float32, from, to int) *evidence {
	out.Reading = monitor.Reading{Header: monitor.Header{
		Time: c.Time.Format(time.RFC3339), Condition: out.Reading.Condition,
	}}
	e := &evidence{Outcome: out, closeUps: map[int]*closeUp{}, kept: true}
	for channel, samples := range signal {
		e.closeUps[channel] = newCloseUp([][]float32{samples[from:to]})
	}
	return e
}

// feed gives an extractor a signal from a frame on.
func feed(extractor *monitor.Extractor, channels []int, signal map[int][]float32, from int) error {
	const blockFrames = 2048
	var block acquire.Block
	for frames := len(signal[channels[0]]); from < frames; from += blockFrames {
		block.Reset(len(channels), min(blockFrames, frames-from))
		for c, channel := range channels {
			for i := range block.Samples[c] {
				block.Samples[c][i] = float64(signal[channel][from+i])
			}
		}
		if err := extractor.Add(&block); err != nil {
			return err
		}
	}
	return nil
}
