// Package wavtest makes WAV files for tests.
package wavtest

import (
	"encoding/binary"
	"math"
)

// File describes a WAV to make.
type File struct {
	RateHz, Bits      int
	Float, Extensible bool
}

// Encode returns the file for channels of one length, in which full scale is 1.
func (w File) Encode(channels ...[]float64) string {
	le, width, tag := binary.LittleEndian, w.Bits/8, uint16(1)
	var data []byte
	for i := range channels[0] {
		for _, samples := range channels {
			data = le.AppendUint64(data, w.code(samples[i]))[:len(data)+width]
		}
	}
	if w.Float {
		tag = 3
	}
	frame, extension := len(channels)*width, []byte(nil)
	if w.Extensible {
		extension, _ = binary.Append(nil, le, []uint16{
			22, uint16(w.Bits), 0, 0, tag, 0, 0, 0x0010, 0x0080, 0xAA00, 0x3800, 0x719B,
		})
		tag = 0xFFFE
	}
	format := le.AppendUint16(le.AppendUint16(nil, tag), uint16(len(channels)))
	format = le.AppendUint32(le.AppendUint32(format, uint32(w.RateHz)), uint32(w.RateHz*frame))
	format = le.AppendUint16(le.AppendUint16(format, uint16(frame)), uint16(w.Bits))
	return chunk("RIFF", "WAVE"+chunk("fmt ", string(format)+string(extension))+chunk("data", string(data)))
}

func (w File) code(value float64) uint64 {
	full := math.Ldexp(1, w.Bits-1)
	code := int64(min(max(math.Round(value*full), -full), full-1))
	switch {
	case w.Float && w.Bits == 32:
		return uint64(math.Float32bits(float32(value)))
	case w.Float:
		return math.Float64bits(value)
	case w.Bits == 8:
		code += 128
	}
	return uint64(code)
}

func chunk(name, body string) string {
	return name + string(binary.LittleEndian.AppendUint32(nil, uint32(len(body)))) + body + "\x00"[:len(body)%2]
}
