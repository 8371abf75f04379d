package recording

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"time"

	"edged/acquire"
)

func isWAV(path string) bool { return hasExtension(path, ".wav") }

// wavForm is the first WAV's format, and what is wanted of it.
type wavForm struct {
	wavFormat
	path   string
	chosen []int
	// numbers are the gateway's for the channels of a kept waveform.
	numbers []int
	// tacho is the channel with pulses, or 0.
	tacho int
	// givenG is the full scale from the user, and statedG that from the file. Either may be 0.
	givenG, statedG float64
}

func surveyWAV(path string) (*wavForm, error) {
	f, header, err := openWAV(path)
	if err != nil {
		return nil, err
	}
	notes := header.notes
	form := &wavForm{wavFormat: header.wavFormat, path: path, numbers: notes.Numbers, statedG: notes.FullScaleG}
	form.tacho = slices.Index(notes.Numbers, notes.Tacho) + 1
	return form, f.Close()
}

func openWAV(path string) (*os.File, wavHeader, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, wavHeader{}, err
	}
	header, err := readWAVHeader(f)
	if err != nil {
		_ = f.Close() // it was only read
		return nil, header, fmt.Errorf("%s: %w", path, err)
	}
	return f, header, nil
}

func (f *wavForm) describe() contents {
	all := contents{names: make([]string, f.Channels)}
	for c := range all.names {
		if c+1 != f.tacho {
			all.usual = append(all.usual, c+1)
		}
	}
	for c, number := range f.numbers {
		all.names[c] = fmt.Sprintf("gateway channel %d", number)
	}
	return all
}

func (f *wavForm) choose(channels []int, scale float64) (choice, error) {
	f.chosen, f.givenG = channels, scale
	values := fmt.Sprintf("full scale is %g g", cmp.Or(f.givenG, f.statedG, 1))
	return choice{rateHz: float64(f.RateHz), values: values}, nil
}

func (f *wavForm) newDecoder(warn warner) decoder {
	return &wavDecoder{form: f, warn: warn, buffer: make([]byte, readBytes+3)} // decode reads whole words
}

type wavDecoder struct {
	form   *wavForm
	warn   warner
	buffer []byte
	file   *os.File
	wavHeader
	fullScaleG float64
	// done counts the frames that have been read.
	done int64
}

func (d *wavDecoder) open(path string) (err error) {
	d.file, d.wavHeader, err = openWAV(path)
	if err != nil {
		return err
	}
	d.done = 0
	if d.Channels != d.form.Channels || d.RateHz != d.form.RateHz {
		d.close()
		return fmt.Errorf("%s has %d channels at %d Hz, but %s has %d at %d Hz",
			path, d.Channels, d.RateHz, d.form.path, d.form.Channels, d.form.RateHz)
	}
	d.fullScaleG = cmp.Or(d.form.givenG, d.notes.FullScaleG, 1)
	if d.flaw != "" {
		d.warn("%s: %s", path, d.flaw)
	}
	return nil
}

func (d *wavDecoder) close()         { _ = d.file.Close() } // it was only read
func (*wavDecoder) start() time.Time { return time.Time{} }
func (d *wavDecoder) where() string  { return fmt.Sprintf("%s, sample %d", d.file.Name(), d.done) }

func (d *wavDecoder) expectedFrames() int64 { return d.dataBytes / int64(d.FrameBytes) }

func (d *wavDecoder) read(b *acquire.Block, frames int) error {
	size := int64(d.FrameBytes)
	promised := d.dataBytes / size
	measured := promised
	if len(d.notes.Gaps) > 0 {
		measured = min(promised, int64(d.notes.Gaps[0][0]))
	}
	for b.Frames() < frames && d.done < measured {
		count := min(int64(frames-b.Frames()), measured-d.done, readBytes/size)
		n, err := d.file.ReadAt(d.buffer[:count*size], d.dataAt+d.done*size)
		if err == io.EOF {
			return fmt.Errorf("%s: only %d of the %d samples that its header gives; the file is cut off",
				d.file.Name(), d.done+int64(n)/size, promised)
		} else if err != nil {
			return err
		}
		for c, channel := range d.form.chosen {
			from := len(b.Samples[c])
			b.Samples[c] = slices.Grow(b.Samples[c], int(count))[:from+int(count)]
			if err := d.decode(b.Samples[c][from:], channel); err != nil {
				return err
			}
		}
		d.done += count
	}
	if b.Frames() < frames && d.done < promised {
		return d.skipGap()
	}
	for c, samples := range b.Samples {
		b.Checks[c].Clipped = float64(countClipped(d, samples)) / float64(max(len(samples), 1))
	}
	if b.Frames() < frames {
		return io.EOF
	}
	return nil
}

func (d *wavDecoder) skipGap() *gap {
	next, where := d.notes.Gaps[0], d.where()
	d.done, d.notes.Gaps = int64(next.End()), d.notes.Gaps[1:]
	return &gap{where, next[1]}
}

// decode fills samples with one channel of the buffer.
func (d *wavDecoder) decode(samples []float64, channel int) error {
	width, stride, le := d.sampleBytes(), int(d.FrameBytes), binary.LittleEndian
	codes := d.buffer[(channel-1)*width:]
	// A loop for each encoding is twice as fast as a choice for each sample.
	switch {
	case d.Tag == tagPCM:
		// Each code goes to the top of 32 bits, which pushes out the bytes after it.
		shift, sign := (32-8*width)%32, uint32(0)
		if width == 1 { // alone in having no sign
			sign = 1 << 31
		}
		for i := range samples {
			samples[i] = float64(int32(le.Uint32(codes[i*stride:])<<shift^sign)) / (1 << 31)
		}
	case width == 4:
		for i := range samples {
			samples[i] = float64(math.Float32frombits(le.Uint32(codes[i*stride:])))
		}
	default:
		for i := range samples {
			samples[i] = math.Float64frombits(le.Uint64(codes[i*stride:]))
		}
	}
	good := scaleToG(samples, d.fullScaleG)
	if good < len(samples) {
		return fmt.Errorf("%s, sample %d: channel %d holds %g, which is not an acceleration",
			d.file.Name(), d.done+int64(good)+1, channel, samples[good])
	}
	return nil
}

// countClipped counts the samples at full scale.
func countClipped[T float32 | float64](d *wavDecoder, samples []T) (count int) {
	// A 16-bit converter's samples are often saved with more bits.
	rail := T(d.fullScaleG * (1 - math.Ldexp(1, 1-int(min(d.ValidBits, 16)))))
	for _, g := range samples {
		if g < rail && g > -rail {
			continue
		}
		if max(g, -g) > T(d.fullScaleG) {
			return 0 // floats that pass full scale have no such limit
		}
		count++
	}
	return count
}
