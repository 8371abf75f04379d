package e2e

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"edged/acquire"
	"edged/internal/recording/mattest"
	"edged/internal/recording/wavtest"
	"edged/internal/testkit"
)

// rigSignal returns both channels of a simulated life at 2 kHz, rounded as its tables are.
func rigSignal(t testing.TB, seed uint64, seconds int) [][]float64 {
	t.Helper()
	channels := make([][]float64, 2)
	testkit.Check(t, acquire.Stream(t.Context(), testkit.Rig(seed, seconds), func(b *acquire.Block) error {
		for c, samples := range b.Samples {
			for _, g := range samples {
				channels[c] = append(channels[c], math.Round(g*1e5)/1e5)
			}
		}
		return nil
	}))
	return channels
}

// scopeTable has a preamble, a units row and a time column that starts below zero.
func scopeTable(channels [][]float64, keep func(row int) bool) string {
	text := []byte("Model,X1\r\nProbe,1,1\r\n\r\nTime,CH1,CH2\r\n(ms),(V),(V)\r\n")
	for row := range channels[0] {
		if keep(row) {
			text = fmt.Appendf(text, "%e,%g,%g,\r\n", float64(row-1000)/2, channels[0][row]/8, channels[1][row]/8)
		}
	}
	return string(text)
}

func everyRow(int) bool { return true }

func saved(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	testkit.WriteFile(t, path, content)
	return path
}

var exactWAV = wavtest.File{RateHz: 2000, Bits: 64, Float: true}

func TestLongFilesReadAsTheFolderOfTheirSnapshots(t *testing.T) {
	signal := rigSignal(t, 5, 100)
	want := replay(t, simulatedRecording(t, 5, 100), "--rate", "2000")
	wav, table := saved(t, "long.wav", exactWAV.Encode(signal...)), saved(t, "scope.csv", scopeTable(signal, everyRow))
	wantSame(t, replay(t, wav, "--snapshot", "1s"), want)
	wantSame(t, replay(t, table, "--snapshot", "1s", "--scale", "8"), want)
	testkit.WantText(t, edged(t, "replay", table).fails(t), `scope.csv: column 2 ("CH1") is in V`, "--scale")

	usual := edged(t, "replay", wav).succeeds(t)
	testkit.WantText(t, usual.stderr.String(), "in snapshots of 50s", "the last 5s (10000 samples)",
		"only with --scale")
	got := valuesOf(parseReadings(t, usual.stdout.String()), "time")
	if got != "1970-01-01T00:00:50.000Z 1970-01-01T00:01:40.000Z" {
		t.Errorf("times %s", got)
	}
}

func TestReplayResumesInAWAVThatWasCutOff(t *testing.T) {
	whole := exactWAV.Encode(rigSignal(t, 6, 100)...)
	path := saved(t, "long.wav", whole)
	want := replay(t, path, "--snapshot", "1s")
	args := []string{"replay", path, "--snapshot", "1s", "--state", t.TempDir()}

	testkit.WriteFile(t, path, whole[:len(whole)/2])
	first := edged(t, args...)
	testkit.WantText(t, first.fails(t), "long.wav: only 104998 of the 210000 samples", `"seq":52,`)
	testkit.WriteFile(t, path, whole)
	wantSame(t, append(parseReadings(t, first.stdout.String()), replay(t, args[1:]...)...), want, "stream")
	testkit.WantText(t, edged(t, append(args, "--scale", "2")...).fails(t), "use another state folder")
}

func TestGapsAndClippingReachTheReadings(t *testing.T) {
	signal := rigSignal(t, 7, 100)
	signal = [][]float64{signal[0][:20_000], signal[1][:20_000]}
	table := scopeTable(signal, func(row int) bool { return row/10 != 250 && (row < 8000 || row >= 15_200) })
	got := replay(t, saved(t, "log.csv", table), "--snapshot", "1s", "--scale", "8")
	missed := valuesOf(got, "missed_samples")
	if len(got) != 6 || missed != "0 10 0" || got[5]["unobserved_hours"] != 0.001 {
		t.Errorf("%d readings miss %s samples, and the last is %v", len(got), missed, got[len(got)-1])
	}

	floats.Scale(2/slices.Max(signal[0]), signal[0])
	clipped := replay(t, saved(t, "loud.wav", wavtest.File{RateHz: 2000, Bits: 16}.Encode(signal[0])))
	testkit.WantText(t, fmt.Sprint(clipped[0]["cause"]), "channel 1 is clipping")
}

func TestAMATFileReadsAsTheWAVOfItsVibration(t *testing.T) {
	signal := rigSignal(t, 8, 100)
	x, y := signal[0][:10_000], signal[1][:10_000]
	want := replay(t, saved(t, "rig.wav", exactWAV.Encode(x, y)), "--snapshot", "1s", "--rpm", "30")
	rig := mattest.Of("DE", x, "FE", y, "current", signal[0][10_000:], "fs", 2000.0, "rpm", 30.0)
	path := saved(t, "rig.mat", mattest.File{Compressed: true}.Encode(mattest.Of("rig", rig)))
	run := edged(t, "replay", path, "--snapshot", "1s").succeeds(t)
	wantSame(t, parseReadings(t, run.stdout.String()), want)
	testkit.WantText(t, run.stderr.String(), `Left out: "rig.current"`, "30 rpm")
}

func TestALoggerThatWritesZerosHasASensorFault(t *testing.T) {
	signal := rigSignal(t, 9, 100)
	signal = [][]float64{signal[0][:4000], signal[1][:4000]}
	clear(signal[0][2600:])
	clear(signal[1][2600:])
	got := replay(t, saved(t, "log.csv", scopeTable(signal, everyRow)), "--snapshot", "1s", "--scale", "8")
	if got[0]["condition"] == "sensor_fault" || got[1]["condition"] != "sensor_fault" {
		t.Errorf("conditions %s", valuesOf(got, "condition"))
	}
	testkit.WantText(t, fmt.Sprint(got[1]["cause"]), "channel 2 is stuck at exactly 0 from 0.3 s")
}

func TestTrainReadsALongFile(t *testing.T) {
	path := saved(t, "life.wav", exactWAV.Encode(rigSignal(t, 4, 300)...))
	r, shown := evaluate(t, path+":1", "--snapshot", "1s", "--scale", "1")
	if len(r.Lives) != 1 || r.Lives[0].HIWSAN == nil || !strings.Contains(r.Lives[0].Name, "life.wav:1") {
		t.Errorf("%+v\n%s", r.Lives, shown)
	}
}
