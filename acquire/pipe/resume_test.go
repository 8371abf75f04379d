package pipe

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"edged/acquire"
	"edged/internal/testkit"
)

func newLedger(t *testing.T) *Ledger {
	return &Ledger{Path: filepath.Join(t.TempDir(), "ledger")}
}

func TestTheLedgerFollowsTheStoresCount(t *testing.T) {
	ledger := newLedger(t)
	for _, step := range []struct {
		what, recording string
		stored, held    int64
	}{
		{"a new store", "a", 0, 0},
		{"another recording", "b", 10, 0},
		{"the first again", "a", 15, 10},
		{"a FIFO", "", 17, 0},
		{"a FIFO again", "", 20, 0},
		{"the first, in two runs", "a", 30, 12},
		{"a restored backup", "b", 12, 2},
		{"an emptied store", "b", 0, 0},
		{"the first, forgotten", "a", 4, 0},
	} {
		held, err := ledger.enter(step.recording, "", step.stored)
		if err != nil || held != step.held {
			t.Fatalf("%s: %d snapshots held, want %d: %v", step.what, held, step.held, err)
		}
	}
	testkit.WriteFile(t, ledger.Path, "[{")
	_, err := ledger.enter("a", "", 4)
	testkit.WantError(t, err, ledger.Path, "remove it")
}

// resumed returns what is read of three snapshots of one frame, by a store that holds two and has no ledger.
func resumed(t *testing.T, open func(data string) *os.File) (volts []float64) {
	input := open("\x00\x10\x00\x20\x00\x30")
	defer input.Close()
	r := New(Opts{Encoding: Encodings["s16le"], Channels: 1, RateHz: 1, FullScaleV: 8, Ledger: newLedger(t)})
	r.fd, r.inputs = int(input.Fd()), []int{0}
	r.Resume(2, time.Second)
	for b := new(acquire.Block); ; volts = append(volts, b.Samples[0]...) {
		b.Empty(1, 1)
		err := r.Read(b, 1)
		if errors.Is(err, io.EOF) {
			return volts
		}
		testkit.Check(t, err)
	}
}

func TestWithNoLedgerAFileIsResumedAndAStreamIsNew(t *testing.T) {
	file := resumed(t, func(data string) *os.File {
		path := filepath.Join(t.TempDir(), "samples")
		testkit.WriteFile(t, path, data)
		f, err := os.Open(path)
		testkit.Check(t, err)
		return f
	})
	stream := resumed(t, func(data string) *os.File {
		r, w, err := os.Pipe()
		testkit.Check(t, err)
		_, err = w.WriteString(data)
		testkit.Check(t, errors.Join(err, w.Close()))
		return r
	})
	if !slices.Equal(file, []float64{3}) || !slices.Equal(stream, []float64{1, 2, 3}) {
		t.Errorf("the file gives %v, and the stream %v", file, stream)
	}
}
