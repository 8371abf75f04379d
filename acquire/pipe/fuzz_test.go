package pipe

import (
	"encoding/binary"
	"math"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"edged/internal/testkit"
)

// FuzzWrites checks that the samples do not depend on how the writer splits its bytes.
func FuzzWrites(f *testing.F) {
	f.Add([]byte("\x07\x00\x00\x40\x07\x00\x00\x80\x07"), uint8(0), uint8(2))
	f.Add([]byte("\x00\x00\x80\x3F\x00\x00\xC0\x7F\x01\x02\x03\x04\x05\x06\x07\x08"), uint8(2), uint8(4))
	path := filepath.Join(f.TempDir(), "fifo")
	testkit.Check(f, syscall.Mkfifo(path, 0o600))
	f.Fuzz(func(t *testing.T, data []byte, kind, part uint8) {
		encoding := []string{"s16le", "s32le", "f32le"}[kind%3]
		var want, got []float64
		for size, rest := Encodings[encoding].Bytes, data; len(rest) >= 2*size; rest = rest[2*size:] {
			word := binary.LittleEndian.Uint32(rest[2*size-4:])
			want = append(want,
				[]float64{float64(int32(word)>>16) / (1 << 13), float64(int32(word)) / (1 << 29),
					float64(math.Float32frombits(word))}[kind%3])
		}

		r := start(t, path, encoding)
		writer, err := os.OpenFile(path, os.O_WRONLY, 0)
		testkit.Check(t, err)
		defer writer.Close()
		for piece := range slices.Chunk(data, 1+int(part%32)) {
			_, err := writer.Write(piece)
			testkit.Check(t, err)
			got = append(got, read(t, r)...)
		}
		if slices.Compare(got, want) != 0 { // to which a NaN is a NaN
			t.Fatalf("%s: got %v, want %v", encoding, got, want)
		}
	})
}
