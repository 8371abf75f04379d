package pipe

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"edged/acquire"
	"edged/internal/testkit"
)

// read returns the second of two channels.
func read(t *testing.T, r *Reader) []float64 {
	t.Helper()
	var b acquire.Block
	b.Empty(1, 10)
	testkit.Check(t, r.Read(&b, 10))
	return b.Samples[0]
}

func start(t *testing.T, path, encoding string) *Reader {
	r := New(Opts{Path: path, Encoding: Encodings[encoding], Channels: 2, FullScaleV: 4})
	_, err := r.Start([]int{1})
	testkit.Check(t, err)
	t.Cleanup(func() { _ = r.Close() })
	return r
}

func TestEncodings(t *testing.T) {
	for encoding, samples := range map[string]any{
		"s16le": []int16{7, 1 << 14, 7, -1 << 15, 7},
		"s32le": []int32{7, 1 << 30, 7, -1 << 31, 7},
		"f32le": []float32{7, 2, 7, -4, 7},
	} {
		data, err := binary.Append(nil, binary.LittleEndian, samples)
		testkit.Check(t, err)
		path := filepath.Join(t.TempDir(), "samples")
		testkit.WriteFile(t, path, string(data))
		r := start(t, path, encoding)
		got := read(t, r)
		if !slices.Equal(got, []float64{2, -4}) || !errors.Is(r.Read(new(acquire.Block), 10), io.EOF) {
			t.Errorf("%s: %v", encoding, got)
		}
	}
}

func TestAFIFOOutlivesItsWriters(t *testing.T) {
	path := filepath.Join(t.TempDir(), "fifo")
	testkit.Check(t, syscall.Mkfifo(path, 0o600))
	r := start(t, path, "s16le")
	got := read(t, r)
	for range 2 {
		writer, err := os.OpenFile(path, os.O_WRONLY, 0)
		testkit.Check(t, err)
		// The frame comes in two parts, and the writer dies within the next.
		for _, part := range []string{"\x00\x00\x00", "\x20\x7F"} {
			_, err = writer.WriteString(part)
			testkit.Check(t, err)
			got = append(got, read(t, r)...)
		}
		testkit.Check(t, writer.Close())
		got = append(got, read(t, r)...)
	}
	if !slices.Equal(got, []float64{1, 1}) {
		t.Errorf("got %v", got)
	}
}

func TestABatchEndsWithItsWriterOrItsContext(t *testing.T) {
	path := filepath.Join(t.TempDir(), "fifo")
	testkit.Check(t, syscall.Mkfifo(path, 0o600))
	r := start(t, path, "s16le")
	r.opts.RateHz = 2000
	writer, err := os.OpenFile(path, os.O_WRONLY, 0)
	testkit.Check(t, err)
	if holds := r.Holds(); holds < 8*time.Second {
		t.Errorf("it holds %s", holds)
	}
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(10*time.Millisecond, func() { _ = writer.Close() })
	r.AwaitBatch(ctx, time.Hour)

	next, err := os.OpenFile(path, os.O_WRONLY, 0)
	testkit.Check(t, err)
	defer next.Close()
	time.AfterFunc(10*time.Millisecond, cancel)
	r.AwaitBatch(ctx, time.Hour)
}
