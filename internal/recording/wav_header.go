package recording

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
)

// Limits of a WAV's header.
const (
	maxWAVChannels = 256
	maxWAVChunks   = 1000
)

// Format tags. An extensible header has its own tag at the start of a GUID.
const (
	tagPCM        = 1
	tagFloat      = 3
	tagExtensible = 0xFFFE
	guidAfterTag  = "\x00\x00\x00\x00\x10\x00\x80\x00\x00\xAA\x00\x38\x9B\x71"
)

// wavFormat is a "fmt " chunk, with the fields of an extensible one.
type wavFormat struct {
	Tag, Channels          uint16
	RateHz, BytesPerSecond uint32
	FrameBytes, Bits       uint16
	ExtraBytes, ValidBits  uint16
	Speakers               uint32
	SubTag                 uint16
	GUID                   [len(guidAfterTag)]byte
}

// wavHeader says how a WAV's samples are stored, and where.
type wavHeader struct {
	wavFormat
	// dataBytes from dataAt are promised. The file may end before them.
	dataAt, dataBytes int64
	// flaw is something amiss that does not keep the samples from being read.
	flaw string
	// notes is zero unless edged wrote the file.
	notes wavNotes
}

var errHeaderCut = errors.New("the file is cut off before its samples")

// readWAVHeader walks the chunks of a RIFF or RF64 file up to the samples.
func readWAVHeader(f *os.File) (h wavHeader, err error) {
	info, err := f.Stat()
	if err != nil {
		return h, err
	}
	decode := func(at int64, into any) error {
		err := binary.Read(io.NewSectionReader(f, at, info.Size()-at), binary.LittleEndian, into)
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return errHeaderCut
		}
		return err
	}
	var riff struct {
		ID   [4]byte
		Size uint32
		Kind [4]byte
	}
	if err := decode(0, &riff); err != nil {
		return h, err
	}
	if id := string(riff.ID[:]); id != "RIFF" && id != "RF64" || string(riff.Kind[:]) != "WAVE" {
		return h, errors.New("it does not start as a WAV does, with RIFF or RF64: convert it to a PCM WAV")
	}
	// RF64 keeps both sizes in a chunk of its own.
	sizes := struct{ RIFF, Data int64 }{int64(riff.Size), -1}
	at := int64(binary.Size(riff))
	for range maxWAVChunks {
		var chunk struct {
			ID   [4]byte
			Size uint32
		}
		if err := decode(at, &chunk); err != nil {
			return h, err
		}
		at += int64(binary.Size(chunk))
		switch size := int64(chunk.Size); string(chunk.ID[:]) {
		case "ds64":
			err = decode(at, &sizes)
		case "fmt ":
			body := make([]byte, binary.Size(h.wavFormat))
			err = decode(at, body[:min(size, int64(len(body)))])
			if err == nil {
				err = h.parse(body)
			}
		case notesChunk:
			body := make([]byte, min(size, maxNotesBytes))
			err = decode(at, body)
			if err == nil {
				err = h.parseNotes(body)
			}
		case "data":
			if h.Channels == 0 {
				return h, errors.New("no format chunk comes before the samples")
			}
			if size == math.MaxUint32 {
				size = sizes.Data
			}
			h.locate(at, size, sizes.RIFF+8, info.Size())
			return h, nil
		}
		if err != nil {
			return h, err
		}
		at += int64(chunk.Size) + int64(chunk.Size%2)
	}
	return h, fmt.Errorf("no samples in the first %d chunks", maxWAVChunks)
}

// locate allows for a recorder that never came back to write the sizes.
func (h *wavHeader) locate(at, size, riffEnd, fileEnd int64) {
	h.dataAt, h.dataBytes = at, size
	// Programs that write to a pipe promise 2 GiB, or a little less.
	placeholder := size > fileEnd && size > 1<<31-1<<16 && size <= 1<<31
	switch {
	case placeholder || size < 0 || size == 0 && riffEnd != fileEnd:
		h.dataBytes, h.flaw = fileEnd-at, "its header gives no length, so it is read to its end"
	case size <= fileEnd && fileEnd > max(riffEnd, at+size)+1:
		h.flaw = fmt.Sprintf("%d bytes follow the end that its header gives, and are left out",
			fileEnd-max(riffEnd, at+size))
	}
}

func (f *wavFormat) parse(body []byte) error {
	if err := binary.Read(bytes.NewReader(body), binary.LittleEndian, f); err != nil {
		return err
	}
	if f.Tag == tagExtensible && string(f.GUID[:]) == guidAfterTag {
		f.Tag = f.SubTag
	} else {
		f.ValidBits = 0
	}
	if f.ValidBits == 0 || f.ValidBits > f.Bits {
		f.ValidBits = f.Bits
	}
	switch {
	case f.Tag != tagPCM && f.Tag != tagFloat:
		return fmt.Errorf("its encoding, 0x%04X, is compressed or unknown: convert it to a PCM WAV", f.Tag)
	case f.Channels == 0 || f.Channels > maxWAVChannels:
		return fmt.Errorf("its header gives %d channels, not 1 to %d", f.Channels, maxWAVChannels)
	case f.Tag == tagPCM && (f.Bits < 8 || f.Bits > 32), f.Tag == tagFloat && f.Bits != 32 && f.Bits != 64:
		return fmt.Errorf("its samples have %d bits: PCM may have 8 to 32, and floats 32 or 64", f.Bits)
	case int(f.FrameBytes) != int(f.Channels)*f.sampleBytes():
		return fmt.Errorf("its header is damaged: %d channels of %d bits do not make frames of %d bytes",
			f.Channels, f.Bits, f.FrameBytes)
	}
	return nil
}

func (f wavFormat) sampleBytes() int { return (int(f.Bits) + 7) / 8 }
