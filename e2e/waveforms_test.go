package e2e

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"edged/internal/recording"
	"edged/internal/testkit"
	"edged/internal/waveform"
)

func captures(t *testing.T, state, bearing string) []waveform.Capture {
	t.Helper()
	all, err := waveform.List(state, bearing)
	testkit.Check(t, err)
	return all
}

// kinds lists the reason and the stage of each of a bearing's waveforms.
func kinds(t *testing.T, state, bearing string) string {
	t.Helper()
	var all []string
	for _, c := range captures(t, state, bearing) {
		all = append(all, c.Reason+" "+c.Stage)
	}
	return strings.Join(all, ", ")
}

func TestALifeLeavesWaveformsThatReplayAsTheyWereRead(t *testing.T) {
	t.Parallel()
	b := newBroker(t).start(t)
	sub, config := b.subscribe(t), configWith(t, `mqtt.broker = %q
source = { kind = "simulated", simulated = { life = "600s", speedup = inf } }
bearing = [{ name = "slewing", channels = [1, 2] }]`, b.url())
	state, daemon := stateOf(config), edged(t, "run", "--config", config).succeeds(t)
	if got := kinds(t, state, "slewing"); got != "baseline learning, stage healthy, stage degrading, stage critical" {
		t.Fatal(got)
	}
	critical, replayState := captures(t, state, "slewing")[3], t.TempDir()
	testkit.WantText(t, daemon.stderr.String(), "led up to this alarm is in "+critical.Path)

	const leadUp, topic = 150, "edged/rig/slewing/readings"
	testkit.Eventually(t, "the readings", func() bool { return len(sub.received(t, topic)) >= 600 })
	live := withoutRepeats(t, sub.received(t, topic))[critical.Seq-leadUp : critical.Seq]
	replayed := replay(t, critical.Path, "--snapshot", "1s", "--state", replayState)
	if len(replayed) != leadUp || live[leadUp-1]["stage"] != "critical" || live[leadUp-2]["stage"] != "degrading" {
		t.Fatalf("%d snapshots that end at %v", len(replayed), live[leadUp-1])
	}
	for i, r := range replayed {
		if got, want := r["rms_g"].(float64), live[i]["rms_g"].(float64); math.Abs(got/want-1) > 1e-6 {
			t.Fatalf("snapshot %d has %g g, and had %g", i+1, got, want)
		}
	}
	if _, err := os.Stat(filepath.Join(replayState, waveform.Folder)); err == nil {
		t.Error("a replay kept waveforms")
	}
}

func TestCapturesOnRequestAndNewBaselines(t *testing.T) {
	t.Parallel()
	config := fedConfig(t, "")
	testkit.WriteFile(t, config, "disk_budget_mb = 20\n"+testkit.ReadFile(t, config))
	state, tech := stateOf(config), technician{t, config}
	has := func(want string) {
		t.Helper()
		testkit.Eventually(t, want, func() bool { return kinds(t, state, "radial") == want })
	}
	tech.isRefused("no daemon answers", "capture", "radial")
	daemon := startFed(t, config)
	daemon.feedUntil(reading{"stage": "healthy"})
	has("baseline learning, stage healthy")
	tech.isRefused("name the bearing", "capture")
	tech.isRefused(`there is no bearing "../a&b"`, "capture", "../a&b")
	daemon.stop(t, syscall.SIGKILL)

	daemon.restart()
	daemon.feed(1)
	tech.says("reset", "radial", "--remounted")
	daemon.feed(240)
	has("baseline learning, stage healthy, baseline healthy")
	baseline := captures(t, state, "radial")[2]
	for range 12 {
		path := strings.TrimSpace(tech.says("capture", "radial"))
		if all := captures(t, state, "radial"); all[len(all)-1].Path != path {
			t.Fatalf("%q is not the newest of %v", path, all)
		}
	}
	tech.isRefused("to spare the disk", "capture", "radial")
	var channels []int
	err := recording.ReadWAV(baseline.Path, func(channel int, _ []float64) { channels = append(channels, channel) })
	used := folderMB(t, filepath.Join(state, waveform.Folder))
	if err != nil || channels[0] != 1 || used > 4 || used < 3 {
		t.Errorf("%.1f MB of 4, and a baseline of channels %v: %v", used, channels, err)
	}
}
