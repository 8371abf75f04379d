package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"edged/internal/testkit"
)

func replay(t *testing.T, args ...string) []reading {
	t.Helper()
	return parseReadings(t, edged(t, append([]string{"replay"}, args...)...).printed(t))
}

// wantWholeLife replays a recording to a broker, and checks what mosquitto_sub receives.
func wantWholeLife(t *testing.T, files int, path string, flags ...string) {
	t.Parallel()
	b := newBroker(t).start(t)
	sub := b.subscribe(t)
	printed := replay(t, slices.Concat([]string{path, "--broker", b.url()}, flags)...)
	sub.stdout.waitFor(t, "edged/replay/status offline")
	received := sub.received(t, "edged/replay/bearing1/readings")
	wantSame(t, received, printed)
	wantSame(t, parseReadings(t, b.retained(t, "edged/replay/bearing1/latest")), printed[files-1:])

	shares := []string{"hi", "hi_encoder", "rul_hiwsan", "rul_ash"}
	for i, r := range received {
		if r["seq"] != float64(i+1) {
			t.Fatalf("reading %d has seq %v", i+1, r["seq"])
		}
		for _, key := range shares {
			value, known := r[key].(float64)
			if i >= 40 && r["condition"] == "running" && (!known || value < 0 || value > 1) {
				t.Fatalf("reading %d: %s is %v", i+1, key, r[key])
			}
		}
	}
	for _, key := range append(shares, "rul_hours", "rul_hours_low", "rul_hours_high") {
		if value, present := received[0][key]; !present || value != nil {
			t.Errorf("the first reading's %s must be null, and is %v", key, value)
		}
	}
	const stages = "learning healthy degrading critical"
	if got := valuesOf(received[:files-3], "stage"); got != stages {
		t.Errorf("stages before the end: %s", got)
	}
	events := slices.DeleteFunc(sub.received(t, "edged/replay/bearing1/events"), func(e reading) bool {
		return e["changed"] == "fault"
	})
	if got := valuesOf(events, "to"); !strings.HasPrefix("learning "+got, stages) {
		t.Errorf("events: %s", got)
	}

	half := replay(t, slices.Concat([]string{firstFiles(t, path, files/2)}, flags)...)
	wantSame(t, half, printed[:files/2], "stream")
}

func TestSweepRealBearing1_3(t *testing.T) {
	wantWholeLife(t, 2375, testkit.Data(t, "pronostia/Full_Test_Set/Bearing1_3"))
}

func TestSweepRealIMSColumn1(t *testing.T) {
	wantWholeLife(t, 984, testkit.Data(t, "ims/2nd_test"), "--channels", "1")
}

func TestSimulatedRecording(t *testing.T) {
	wantWholeLife(t, 605, simulatedRecording(t, 1, 600), "--rate", "2000", "--period", "50s")
}

func TestReplayResumesAfterACutOffFileIsMended(t *testing.T) {
	dir, state := simulatedRecording(t, 2, 200), t.TempDir()
	want := replay(t, dir, "--rate", "2000")
	path := filepath.Join(dir, "0100.csv")
	whole := testkit.ReadFile(t, path)
	testkit.WriteFile(t, path, whole[:len(whole)/2])

	first := edged(t, "replay", dir, "--rate", "2000", "--state", state)
	if first.Wait() == nil {
		t.Fatal("a cut-off file was accepted")
	}
	testkit.WantText(t, first.stderr.String(), "0100.csv", "cut off")
	testkit.WriteFile(t, path, whole)
	got := append(parseReadings(t, first.stdout.String()), replay(t, dir, "--rate", "2000", "--state", state)...)
	wantSame(t, got, want, "stream")
	if streams := valuesOf(got, "stream"); strings.Contains(streams, " ") {
		t.Errorf("streams %s", streams)
	}
	if again := replay(t, dir, "--rate", "2000", "--state", state); len(again) > 0 {
		t.Errorf("a finished replay gave %d more readings", len(again))
	}
}

func TestEachMistakeGivesOneClearMessage(t *testing.T) {
	good, cut, junk := simulatedRecording(t, 3, 5), t.TempDir(), filepath.Join(t.TempDir(), "junk")
	testkit.WriteFile(t, filepath.Join(cut, "acc_00001.csv"), "9,39,39,65664,0.552,-0.146\n9,39,39,657")
	testkit.WriteFile(t, junk, "gatway = 1\n")
	alone := filepath.Join(t.TempDir(), "bin", "edged")
	testkit.Check(t, os.Mkdir(filepath.Dir(alone), 0o755))
	testkit.Check(t, os.Link(binary("edged"), alone))
	replayGood := func(program string, flags ...string) []string {
		return append([]string{program, "replay", good, "--rate", "2000"}, flags...)
	}
	edged, train, nowhere := binary("edged"), binary("train"), newBroker(t).url()
	withPassword := strings.Replace(nowhere, "//", "//user:secret@", 1)
	for want, command := range map[string][]string{
		"holds no recording":                         {edged, "replay", t.TempDir()},
		"acc_00001.csv, line 2: only 4 of 6 columns": {edged, "replay", cut},
		"the ONNX Runtime library is missing":        replayGood(alone),
		"cannot load " + junk:                        replayGood(edged, "--onnxruntime", junk),
		"cannot reach the MQTT broker at " + nowhere: replayGood(edged, "--broker", withPassword),
		"model bundle " + cut:                        replayGood(edged, "--models", cut),
		`--name "a/#"`:                               replayGood(edged, "--name", "a/#"),
		"unknown flag --chanels":                     replayGood(edged, "--chanels", "1"),
		`line 1: unknown key "gatway"`:               {edged, "run", "--config", junk},
		"cannot read the config":                     {edged, "run", "--config", "absent.toml"},
		"--variants 0":                               {train, "fit", good, "--out", "bundle", "--variants", "0"},
		"is not empty":                               {train, "fit", good, "--out", good},
	} {
		p := launch(t, command[0], command[1:]...)
		err, message := p.Wait(), p.stderr.String()
		if err == nil || strings.Count(message, "\n") != 1 || !strings.Contains(message, want) ||
			strings.Contains(message, "secret") {
			t.Errorf("%v ended with %v; want one line with %q, got:\n%s", command[1:], err, want, message)
		}
	}
}
