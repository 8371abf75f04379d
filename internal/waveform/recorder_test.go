package waveform

import (
	"log/slog"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"edged/acquire"
	"edged/health"
	"edged/internal/monitor"
	"edged/internal/recording"
	"edged/internal/testkit"
)

func options(t testing.TB, snapshotFrames int) Opts {
	return Opts{
		StateDir: t.TempDir(), BudgetBytes: 100e6, Log: slog.New(slog.DiscardHandler),
		Format:   acquire.Format{RateHz: 2000, Channels: []int{1, 3, 4}, SnapshotFrames: snapshotFrames},
		Bearings: []Bearing{{acquire.Bearing{Name: "größe.1", Channels: []int{4, 1}}, moment(0, health.Healthy), 0}},
	}
}

func moment(seq int64, stage health.Stage) Moment {
	return Moment{Seq: seq, Life: 1, Stage: stage, Summary: func() string { return "A summary." }}
}

// signal passes 1 g, where a WAV's floats would clip.
func signal(column, frame int) float64 {
	return float64(float32(float64(1+10*column) * tone(frame, 0.0123)))
}

func block(from, frames, missed int) *acquire.Block {
	b := new(acquire.Block)
	b.Reset(3, frames)
	for column, samples := range b.Samples {
		for i := range samples {
			samples[i] = signal(column, from+i)
		}
	}
	b.Missed = missed
	return b
}

func tone(i int, fraction float64) float64 { return math.Sin(2 * math.Pi * fraction * float64(i)) }

// listen puts a recorder behind the monitor's first half, as the gateway does.
func listen(t testing.TB, r *Recorder, moments ...Moment) (add func(*acquire.Block)) {
	e := monitor.NewExtractor(r.opts.Format, func(*monitor.Features) error {
		r.Note(moments[:min(len(moments), 1)])
		moments = moments[min(len(moments), 1):]
		return nil
	})
	e.Tap = r
	return func(b *acquire.Block) { testkit.Check(t, e.Add(b)) }
}

func request(t *testing.T, r *Recorder) Result {
	t.Helper()
	written, err := r.Request(0, moment(0, health.Healthy))
	testkit.Check(t, err)
	return <-written
}

func TestAStageCaptureEndsWithItsReadingAndIsCapped(t *testing.T) {
	const snapshot = 160_000
	opts := options(t, snapshot)
	r := NewRecorder(opts)
	listen(t, r, moment(1, health.Healthy), moment(2, health.Critical))(block(0, 2*snapshot+777, 0))
	r.Close()
	kept, err := List(opts.StateDir, "größe.1")
	if err != nil || len(kept) != 1 || kept[0].Seq != 2 || kept[0].Reason != Stage || kept[0].Stage != "critical" {
		t.Fatal(kept, err)
	}
	samples := map[int][]float64{}
	testkit.Check(t, recording.ReadWAV(kept[0].Path, func(channel int, part []float64) {
		samples[channel] = append(samples[channel], part...)
	}))
	want := block(2*snapshot-leadUpFrames, leadUpFrames, 0).Samples
	if len(samples) != 2 || !slices.Equal(samples[1], want[0]) || !slices.Equal(samples[4], want[2]) {
		t.Error("the samples differ")
	}
}

func TestReplayAndSoxGetTheScaleAndTheGaps(t *testing.T) {
	r := NewRecorder(options(t, 100_000))
	defer r.Close()
	add := listen(t, r)
	add(block(0, 3000, 0))
	add(block(3002, 998, 2))
	add(block(4500, 5500, 500))
	result := request(t, r)
	testkit.Check(t, result.Err)

	rec, err := recording.Open(result.Capture.Path, recording.Opts{})
	testkit.Check(t, err)
	frame, gaps := 0, []int{}
	testkit.Check(t, acquire.Stream(t.Context(), rec, func(b *acquire.Block) error {
		frame, gaps = frame+b.Missed, append(gaps, b.Missed)
		if !slices.Equal(b.Samples[1], block(frame, b.Frames(), 0).Samples[2]) || b.Checks[1].Clipped > 0 {
			t.Errorf("the samples from %d on differ, or are clipped", frame)
		}
		frame += b.Frames()
		return nil
	}))
	if frame != 10_000 || !slices.Equal(gaps, []int{0, 2, 500}) {
		t.Errorf("%d frames with gaps of %v", frame, gaps)
	}

	whole := testkit.ReadFile(t, result.Capture.Path)
	testkit.WantText(t, whole, "A summary. Channels [1 4]. Full scale is 32 g. 502 samples in 2 gaps")
	damaged := filepath.Join(t.TempDir(), "damaged.wav")
	testkit.WriteFile(t, damaged, strings.Replace(whole, "[4000,500]", "[2000,500]", 1))
	_, err = recording.Open(damaged, recording.Opts{})
	testkit.WantError(t, err, "its scale and its gaps, is damaged")

	if _, err := exec.LookPath("sox"); err != nil {
		t.Skip("the rest needs sox")
	}
	stat, err := exec.Command("sox", result.Capture.Path, "-n", "remix", "2", "stat").CombinedOutput()
	if err != nil || strings.Contains(string(stat), "WARN") {
		t.Errorf("%v: %s", err, stat)
	}
	testkit.WantText(t, strings.Join(strings.Fields(string(stat)), " "), "(seconds): 5.000",
		"Maximum amplitude: 0.656") // 21 g of 32
}

func TestABrokenSourceStillGivesAReadableFile(t *testing.T) {
	r := NewRecorder(options(t, 2000))
	defer r.Close()
	add := listen(t, r)
	add(block(0, 0, 5000))
	_, err := r.Request(0, moment(0, health.Healthy))
	testkit.WantError(t, err, "no samples")
	b := block(0, 200, 0)
	b.Samples[0][7], b.Samples[2][9] = math.Inf(-1), math.NaN()
	add(b)
	testkit.Check(t, recording.ReadWAV(request(t, r).Capture.Path, func(int, []float64) {}))
}

func TestAStartTidiesAndAFailingDiskIsLogged(t *testing.T) {
	var log strings.Builder
	opts := options(t, 2000)
	opts.BudgetBytes, opts.Log = 100_000, slog.New(slog.NewTextHandler(&log, nil))
	dir := filepath.Join(opts.StateDir, Folder)
	stays := map[string]bool{
		"old/000001_20270101T000000Z_baseline_learning_life1_seq21.wav":  false,
		"old/000002_20270101T000000Z_daily_healthy_life1_seq99.wav.part": false,
		"old/notes.wav": true, "größe.1": true,
	}
	for name := range stays {
		testkit.WriteFile(t, filepath.Join(dir, name), strings.Repeat("x", 200_000))
	}
	r := NewRecorder(opts)
	listen(t, r)(block(0, 2000, 0))
	testkit.WantError(t, request(t, r).Err, "not a directory")
	r.Close()
	testkit.WantText(t, log.String(), "a requested waveform was not kept")
	for name, want := range stays {
		if _, err := os.Stat(filepath.Join(dir, name)); (err == nil) != want {
			t.Errorf("%s: %v", name, err)
		}
	}
	_, err := List(opts.StateDir, "../"+Folder)
	testkit.WantError(t, err, "no bearing's name")
}

func TestAStalledWriterHoldsNothingUp(t *testing.T) {
	r := NewRecorder(options(t, 2000))
	defer r.Close()
	listen(t, r)(block(0, 2000, 0))
	// The writer stalls on a result that nobody takes yet.
	stalled := job{track: r.tracks[0], capture: moment(0, health.Healthy).capture(Daily),
		signal: r.tracks[0].ring.newest(1), result: make(chan Result)}
	r.jobs <- stalled
	testkit.Eventually(t, "the writer", func() bool { return len(r.jobs) == 0 })
	for range waitingEach {
		_, err := r.Request(0, moment(0, health.Healthy))
		testkit.Check(t, err)
	}
	testkit.WantError(t, request(t, r).Err, "has not yet taken")
	<-stalled.result
}

func TestBlocksDoNotAllocate(t *testing.T) {
	r, b := NewRecorder(options(t, 1000)), block(0, 200, 3)
	defer r.Close()
	allocations := testing.AllocsPerRun(2000, func() { r.Hear(b.Samples, 200, true); r.Hear(nil, 100, false) })
	if allocations > 0 {
		t.Errorf("%g allocations a block", allocations)
	}
}

func BenchmarkRecorderSnapshotOfTwoChannels(b *testing.B) {
	r, tenth := NewRecorder(options(b, usualFrames)), block(0, 200, 0)
	defer r.Close()
	b.ReportAllocs()
	for b.Loop() {
		for range usualFrames / 200 {
			r.Hear(tenth.Samples, 200, true)
		}
	}
}

func TestACaptureKeepsTheTachometerApart(t *testing.T) {
	opts := options(t, 10_000)
	opts.Bearings[0].Tacho = 3
	r := NewRecorder(opts)
	defer r.Close()
	heard := block(0, 5000, 0)
	r.Hear(heard.Samples, heard.Frames(), true)
	path := request(t, r).Capture.Path
	for asked, pulses := range map[int]int{0: 0, 3: 5000, 7: 5000} {
		kept, err := recording.ReadWhole(path, recording.Opts{Tacho: asked})
		testkit.Check(t, err)
		if len(kept.Channels) != 2 || kept.Channels[1].Name != "gateway channel 4" || len(kept.Tacho) != pulses {
			t.Fatalf("tacho_channel %d: %d accelerometers and %d pulse samples",
				asked, len(kept.Channels), len(kept.Tacho))
		}
		if pulses > 0 && float64(kept.Tacho[77]) != signal(1, 77) {
			t.Errorf("the pulses hold %g, want %g", kept.Tacho[77], signal(1, 77))
		}
	}
}

func TestACaptureFromBeforeTheTachometerOpensWithoutIt(t *testing.T) {
	r := NewRecorder(options(t, 10_000))
	defer r.Close()
	r.Hear(block(0, 5000, 0).Samples, 5000, true)
	kept, err := recording.ReadWhole(request(t, r).Capture.Path, recording.Opts{Tacho: 2})
	testkit.Check(t, err)
	if len(kept.Channels) != 2 || kept.Tacho != nil || kept.Mechanics.TachoChannel != 0 {
		t.Errorf("%d accelerometers and %d pulse samples", len(kept.Channels), len(kept.Tacho))
	}
}
