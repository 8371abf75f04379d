package recording

import (
	"encoding/binary"
	"math"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"

	"edged/internal/recording/wavtest"
	"edged/internal/testkit"
)

// patched overwrites a file with a little-endian number, some way after a chunk's name.
func patched(wav, chunk string, offset int, number any) string {
	data := []byte(wav)
	_, _ = binary.Encode(data[strings.Index(wav, chunk)+offset:], binary.LittleEndian, number)
	return string(data)
}

func TestWAVEncodings(t *testing.T) {
	quiet, loud := floats.ScaleTo(make([]float64, 1000), 0.5, waves(1000)), make([]float64, 1000)
	loud[3], loud[4], loud[5] = 1, -1, 0.98
	for _, w := range []wavtest.File{{Bits: 8}, {Bits: 16}, {Bits: 24}, {Bits: 32}, {Bits: 32, Float: true},
		{Bits: 64, Float: true}} {
		for _, w.Extensible = range []bool{false, true} {
			w.RateHz = 44100
			o := readFile(t, "a.wav", w.Encode(quiet, make([]float64, 1000), loud),
				Opts{Scale: 50, Channels: []int{1, 3}})
			testkit.Check(t, o.err)
			want, checks := floats.ScaleTo(make([]float64, 1000), 50, quiet), o.blocks[0].Checks
			off := floats.Distance(o.firstChannel(), want, math.Inf(1))
			if off > 50*math.Ldexp(1, 1-min(w.Bits, 24)) || o.Format().RateHz != 44100 {
				t.Errorf("%+v: off by %g g at %g Hz", w, off, o.Format().RateHz)
			}
			if checks[0].Clipped != 0 || checks[1].Clipped != 0.002 || strings.Contains(o.log, "WARN") {
				t.Errorf("%+v: %+v\n%s", w, checks, o.log)
			}
		}
	}
	inG := readFile(t, "a.wav", wavtest.File{RateHz: 2000, Bits: 32, Float: true}.Encode(append(loud, 7)), Opts{})
	testkit.WantText(t, inG.log, "--scale")
	if inG.firstChannel()[1000] != 7 || inG.blocks[0].Checks[0].Clipped != 0 {
		t.Errorf("floats over full scale: %+v", inG.blocks[0].Checks)
	}
}

func TestWAVsAsRecordersLeaveThem(t *testing.T) {
	clean := wavtest.File{RateHz: 2000, Bits: 16}.Encode(waves(1000))
	sized := func(wav string) string { return patched(wav, "RIFF", 4, uint32(len(wav)-8)) }
	ds64 := patched("ds64\x1c\x00\x00\x00"+strings.Repeat("\x00", 28), "ds64", 8, []int64{int64(len(clean) + 28), 2000})
	want := readFile(t, "a.wav", clean, Opts{}).firstChannel()
	for name, c := range map[string]struct{ wav, warning string }{
		"chunks around": {sized(strings.Replace(clean, "fmt ", "bext\x03\x00\x00\x00abc\x00fmt ",
			1) + "LIST\x04\x00\x00\x00INFO"), ""},
		"RF64":           {"RF64\xff\xff\xff\xffWAVE" + ds64 + patched(clean, "data", 4, int32(-1))[12:], ""},
		"streamed":       {patched(clean, "data", 4, int32(-1)), "gives no length"},
		"piped":          {patched(clean, "data", 4, int32(0x7FFFF000)), "gives no length"},
		"never finished": {patched(patched(clean, "data", 4, int32(0)), "RIFF", 4, int32(36)), "gives no length"},
		"stale length":   {clean + strings.Repeat("\x01", 500), "500 bytes follow"},
	} {
		o := readFile(t, "a.wav", c.wav, Opts{Scale: 1})
		if o.err != nil || !floats.Equal(o.firstChannel(), want) || !strings.Contains(o.log, c.warning) ||
			c.warning == "" && strings.Contains(o.log, "WARN") {
			t.Errorf("%s: %v\n%s", name, o.err, o.log)
		}
	}

	cut := readFile(t, "a.wav", clean[:len(clean)-301], Opts{Snapshot: 200 * time.Millisecond})
	testkit.WantError(t, cut.err, "a.wav: only 849 of the 1000 samples", "cut off")
	if !floats.Equal(cut.firstChannel(), want[:800]) {
		t.Errorf("%d snapshots before the cut", len(cut.blocks))
	}
	for want, wav := range map[string]string{
		"cut off before its samples":    clean[:30],
		"does not start as a WAV":       "0.1,0.2\n0.3,0.4\n",
		"0x0055, is compressed":         patched(clean, "fmt ", 8, uint16(0x55)),
		"gives 0 channels":              patched(clean, "fmt ", 10, uint16(0)),
		"gives a rate of 4e+09 Hz":      patched(clean, "fmt ", 12, uint32(4e9)),
		"do not make frames of 3 bytes": patched(clean, "fmt ", 20, uint16(3)),
		"no format chunk":               strings.Replace(clean, "fmt ", "junk", 1),
		"at least 128":                  wavtest.File{RateHz: 2000, Bits: 16}.Encode(waves(100)),
		"sample 201: channel 1 holds NaN": wavtest.File{RateHz: 2000, Bits: 32, Float: true}.Encode(append(waves(200),
			math.NaN())),
	} {
		testkit.WantError(t, readFile(t, "a.wav", wav, Opts{}).err, "a.wav", want)
	}
}

func BenchmarkReadLongWAV(b *testing.B) {
	samples := waves(5_000_000)
	benchmarkFile(b, "long.wav", wavtest.File{RateHz: 48000, Bits: 24}.Encode(samples, samples))
}
