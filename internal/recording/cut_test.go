package recording

import (
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"edged/acquire"
	"edged/internal/recording/wavtest"
	"edged/internal/testkit"
)

// sampledAt has the rows at 2 kHz that keep accepts.
func sampledAt(rows int, keep func(row int) bool) string {
	return "Time (s),x\n" + lines(rows, func(row int) string {
		if !keep(row) {
			return ""
		}
		return fmt.Sprintf("%.4f,%g", float64(row)/2000, wave(row))
	})
}

func TestTheUsualSnapshot(t *testing.T) {
	for _, c := range []struct{ rateHz, frames, want int }{
		{2000, 100_001, 100_000},
		{2000, 99_999, 99_999},
		{48_000, 1_000_000, 960_000},
		{192_000, 1_000_000, 960_000},
		{10_000_000, 1_000_001, 1_000_000},
	} {
		o := readFile(t, "long.wav", wavtest.File{RateHz: c.rateHz, Bits: 8}.Encode(make([]float64, c.frames)), Opts{})
		testkit.Check(t, o.err)
		if o.Format().SnapshotFrames != c.want || len(o.blocks) != 1 {
			t.Errorf("%+v: %d snapshots of %d", c, len(o.blocks), o.Format().SnapshotFrames)
		}
	}
}

func TestALongFileIsCutAndItsRestReported(t *testing.T) {
	content := dated(4500, lateEvening, "2006-01-02 15:04:05.0000", ",")
	o := readFile(t, "log.csv", content, Opts{Snapshot: time.Second})
	testkit.Check(t, o.err)
	testkit.WantText(t, o.log, "line 4500: the last 250ms (500 samples) do not fill a snapshot of 1s")
	want := (acquire.Stamp{End: lateEvening.Add(2 * time.Second), Span: time.Second})
	if !slices.Equal(o.firstChannel(), waves(4000)) || o.blocks[1].Stamp != want {
		t.Errorf("%d blocks, the second at %v", len(o.blocks), o.blocks[1].Stamp)
	}

	o = readFile(t, "log.csv", timed(4500, "%g,%g", 1), Opts{Snapshot: time.Second, Period: time.Hour, RateHz: 1000})
	testkit.WantText(t, o.log, "--rate 1000 overrides the 2000 Hz")
	if want := (acquire.Stamp{End: time.Unix(4*3600, 0).UTC(), Span: time.Hour}); len(o.blocks) != 4 ||
		o.blocks[3].Stamp != want {
		t.Errorf("%d blocks, the last at %v", len(o.blocks), o.blocks[len(o.blocks)-1].Stamp)
	}
	testkit.WantError(t, readFile(t, "log.csv", content, Opts{Snapshot: time.Minute}).err,
		"give a shorter --snapshot", "edged analyze")
	testkit.WantError(t, readFile(t, "log.csv", content, Opts{Snapshot: time.Millisecond}).err,
		"--snapshot 1ms: that is 2 samples")
}

func TestALoggersBurstsAreSnapshots(t *testing.T) {
	o := readFile(t, "log.csv", sampledAt(60_000, func(row int) bool { return row%20_000 < 1000 }), Opts{})
	testkit.Check(t, o.err)
	testkit.WantText(t, o.log, "line 1002: the time jumps over 19000 samples (9.5s)")
	want := acquire.Stamp{End: time.UnixMilli(20_500).UTC(), Span: time.Second / 2, Unobserved: 9500 * time.Millisecond}
	if len(o.blocks) != 3 || o.blocks[2].Stamp != want || o.blocks[2].Samples[0][0] != wave(40_000) {
		t.Errorf("%d blocks, the last at %v", len(o.blocks), o.blocks[len(o.blocks)-1].Stamp)
	}
}

func TestEverySampleKeepsItsTimeThroughGapsAndResuming(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		const rows, frames = 4000, 200
		lost := make([]bool, rows)
		for range rapid.IntRange(1, 6).Draw(r, "gaps") {
			at := rapid.IntRange(1, rows-1).Draw(r, "at")
			for i := range min(rapid.IntRange(1, 300).Draw(r, "length"), rows-at) {
				lost[at+i] = true
			}
		}
		opts := Opts{Snapshot: frames * time.Second / 2000}
		o := readFile(t, "log.csv", sampledAt(rows, func(row int) bool { return !lost[row] }), opts)
		if o.err != nil {
			r.Fatal(o.err)
		}
		var starts []int // of the snapshots, among the blocks
		accounted, covered := time.Duration(0), 0
		for i, b := range o.blocks {
			end := b.Stamp.End.Sub(time.Unix(0, 0))
			if covered%frames == 0 {
				starts, accounted = append(starts, i), accounted+b.Stamp.Unobserved+b.Stamp.Span
			}
			row := int(end*2000/time.Second) - frames + covered%frames + b.Missed
			if accounted != end || !slices.Equal(b.Samples[0], waves(row + b.Frames())[row:]) {
				r.Fatalf("block %d is not the rows from %d, or %s are accounted for at %s", i, row, accounted, end)
			}
			covered += b.Missed + b.Frames()
		}
		if covered%frames != 0 || len(starts) < 4 {
			r.Fatalf("%d frames in %d snapshots", covered, len(starts))
		}

		skipped := rapid.IntRange(0, len(starts)-1).Draw(r, "skipped")
		resumed, err := Open(o.path, opts)
		testkit.Check(t, err)
		resumed.Skip(int64(skipped))
		if rest, err := collect(t, resumed); err != nil || !reflect.DeepEqual(rest, o.blocks[starts[skipped]:]) {
			r.Fatalf("resuming gives other blocks: %v", err)
		}
	})
}

func TestFoldersOfWAVsAndTimedTables(t *testing.T) {
	wav := func(frames int) string {
		return wavtest.File{RateHz: 2000, Bits: 64, Float: true}.Encode(waves(frames))
	}
	table := "Time (s),x\n" + timed(500, "%g,%g", 1)
	for name, files := range map[string]map[string]string{
		"WAVs":               {"rec9.wav": wav(500), "rec10.WAV": wav(500), "memo.wav": wav(200)},
		"WAVs with sidecars": {"a1.wav": wav(500), "a2.wav": wav(500), "a1.txt": "gain 2", "a2.txt": "gain 2"},
		"tables":             {"scope_9.csv": table, "scope_10.csv": table, "notes 2027.txt": "rig 2"},
	} {
		o := readPath(t, folder(t, files), Opts{})
		testkit.Check(t, o.err)
		testkit.WantText(t, o.log, "not named like the other 2")
		if len(o.blocks) != 2 || o.Format().RateHz != 2000 || !slices.Equal(o.blocks[1].Samples[0], waves(500)) {
			t.Errorf("%s: %d blocks of %+v", name, len(o.blocks), o.Format())
		}
	}

	uneven := folder(t, map[string]string{"1.wav": wav(500), "2.wav": wav(900)})
	testkit.WantError(t, readPath(t, uneven, Opts{}).err, "2.wav", "give --snapshot")
	o := readPath(t, uneven, Opts{Snapshot: 200 * time.Millisecond})
	testkit.Check(t, o.err)
	if len(o.blocks) != 3 || o.blocks[1].Stamp.Unobserved != 50*time.Millisecond {
		t.Errorf("%d blocks", len(o.blocks))
	}
	testkit.WriteFile(t, filepath.Join(uneven, "2.wav"), wavtest.File{RateHz: 4000, Bits: 16}.Encode(waves(500)))
	testkit.WantError(t, readPath(t, uneven, Opts{}).err, "2.wav has 1 channels at 4000 Hz")

	long := folder(t, map[string]string{"1.wav": wav(200_000), "2.wav": wav(100_000)})
	o = readPath(t, long, Opts{})
	if o.err != nil || len(o.blocks) != 3 {
		t.Errorf("%d blocks of long files: %v", len(o.blocks), o.err)
	}

	gapped := folder(t, map[string]string{"1.csv": table, "2.csv": sampledAt(501, func(row int) bool {
		return row != 300
	})})
	testkit.WantError(t, readPath(t, gapped, Opts{}).err, "2.csv, line 302: the time jumps over 1 samples")
}

func TestDatedFilesKeepThePausesBetweenThem(t *testing.T) {
	at := func(later time.Duration) string { return dated(500, lateEvening.Add(later), time.RFC3339Nano, ",") }
	opts := Opts{Snapshot: time.Second / 4}
	o := readPath(t, folder(t, map[string]string{"1.csv": at(0), "2.csv": at(time.Hour), "3.csv": at(time.Minute)}),
		opts)
	testkit.WantError(t, o.err, "3.csv starts at 2027-02-01 00:00:59, before the end of")
	if len(o.blocks) != 2 || o.blocks[1].Stamp.Unobserved != time.Hour-opts.Snapshot {
		t.Errorf("%d blocks", len(o.blocks))
	}
}
