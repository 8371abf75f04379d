package e2e

import (
	"encoding/csv"
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"edged/acquire"
	"edged/acquire/simrig"
	"edged/diagnosis"
	"edged/internal/testkit"
)

var wholeDetection = flag.Bool("detection", false, "run the long forms of the Detection tests")

// A gateway samples at this rate unless it is told otherwise.
const gatewayHz = 2000

var simulatedGeometry = strings.Fields("--rpm 30 --rollers 61 --roller-mm 12 --pitch-mm 234 --contact-angle-deg 45 " +
	"--gear-teeth 78 --pinion-teeth 18 --drive-hz 17")

// verdictOf returns the part that `edged analyze` names in a file, or "", and whether
// any defect frequency stood out of the noise, however faintly.
func verdictOf(t *testing.T, path string, flags ...string) (fault string, significant bool) {
	t.Helper()
	printed := edged(t, append([]string{"analyze", path, "--json"}, flags...)...).succeeds(t).stdout.String()
	result := parseReadings(t, printed)[0]
	defects, _ := result["defects"].([]any)
	if len(defects) == 0 {
		t.Fatalf("%s: no defect frequency was tested", path)
	}
	fault, _ = result["fault"].(string)
	return fault, slices.ContainsFunc(defects, func(d any) bool { return d.(map[string]any)["found"] != nil })
}

// seededFault is one of CWRU's recordings.
type seededFault struct {
	path, fault string
	flags       []string
}

func seededFaults(t *testing.T, atGatewayRate bool) (all []seededFault) {
	dir := testkit.Data(t, "faults")
	rows, err := csv.NewReader(strings.NewReader(testkit.ReadFile(t, filepath.Join(dir, "labels.csv")))).ReadAll()
	testkit.Check(t, err)
	for _, row := range rows[1:] {
		file, fault, rate := row[0], row[1], row[2]
		if atGatewayRate == (rate == fmt.Sprint(gatewayHz)) {
			flags := []string{
				"--scale", row[3], "--rpm", row[4], "--rollers", row[5], "--roller-mm", row[6], "--pitch-mm", row[7],
			}
			all = append(all, seededFault{filepath.Join(dir, file), fault, flags})
		}
	}
	return all
}

// atBothRates returns the rows of a table: each label, with its cell as recorded and at 2 kHz.
func atBothRates(t *testing.T, labels []string, cells func(t *testing.T, atGatewayRate bool) []string) []string {
	rows := slices.Clone(labels)
	for _, name := range []string{"as recorded", "at 2 kHz"} {
		t.Run(name, func(t *testing.T) {
			for i, cell := range cells(t, name == "at 2 kHz") {
				rows[i] += " | " + cell
			}
		})
	}
	return rows
}

const bothRates = " | As recorded | At 2 kHz"

func share(count, all int) string { return fmt.Sprintf("%d of %d", count, all) }

func TestDetectionOfSeededFaults(t *testing.T) {
	const leastRaces, mostWrong = 20, 3
	labels := []string{"Race faults named", "Roller faults named", "Wrong names"}
	rows := atBothRates(t, labels, func(t *testing.T, atGatewayRate bool) []string {
		var races, rollers struct{ named, all int }
		var wrong []string
		for _, f := range seededFaults(t, atGatewayRate) {
			kind := &races
			if f.fault == "none" {
				continue
			} else if f.fault == "roller" {
				kind = &rollers
			}
			kind.all++
			named, _ := verdictOf(t, f.path, f.flags...)
			if named == f.fault {
				kind.named++
			} else if named != "" {
				wrong = append(wrong, filepath.Base(f.path)+" as "+named)
			}
		}
		if races.named < leastRaces || len(wrong) > mostWrong {
			t.Errorf("%d races and %v wrong: want %d or more, and %d or fewer",
				races.named, wrong, leastRaces, mostWrong)
		}
		return []string{
			share(races.named, races.all), share(rollers.named, rollers.all), share(len(wrong), races.all+rollers.all),
		}
	})
	testkit.Table(t, "seeded-faults", "CWRU"+bothRates, rows...)
}

func TestDetectionOnSoundBearings(t *testing.T) {
	const mostShare = 0.01
	stride := 24
	if *wholeDetection {
		stride = 1
	}
	labels := append([]string{"CWRU"}, lifeNames()...)
	rows := atBothRates(t, labels, func(t *testing.T, atGatewayRate bool) (cells []string) {
		var all, named int
		count := func(files, flags []string) {
			before := named
			for _, file := range files {
				if fault, _ := verdictOf(t, file, flags...); fault != "" {
					named++
				}
			}
			all += len(files)
			cells = append(cells, share(named-before, len(files)))
		}
		for _, f := range seededFaults(t, atGatewayRate) {
			if f.fault == "none" {
				count([]string{f.path}, f.flags)
			}
		}
		for _, life := range outerRaceLives {
			var files []string
			for some := range slices.Chunk(life.files(t)[:life.soundFiles], stride) {
				files = append(files, some[0])
			}
			flags := life.flags
			if atGatewayRate {
				files, flags = life.resample(t, files)
			}
			count(files, flags)
		}
		if float64(named) >= mostShare*float64(all) {
			t.Errorf("%d of %d snapshots were given a name: %q", named, all, cells)
		}
		return cells
	})
	testkit.Table(t, "sound-bearings", "Sound files that get a name"+bothRates, rows...)
}

func TestDetectionBeforeCritical(t *testing.T) {
	if !*wholeDetection {
		t.Skip("see `make detection`")
	}
	rows := atBothRates(t, lifeNames(), func(t *testing.T, atGatewayRate bool) (cells []string) {
		for _, life := range outerRaceLives {
			path, flags := testkit.Data(t, life.path), life.flags
			if atGatewayRate {
				var files []string
				files, flags = life.resample(t, life.files(t))
				path, flags = filepath.Dir(files[0]), append(flags, "--period", life.period.String())
			}
			readings := replay(t, append([]string{path}, flags...)...)
			named := slices.IndexFunc(readings, func(r reading) bool { return r["fault"] != nil })
			critical := slices.IndexFunc(readings, func(r reading) bool { return r["stage"] == "critical" })
			cells = append(cells, fmt.Sprintf("%d; %d; %d", named+1, critical+1, len(readings)))
			if named < life.soundFiles || named >= critical {
				t.Errorf("%s: want a name after the sound stretch, and then critical", life.path)
				continue
			}
			if names := valuesOf(readings[named:], "fault"); names != "outer_race" {
				t.Errorf("%s: named %s", life.path, names)
			}
		}
		return cells
	})
	testkit.Table(t, "named-lives", "Snapshot of the name; of `critical`; the last"+bothRates, rows...)
}

// wantStatedRate counts every line that stands out as a false alarm, named or not.
func wantStatedRate(t *testing.T, record func(seed uint64) (rateHz int, channels [][]float64, flags []string)) {
	files := 12
	if *wholeDetection {
		files = 1000
	}
	path := filepath.Join(t.TempDir(), "sound.wav")
	var named, significant int
	for seed := range uint64(files) {
		rateHz, channels, flags := record(seed)
		writeFloatWAV(t, path, rateHz, channels)
		fault, stoodOut := verdictOf(t, path, append([]string{"--scale", "1"}, flags...)...)
		if fault != "" {
			named++
		}
		if stoodOut {
			significant++
		}
	}
	t.Logf("of %d files, %d were named, and %d had a significant line", files, named, significant)
	if float64(significant) > diagnosis.FalseAlarmRate*float64(files) {
		t.Errorf("want a share of %g at most", diagnosis.FalseAlarmRate)
	}
}

func TestDetectionOnNoise(t *testing.T) {
	motor := strings.Fields("--rpm 1797 --rollers 9 --roller-mm 7.94 --pitch-mm 39.04")
	kinds := []struct {
		rateHz, seconds int
		flags           []string
	}{{gatewayHz, 50, simulatedGeometry}, {gatewayHz, 1, motor}, {12_000, 10, motor}, {25_600, 1, motor}}
	wantStatedRate(t, func(seed uint64) (int, [][]float64, []string) {
		kind, rng := kinds[int(seed)%len(kinds)], rand.New(rand.NewPCG(seed, 15))
		// From white to a steep fall with frequency.
		colour := 0.95 * rng.Float64()
		samples := make([]float64, kind.rateHz*kind.seconds)
		for i := 1; i < len(samples); i++ {
			samples[i] = 0.01*rng.NormFloat64() + colour*samples[i-1]
		}
		return kind.rateHz, [][]float64{samples}, kind.flags
	})
}

func TestDetectionOnTheSoundSimulatedRig(t *testing.T) {
	const seconds = 50
	wantStatedRate(t, func(seed uint64) (int, [][]float64, []string) {
		rig := simrig.New(simrig.Opts{Seed: seed, Life: 72 * time.Hour, Snapshot: seconds * time.Second})
		channels := make([][]float64, simrig.Channels)
		var block acquire.Block
		for second := range int64(seconds) {
			rig.Second(&block, second)
			for c := range channels {
				channels[c] = append(channels[c], block.Samples[c]...)
			}
		}
		return simrig.RateHz, channels, simulatedGeometry
	})
}
