package recording

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"edged/internal/recording/wavtest"
)

// wantSound checks what holds for any file: an error names it, and what is read
// is whole snapshots of plausible samples that go forward in time.
func wantSound(t *testing.T, o outcome, name string) {
	if o.err != nil && !strings.Contains(o.err.Error(), name) && !strings.HasPrefix(o.err.Error(), "--snapshot") {
		t.Fatalf("the error does not name the file: %v", o.err)
	}
	if o.err == nil && len(o.blocks) == 0 {
		t.Fatal("no error and no snapshot")
	}
	covered, before := 0, time.Time{}
	for i, b := range o.blocks {
		for _, samples := range b.Samples {
			if len(samples) != b.Frames() || slices.ContainsFunc(samples, func(g float64) bool {
				return !(math.Abs(g) <= maxG)
			}) {
				t.Fatalf("block %d holds %v", i, b.Samples)
			}
		}
		if b.Missed < 0 || b.Stamp.Span <= 0 || b.Stamp.Unobserved < 0 ||
			covered == 0 && i > 0 && !b.Stamp.End.After(before) {
			t.Fatalf("block %d misses %d frames, and is at %+v after %v", i, b.Missed, b.Stamp, before)
		}
		covered += b.Missed + b.Frames()
		if covered > o.Format().SnapshotFrames {
			t.Fatalf("block %d spans two snapshots", i)
		}
		covered, before = covered%o.Format().SnapshotFrames, b.Stamp.End
	}
	if covered > 0 {
		t.Fatalf("%d frames of a snapshot at the end", covered)
	}
}

// FuzzTable puts text above, among and below the rows of a good table.
func FuzzTable(f *testing.F) {
	f.Add("Time (ms),X (g)\n", "", "End\n", uint8(0))
	f.Add("Rate;2000\n\nt;a\ns;m/s2\n", "\n;;\n", "Mean;0,1\n", uint8(1))
	f.Add("", "2027-02-01 00:00:00.0000,0.5\n", "2027-02-02 00:00:00.0000,0.5\n", uint8(2))
	f.Add("Record Length,300,,0,1\n", "0.07,NaN\n", "0.2,1\n0.2005,", uint8(0))
	const rows = 300
	tables := []string{
		timed(rows, "%g,%g", 1),
		strings.ReplaceAll(timed(rows, "%e;%g", 1), ".", ","),
		dated(rows, lateEvening, "2006-01-02 15:04:05.0000", ","),
		timed(rows, "%[2]g", 1),
	}
	f.Fuzz(func(t *testing.T, above, among, below string, kind uint8) {
		table := strings.SplitAfter(tables[int(kind)%len(tables)], "\n")
		content := above + "\n" + strings.Join(table[:rows/2], "") + among + "\n" + strings.Join(table[rows/2:],
			"") + below
		opts := Opts{RateHz: 2000, Scale: 1}
		if kind >= 128 {
			opts.Snapshot = 70 * time.Millisecond
		}
		o := readFile(t, "log.csv", content, opts)
		wantSound(t, o, "log.csv")
		if o.err == nil && !strings.Contains(o.log, "WARN") && !isWithin(waves(rows), o.firstChannel()) {
			t.Fatalf("rows were lost without a word:\n%s", o.log)
		}
		if !utf8.ValidString(content) || strings.HasPrefix(content, "\ufeff") || len(content) > maxLineBytes {
			return
		}
		windows := readFile(t, "log.csv", "\ufeff"+strings.ReplaceAll(content, "\n", "\r\n"), opts)
		if (o.err == nil) != (windows.err == nil) || !reflect.DeepEqual(o.blocks, windows.blocks) {
			t.Fatalf("a BOM and CRLF change the result: %v, %v", o.err, windows.err)
		}
	})
}

// isWithin reports whether all of part is in whole, in its order.
func isWithin(part, whole []float64) bool {
	for _, value := range whole {
		if len(part) > 0 && part[0] == value {
			part = part[1:]
		}
	}
	return len(part) == 0
}

// FuzzMoment checks dates and times against the standard library's own reading.
func FuzzMoment(f *testing.F) {
	f.Add("2027-01-31T23:59:59.5Z", "2027-02-01T01:00:00.25+01:00")
	f.Add("31.01.2027 23:59:59,5", "2/1/27 1:00:00 AM")
	f.Fuzz(func(t *testing.T, first, second string) {
		var c calendar
		from, _, errFirst := c.seconds([]byte(first))
		to, _, errSecond := c.seconds([]byte(second))
		if errFirst == nil && (!moment.MatchString(first) || errSecond == nil && !moment.MatchString(second)) {
			t.Fatal("text was taken for a time")
		}
		a, errA := time.Parse(time.RFC3339, first)
		b, errB := time.Parse(time.RFC3339, second)
		if errA != nil || errB != nil || b.Sub(a).Abs() > maxPause {
			return
		}
		if errFirst != nil || errSecond != nil || c.start.Sub(a).Abs() > time.Microsecond ||
			math.Abs(to-from-b.Sub(a).Seconds()) > 1e-6 {
			t.Fatalf("%g s from %v: %v, %v", to-from, c.start, errFirst, errSecond)
		}
	})
}

// FuzzWAV checks that no sample is made up, and that a cut changes none before it.
func FuzzWAV(f *testing.F) {
	for _, w := range []wavtest.File{{Bits: 8}, {Bits: 16}, {Bits: 24, Extensible: true}, {Bits: 32, Float: true}} {
		w.RateHz = 2000
		f.Add([]byte(w.Encode(waves(300))), uint16(100))
	}
	f.Fuzz(func(t *testing.T, data []byte, cut uint16) {
		opts := Opts{RateHz: 1000, Snapshot: minFrames * time.Millisecond}
		o := readFile(t, "a.wav", string(data), opts)
		wantSound(t, o, "a.wav")
		if o.Recording == nil {
			return
		}
		form, samples := o.form.(*wavForm), o.firstChannel()
		if len(samples)*int(form.FrameBytes) > len(data) ||
			form.Tag == tagPCM && max(slices.Max(samples), -slices.Min(samples)) > 1 {
			t.Fatalf("%d bytes of %+v gave %v", len(data), form, samples)
		}
		shorter := readFile(t, "a.wav", string(data[:max(len(data)-int(cut), 0)]), opts)
		wantSound(t, shorter, "a.wav")
		got := shorter.firstChannel()
		if n := min(len(got), len(samples)); !slices.Equal(got[:n], samples[:n]) {
			t.Fatal("the cut changed the samples before it")
		}
		if len(got) < len(samples) && shorter.err == nil && !strings.Contains(shorter.log, "gives no length") {
			t.Fatalf("%d samples were cut off without a word", len(samples)-len(got))
		}
	})
}
