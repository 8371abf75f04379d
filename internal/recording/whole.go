package recording

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"edged/acquire"
	"edged/diagnosis"
	"edged/dsp"
)

const (
	// maxWholeSamples counts those of all channels. They take 2 GB.
	maxWholeSamples = 500_000_000
	// blockFrames at a time stay in the processor's cache.
	blockFrames = 1 << 14
)

// Signal is one file, read to its end.
type Signal struct {
	RateHz float64
	// Channels are all of one length, which is at least 128 samples.
	Channels []SignalChannel
	// Tacho holds the pulses that Opts.Tacho names, in any unit and of the same length. It is nil without any.
	Tacho []float32
	// Mechanics is what the file or its data set says of the bearing.
	Mechanics diagnosis.Mechanics
}

// SignalChannel is one sensor's samples.
type SignalChannel struct {
	// Number is as in Opts.Channels.
	Number int
	// Name is the file's own for it, and may be empty.
	Name string
	// G holds the samples, in g.
	G []float32
	// Clipped counts the samples at a WAV's full scale.
	Clipped int
	// Fault says why the samples cannot be trusted, worded to follow "channel 2". It is mostly empty.
	Fault string
}

// ReadWhole reads one file without cutting it into snapshots, and so ignores
// Opts.Snapshot and Opts.Period. It bridges short gaps, and leaves long ones out.
func ReadWhole(path string, opts Opts) (*Signal, error) {
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		return nil, refuseFolder(path)
	}
	opts.Snapshot, opts.Period = 0, 0
	r, err := locate(path, opts)
	if err != nil {
		return nil, err
	}
	r.tellForm("")
	s := &Signal{RateHz: r.format.RateHz, Mechanics: r.Mechanics()}
	for _, number := range r.format.Channels {
		s.Channels = append(s.Channels, SignalChannel{Number: number, Name: r.contents.names[number-1]})
	}
	if err := r.readSignal(s); err != nil {
		return nil, err
	}
	if n := r.accelerometers(); n < len(s.Channels) {
		s.Channels, s.Tacho = s.Channels[:n], s.Channels[n].G
	}
	for c := range s.Channels {
		channel := &s.Channels[c]
		channel.Fault = dropout(channel.G, len(channel.G), s.RateHz)
	}
	r.warnings.introduce()
	r.warnings.conclude()
	return s, nil
}

func refuseFolder(path string) error {
	example := ""
	found, _ := Find(path) // the advice holds without an example too
	if len(found) > 0 {
		_, files, _ := list(found[0])
		if len(files) > 0 {
			example = ", such as " + files[len(files)-1].path
		}
	}
	return fmt.Errorf("%s is a folder: give one file in it%s, or follow the whole life with `edged replay`",
		path, example)
}

func (r *Recording) readSignal(s *Signal) error {
	d := r.form.newDecoder(r.warn)
	if err := d.open(r.path); err != nil {
		return err
	}
	defer d.close()
	most := maxWholeSamples / len(s.Channels)
	tooLong := fmt.Errorf("%s holds over %d million samples, which is the most that can be read at once: "+
		"pick fewer --channels, save a part of it, or use `edged replay`", r.path, maxWholeSamples/1_000_000)
	expected := d.expectedFrames()
	if expected > int64(most) {
		return tooLong
	}
	for c := range s.Channels {
		s.Channels[c].G = make([]float32, 0, expected+expected/50) // a table's length is an estimate
	}

	var b acquire.Block
	bridges := make([]dsp.Bridge, len(s.Channels))
	for missed, ended := 0, false; !ended; {
		b.Empty(len(s.Channels), blockFrames)
		err := d.read(&b, blockFrames)
		jump := asGap(err)
		ended = errors.Is(err, io.EOF)
		if err != nil && jump == nil && !ended {
			return err
		}
		for c, samples := range b.Samples {
			s.Channels[c].extend(&bridges[c], missed, samples)
		}
		if len(s.Channels[0].G) > most {
			return tooLong
		}
		missed = r.framesToBridge(jump)
	}
	if len(s.Channels[0].G) < minFrames {
		return tooShort(r.path, len(s.Channels[0].G))
	}
	if wav, ok := d.(*wavDecoder); ok {
		for c := range s.Channels {
			s.Channels[c].Clipped = countClipped(wav, s.Channels[c].G)
		}
	}
	return nil
}

// framesToBridge logs a jump, and returns its length if it is short enough to fill.
func (r *Recording) framesToBridge(jump *gap) int {
	switch {
	case jump == nil:
		return 0
	case jump.frames > dsp.MaxBridged:
		r.warn("%v (%s), which are left out", jump, r.length(int64(jump.frames)))
		return 0
	}
	r.warn("%v, which are filled in", jump)
	return jump.frames
}

// extend appends samples, after filling the frames that were missed before them.
func (c *SignalChannel) extend(bridge *dsp.Bridge, missed int, samples []float64) {
	if missed > 0 && len(c.G) > 0 && len(samples) > 0 {
		filled := make([]float64, missed)
		bridge.Fill(filled, samples)
		c.extend(bridge, 0, filled)
	}
	bridge.Add(samples)
	from := len(c.G)
	c.G = slices.Grow(c.G, len(samples))[:from+len(samples)]
	added := c.G[from:][:len(samples)]
	for i, g := range samples {
		added[i] = float32(g)
	}
}
