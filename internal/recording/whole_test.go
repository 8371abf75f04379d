package recording

import (
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"edged/internal/recording/wavtest"
	"edged/internal/testkit"
)

func saved(t testing.TB, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	testkit.WriteFile(t, path, content)
	return path
}

// signalOf reads a file that must be sound, and returns its log too.
func signalOf(t *testing.T, name, content string, opts Opts) (*Signal, string) {
	t.Helper()
	var log strings.Builder
	opts.Log = slog.New(slog.NewTextHandler(&log, nil))
	s, err := ReadWhole(saved(t, name, content), opts)
	testkit.Check(t, err)
	return s, log.String()
}

func wantG(t *testing.T, got SignalChannel, want []float64, tolerance float64) {
	t.Helper()
	near := func(a float32, b float64) bool { return math.Abs(float64(a)-b) <= tolerance }
	if !slices.EqualFunc(got.G, want, near) {
		t.Errorf("channel %d (%s): %d samples from %v, want %d from %v",
			got.Number, got.Name, len(got.G), got.G[:3], len(want), want[:3])
	}
}

func TestAWholeWAVKeepsItsTailAndCountsClipping(t *testing.T) {
	const frames = 100_007
	loud := make([]float64, frames)
	loud[3], loud[frames-1] = 1, -1
	wav := wavtest.File{RateHz: 2000, Bits: 24}.Encode(waves(frames), loud)
	s, _ := signalOf(t, "a.wav", wav, Opts{})
	wantG(t, s.Channels[0], waves(frames), 1e-6)

	s, _ = signalOf(t, "a.wav", wav, Opts{Channels: []int{2}, Scale: 0.67})
	c := s.Channels[0]
	if s.RateHz != 2000 || len(s.Channels) != 1 || c.Number != 2 || c.Clipped != 2 || c.G[frames-1] != -0.67 {
		t.Errorf("channel %d at %g Hz has %d clipped samples", c.Number, s.RateHz, c.Clipped)
	}

	loud[frames/2] = 3
	s, _ = signalOf(t, "a.wav", wavtest.File{RateHz: 2000, Bits: 32, Float: true}.Encode(loud), Opts{})
	if s.Channels[0].Clipped != 0 {
		t.Error("floats that pass full scale are taken for clipped")
	}
}

func TestAWholeTableHasShortGapsBridgedAndLongOnesLeftOut(t *testing.T) {
	content := sampledAt(5000, func(row int) bool { return row/5 != 600 && row/100 != 40 })
	s, log := signalOf(t, "log.csv", content, Opts{})
	wantG(t, s.Channels[0], slices.Delete(waves(5000), 4000, 4100), 0.01)
	testkit.WantText(t, log, "over 5 samples, which are filled in", "over 100 samples (50ms), which are left out")
}

func TestOneFileOfADataSetBringsItsRateAndGeometry(t *testing.T) {
	s, _ := signalOf(t, "Bearing2_1/acc_00007.csv", pronostia(7), Opts{})
	c := s.Channels[1]
	if s.RateHz != 25600 || s.Mechanics.RPM != 1650 || s.Mechanics.Rollers != 13 {
		t.Errorf("%g Hz, %+v", s.RateHz, s.Mechanics)
	}
	if c.Name != "vertical" || len(c.G) != 2560 || c.G[5] != float32(sample(7, 5, 2)) {
		t.Errorf("%q has %d samples", c.Name, len(c.G))
	}
}

func TestReadWholeRefusesFoldersAndTooManySamples(t *testing.T) {
	_, err := ReadWhole(folder(t, map[string]string{"Bearing1_1/acc_00001.csv": pronostia(1)}), Opts{})
	testkit.WantError(t, err, "is a folder", "acc_00001.csv", "edged replay")

	header := wavtest.File{RateHz: 2000, Bits: 8}.Encode(waves(200))
	path := saved(t, "huge.wav", patched(header, "data", 4, int32(-1)))
	testkit.Check(t, os.Truncate(path, maxWholeSamples+1000)) // a sparse file
	_, err = ReadWhole(path, Opts{})
	testkit.WantError(t, err, "huge.wav", "over 500 million samples")
}

func BenchmarkReadWhole(b *testing.B) {
	for name, content := range map[string]string{
		"a.wav": wavtest.File{RateHz: 48000, Bits: 16}.Encode(waves(10 * 60 * 48000)),
		"a.csv": timed(10*60*2000, "%.4f,%.4f", 1),
	} {
		path := saved(b, name, content)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, err := ReadWhole(path, Opts{})
				testkit.Check(b, err)
			}
		})
	}
}
