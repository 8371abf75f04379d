package e2e

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"edged/dsp"
	"edged/internal/recording"
	"edged/internal/recording/wavtest"
	"edged/internal/testkit"
)

// outerRaceLife is a real life that ended with a damaged outer race.
type outerRaceLife struct {
	name   string
	path   string
	period time.Duration
	// soundFiles counts the snapshots from before any damage.
	soundFiles int
	channels   []int
	flags      []string
	// geometry is needed only for copies, which have lost their data set's names.
	geometry string
}

const (
	imsGeometry  = "--rpm 2000 --rollers 16 --roller-mm 8.4 --pitch-mm 71.5 --contact-angle-deg 15.17"
	xjtuGeometry = "--rpm 2100 --rollers 8 --roller-mm 7.92 --pitch-mm 34.55"
)

var outerRaceLives = []outerRaceLife{
	{
		name: "IMS column 1", path: "ims/2nd_test", period: 10 * time.Minute, soundFiles: 3 * 24 * 6,
		geometry: imsGeometry, channels: []int{1}, flags: []string{"--channels", "1"},
	},
	{name: "XJTU-SY 1_1", path: "xjtu/35Hz12kN/Bearing1_1", period: time.Minute, soundFiles: 20,
		geometry: xjtuGeometry},
	{name: "XJTU-SY 1_2", path: "xjtu/35Hz12kN/Bearing1_2", period: time.Minute, soundFiles: 20,
		geometry: xjtuGeometry},
}

func lifeNames() (names []string) {
	for _, life := range outerRaceLives {
		names = append(names, life.name)
	}
	return names
}

// files returns the snapshots in order.
func (l outerRaceLife) files(t *testing.T) []string {
	files, err := filepath.Glob(filepath.Join(testkit.Data(t, l.path), "[0-9]*"))
	testkit.Check(t, err)
	slices.SortFunc(files, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
	return files
}

// resample copies snapshots to one folder as a gateway would have sampled them, and returns the flags to read them.
func (l outerRaceLife) resample(t *testing.T, files []string) (copies, flags []string) {
	dir := t.TempDir()
	for i, file := range files {
		signal, err := recording.ReadWhole(file, recording.Opts{Channels: l.channels})
		testkit.Check(t, err)
		var channels [][]float64
		for _, channel := range signal.Channels {
			samples := make([]float64, len(channel.G))
			for k, g := range channel.G {
				samples[k] = float64(g) / copyScale
			}
			channels = append(channels, dsp.NewResampler(int(signal.RateHz), gatewayHz).Filter(nil, samples))
		}
		copies = append(copies, filepath.Join(dir, fmt.Sprintf("%04d.wav", i+1)))
		writeFloatWAV(t, copies[i], gatewayHz, channels)
	}
	return copies, strings.Fields(fmt.Sprintf("--scale %d %s", copyScale, l.geometry))
}

// copyScale is the g at a copy's full scale, which none reaches.
const copyScale = 64

func writeFloatWAV(t *testing.T, path string, rateHz int, channels [][]float64) {
	testkit.WriteFile(t, path, wavtest.File{RateHz: rateHz, Bits: 32, Float: true}.Encode(channels...))
}
