package recording

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"edged/acquire"
)

// notesChunk holds wavNotes as JSON. Other programs skip it.
const (
	notesChunk    = "edgd"
	maxNotesBytes = 4 << 20
)

// Gap is a run of frames that were not measured: the first, from 0, and their count.
type Gap [2]int

// End returns the first frame after it.
func (g Gap) End() int { return g[0] + g[1] }

// wavNotes is what edged's own WAVs say beyond their format.
type wavNotes struct {
	FullScaleG float64 `json:"full_scale_g"`
	Numbers    []int   `json:"channels"`
	Tacho      int     `json:"tacho_channel,omitempty"`
	Gaps       []Gap   `json:"gaps,omitempty"`
}

func (h *wavHeader) parseNotes(body []byte) error {
	err := json.Unmarshal(body, &h.notes)
	valid := err == nil && h.notes.FullScaleG > 0 && len(h.notes.Numbers) == int(h.Channels)
	end := 0
	for _, g := range h.notes.Gaps {
		valid = valid && g[0] >= end && g[1] > 0 && max(g[0], g[1]) < math.MaxInt32/2
		end = g.End()
	}
	if !valid {
		return fmt.Errorf("its %q chunk, which gives its scale and its gaps, is damaged", notesChunk)
	}
	return nil
}

// Pieces are a channel's samples, one run after another. All channels are cut alike.
type Pieces [][]float32

// Waveform is the whole of a WAV that edged writes.
type Waveform struct {
	RateHz float64
	// Channels numbers the Samples as their source does. Those are in g, and finite.
	Channels []int
	Samples  []Pieces
	// Tacho is the last of the Channels if that holds pulses, in volts, and otherwise 0.
	Tacho int
	// Gaps are in order. Their samples only stand in.
	Gaps []Gap
}

// fullScaleG is 1 unless a sample would clip in other programs, or be taken for
// clipped in this one. A power of two changes no digit of a float.
func fullScaleG(samples []Pieces) float64 {
	const headroom = 1.001
	var peak float64
	for _, channel := range samples {
		for _, piece := range channel {
			peak = max(peak, float64(slices.Max(piece)), -float64(slices.Min(piece)))
		}
	}
	_, exponent := math.Frexp(peak * headroom)
	return math.Ldexp(1, max(exponent, 0))
}

// EncodeWAV returns the size of w as a WAV of 32-bit floats, and a function that
// writes it. The comment is for people, and gets the scale and the gaps added.
func EncodeWAV(w Waveform, comment string) (size int64, write func(io.Writer) error) {
	const sampleBytes = 4
	le, frames, frameBytes := binary.LittleEndian, 0, sampleBytes*len(w.Samples)
	for _, piece := range w.Samples[0] {
		frames += len(piece)
	}
	scale, missed := fullScaleG(w.Samples), 0
	for _, g := range w.Gaps {
		missed += g[1]
	}
	comment = fmt.Sprintf("%s Channels %v. Full scale is %g g. %d samples in %d gaps were not measured.",
		comment, w.Channels, scale, missed, len(w.Gaps))
	notes, _ := json.Marshal(wavNotes{scale, w.Channels, w.Tacho, w.Gaps}) // of finite numbers
	rate := uint32(math.Round(w.RateHz))
	format, _ := binary.Append(nil, le, wavFormat{ // of a fixed size
		Tag: tagFloat, Channels: uint16(len(w.Samples)), Bits: 8 * sampleBytes,
		RateHz: rate, BytesPerSecond: rate * uint32(frameBytes), FrameBytes: uint16(frameBytes),
	})
	const throughExtraBytes = 18
	header := appendChunk([]byte("RIFF....WAVE"), "fmt ", format[:throughExtraBytes])
	header = appendChunk(header, "fact", le.AppendUint32(nil, uint32(frames)))
	header = appendChunk(header, "LIST", appendChunk([]byte("INFO"), "ICMT", []byte(comment+"\x00")))
	header = appendChunk(header, notesChunk, notes)
	header = le.AppendUint32(append(header, "data"...), uint32(frames*frameBytes))
	size = int64(len(header) + frames*frameBytes)
	le.PutUint32(header[4:], uint32(size-8))

	return size, func(to io.Writer) error {
		out := bufio.NewWriterSize(to, readBytes)
		frame := make([]byte, frameBytes)
		_, _ = out.Write(header) // Flush reports any error
		for p, piece := range w.Samples[0] {
			for i := range piece {
				for c, channel := range w.Samples {
					le.PutUint32(frame[c*sampleBytes:], math.Float32bits(channel[p][i]/float32(scale)))
				}
				_, _ = out.Write(frame)
			}
		}
		return out.Flush()
	}
}

func appendChunk(to []byte, id string, body []byte) []byte {
	to = binary.LittleEndian.AppendUint32(append(to, id...), uint32(len(body)))
	return append(append(to, body...), "\x00"[:len(body)%2]...)
}

// ReadWAV gives take each accelerometer of a file from EncodeWAV, in g, a little at a time.
func ReadWAV(path string, take func(channel int, samples []float64)) error {
	const framesAtOnce = 4096
	form, err := surveyWAV(path)
	if err != nil {
		return err
	}
	form.chosen = form.describe().usual
	d := form.newDecoder(silent).(*wavDecoder)
	if err := d.open(path); err != nil {
		return err
	}
	defer d.close()
	if d.notes.FullScaleG == 0 {
		return fmt.Errorf("%s is not a waveform that edged wrote", path)
	}
	d.notes.Gaps = nil
	for b := new(acquire.Block); err == nil; {
		b.Empty(len(form.chosen), framesAtOnce)
		err = d.read(b, framesAtOnce)
		for c, samples := range b.Samples {
			take(d.notes.Numbers[form.chosen[c]-1], samples)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
