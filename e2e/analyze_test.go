package e2e

import (
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"edged/internal/testkit"
)

func analyzed(t *testing.T, args ...string) reading {
	t.Helper()
	p := edged(t, append([]string{"analyze", "--json"}, args...)...).succeeds(t)
	return parseReadings(t, p.stdout.String())[0]
}

// noiseWAV holds white noise at 2 kHz.
func noiseWAV(t *testing.T, rmsG float64, seconds int) string {
	t.Helper()
	random, samples := rand.New(rand.NewPCG(1, 2)), make([]float64, 2000*seconds)
	for i := range samples {
		samples[i] = rmsG * random.NormFloat64()
	}
	return saved(t, "noise.wav", exactWAV.Encode(samples))
}

func TestAKeptWaveformIsReadWithItsGatewaysConfig(t *testing.T) {
	t.Parallel()
	config := configWith(t, `source = { kind = "simulated", simulated = { life = "400s", speedup = inf } }
bearing = [{ name = "other", channels = [1] }, { name = "slewing", channels = [2], %s }]`, rigGeometry)
	edged(t, "run", "--config", config).succeeds(t)
	all := captures(t, stateOf(config), "slewing")
	baseline, worn := all[0].Path, all[len(all)-1].Path

	for _, c := range []struct {
		path       string
		flags      []string
		fault, rpm any
	}{
		{worn, []string{"--bearing", "slewing"}, "outer_race", 30.0},
		{baseline, []string{"--bearing", "slewing"}, nil, 30.0},
		{worn, []string{"--bearing", "other"}, nil, nil},
		// A flag comes first. At this speed, no line lies on the impacts.
		{worn, []string{"--bearing", "slewing", "--rpm", "37"}, nil, 37.0},
	} {
		result := analyzed(t, append(c.flags, c.path, "--config", config)...)
		if result["fault"] != c.fault || result["rpm"] != c.rpm {
			t.Errorf("%v at %v rpm with %v: %v", result["fault"], result["rpm"], c.flags, result["verdict"])
		}
	}
	readings := replay(t, worn, "--snapshot", "5s", "--config", config, "--bearing", "slewing")
	if last := readings[len(readings)-1]; last["fault"] != "outer_race" || last["bpfo_g"] == nil {
		t.Errorf("the replay ends with %v", last)
	}
}

func TestASlowQuietBearingRunsWithItsConfig(t *testing.T) {
	t.Parallel()
	flags := []string{"replay", noiseWAV(t, 0.003, 20), "--scale", "1", "--snapshot", "5s"}
	plain := edged(t, flags...).succeeds(t)
	if got := valuesOf(parseReadings(t, plain.stdout.String()), "condition"); got != "stopped" {
		t.Errorf("without a config, it is %s", got)
	}
	testkit.WantText(t, plain.stderr.String(), "never heard to turn", "--config", "stopped_below_g")

	// Nothing but the bearing is needed, whatever its channels are.
	config := saved(t, "slow.toml", `bearing = [{ name = "slow", channels = [7], rpm = 1, stopped_below_g = 0.001 }]`)
	configured := edged(t, append(flags, "--config", config)...).succeeds(t)
	if got := valuesOf(parseReadings(t, configured.stdout.String()), "condition"); got != "running" {
		t.Errorf("with its config, it is %s", got)
	}
	testkit.WantText(t, configured.stderr.String(), "too little to learn from", "`edged analyze`")
}

func TestTheTableHasEveryKeyOfEveryBearing(t *testing.T) {
	t.Parallel()
	// The layout of IMS, with a bearing in each column.
	random, dir := rand.New(rand.NewPCG(1, 2)), t.TempDir()
	for _, name := range []string{"2004.02.12.10.32.39", "2004.02.12.10.42.39"} {
		var text []byte
		for range 20480 {
			for _, end := range "\t\t\t\n" {
				text = fmt.Appendf(text, "%.3f%c", 0.1*random.NormFloat64(), end)
			}
		}
		testkit.WriteFile(t, filepath.Join(dir, name), string(text))
	}
	want := replay(t, dir)
	table := edged(t, "replay", dir, "--csv").printed(t)
	rows, err := csv.NewReader(strings.NewReader(table)).ReadAll()
	if err != nil || len(want) != 8 || len(rows) != 1+len(want) {
		t.Fatalf("%d rows of %d readings: %v", len(rows), len(want), err)
	}
	for i, r := range want {
		for key, value := range r {
			if value == nil {
				value = ""
			}
			column := slices.Index(rows[0], key)
			if column < 0 || rows[i+1][column] != fmt.Sprint(value) && key != "latency_ms" {
				t.Errorf("row %d lacks %s = %v: %v", i+1, key, value, rows[i+1])
			}
		}
	}
}

func TestBadFlagsAreRefusedAndSpoilNoFile(t *testing.T) {
	t.Parallel()
	dir, signal := t.TempDir(), testkit.ReadFile(t, noiseWAV(t, 0.1, 1))
	in := func(name string) string { return filepath.Join(dir, name) }
	wav, report := in("in.wav"), in("earlier.html")
	files := map[string]string{
		wav: signal, in("other.wav"): signal, report: "an earlier report",
		in("folder.html/file"): "", in("empty.wav"): "",
		in("two.toml"):  `bearing = [{ name = "north", channels = [1] }, { name = "south", channels = [2] }]`,
		in("typo.toml"): `bearing = [{ name = "north", channels = [1], rolers = 9 }]`,
		in("bad.toml"):  `bearing = [{ name = "north", channels = [1], rpm = -1 }]`,
	}
	for path, content := range files {
		testkit.WriteFile(t, path, content)
	}
	testkit.Check(t, os.Symlink(wav, in("link.html")))
	for _, c := range []struct {
		want string
		args []string
	}{
		{"the recording itself", []string{wav, "--out", wav}},
		{"the recording itself", []string{wav, "--out", in("link.html")}},
		{"must end in .html", []string{wav, "--out", in("other.wav")}},
		{"is a folder", []string{wav, "--out", in("folder.html")}},
		{"cannot write the report: no such file", []string{wav, "--out", in("absent/report.html")}},
		{"cannot write the report: not a directory", []string{wav, "--out", in("in.wav/report.html")}},
		{"absent.wav", []string{in("absent.wav"), "--out", report}},
		{"empty.wav", []string{in("empty.wav"), "--out", report}},
		{"this needs --config", []string{wav, "--bearing", "north"}},
		{"--bearing: north, south", []string{wav, "--config", in("two.toml")}},
		{`no bearing "west"`, []string{wav, "--config", in("two.toml"), "--bearing", "west"}},
		{"rolers", []string{wav, "--config", in("typo.toml")}},
		{"rpm = -1", []string{wav, "--config", in("bad.toml")}},
		{"cannot read the config", []string{wav, "--config", in("absent.toml")}},
	} {
		for _, command := range []string{"analyze", "replay"} {
			message := edged(t, append([]string{command, "--scale", "1"}, c.args...)...).fails(t)
			if strings.Count(message, "\n") != 1 || !strings.Contains(message, c.want) {
				t.Errorf("%s %v: want one line with %q, got:\n%s", command, c.args, c.want, message)
			}
		}
	}
	// This is checked after the reading, since a file may bring a part of the geometry.
	half := edged(t, "analyze", wav, "--rpm", "30", "--rollers", "9", "--out", report)
	testkit.WantText(t, half.fails(t), "roller_mm = 0")
	for path, content := range files {
		if testkit.ReadFile(t, path) != content {
			t.Errorf("%s has changed", path)
		}
	}
	if entries, _ := os.ReadDir(dir); len(entries) != len(files)+1 {
		t.Errorf("there are now %v", entries)
	}
}
