package e2e

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"edged/internal/testkit"
)

// writeConfig describes two bearings on a simulated life of one-second snapshots.
func writeConfig(t *testing.T, broker, life, speedup string) string {
	return configWith(t, `mqtt.broker = %q
source = { kind = "simulated", simulated = { life = %q, speedup = %s } }
bearing = [{ name = "radial", channels = [1] }, { name = "axial", channels = [2] }]`, broker, life, speedup)
}

// configWith writes a config for the gateway "rig", with one-second snapshots.
func configWith(t testing.TB, format string, args ...any) string {
	// Longer than a Unix socket's address can be.
	path := filepath.Join(t.TempDir(), strings.Repeat("long", 30), "edged.toml")
	testkit.WriteFile(t, path, "gateway = 'rig'\nstate_dir = 'state'\nsnapshot = '1s'\npage.listen = '127.0.0.1:0'\n"+
		fmt.Sprintf(format, args...))
	return path
}

type status struct {
	Connected           bool
	Backlog, Goroutines int
	StoreTrouble        *string `json:"store_trouble"`
	SilenceS            float64 `json:"silence_s"`
	Bearings            []struct{ Latest reading }
}

func waitForStatus(t *testing.T, config, what string, done func(status) bool) {
	t.Helper()
	testkit.Eventually(t, what, func() bool {
		var s status
		text, err := exec.Command(binary("edged"), "status", "--json", "--config", config).Output()
		return err == nil && json.Unmarshal(text, &s) == nil && done(s)
	})
}

// withoutRepeats drops readings that came twice, after checking that they are equal.
func withoutRepeats(t *testing.T, all []reading) (once []reading) {
	t.Helper()
	for _, r := range all {
		if seq := int(r["seq"].(float64)); seq <= len(once) {
			wantSame(t, []reading{r}, once[seq-1:seq])
		} else {
			once = append(once, r)
		}
	}
	return once
}

func TestARestartedDaemonGoesOnAsIfItHadNotStopped(t *testing.T) {
	life := func(signals ...syscall.Signal) []reading {
		b := newBroker(t).start(t)
		sub, config := b.subscribe(t), writeConfig(t, b.url(), "10m", "150")
		for i, signal := range signals {
			daemon := edged(t, "run", "--config", config)
			sub.stdout.waitFor(t, fmt.Sprintf(`"seq":%d,`, 10+150*i))
			daemon.stop(t, signal)
			if signal == syscall.SIGTERM && !daemon.ProcessState.Success() {
				t.Errorf("SIGTERM gave %s", daemon.ProcessState)
			}
			testkit.Eventually(t, "offline", func() bool { return b.retained(t, "edged/rig/status") == "offline\n" })
		}
		edged(t, "run", "--config", config).succeeds(t)
		testkit.Eventually(t, "the last reading", func() bool {
			return slices.ContainsFunc(sub.received(t, "edged/rig/axial/readings"), func(r reading) bool {
				return r["seq"] == 605.0
			})
		})
		return withoutRepeats(t, sub.received(t, "edged/rig/axial/readings"))
	}
	wantSame(t, life(syscall.SIGKILL, syscall.SIGTERM, syscall.SIGKILL), life(), "time", "stream")
}

func TestTheDaemonOutlastsItsBroker(t *testing.T) {
	b := newBroker(t)
	config := writeConfig(t, b.url(), "24h", "30")
	daemon := edged(t, "run", "--config", config)
	waitForStatus(t, config, "a backlog", func(s status) bool { return s.Backlog > 60 && !s.Connected })
	if log := daemon.stderr.String(); strings.Count(log, "cannot reach the MQTT broker") != 1 {
		t.Errorf("want one warning in:\n%s", log)
	}
	testkit.WantText(t, edged(t, "status", "--config", config).succeeds(t).stdout.String(), "unreachable",
		"axial: learning, running")
	second := edged(t, "run", "--config", config)
	_ = second.Wait()
	testkit.WantText(t, second.stderr.String(), "another edged is using it")

	// Held still, the daemon cannot connect before the subscriber has.
	testkit.Check(t, daemon.Process.Signal(syscall.SIGSTOP))
	sub := b.start(t).subscribe(t)
	testkit.Check(t, daemon.Process.Signal(syscall.SIGCONT))
	sub.stdout.waitFor(t, "edged/rig/status online")
	waitForStatus(t, config, "the drain", func(s status) bool { return s.Backlog < 5 && s.Connected })
	for i, r := range sub.received(t, "edged/rig/radial/readings") {
		if r["seq"] != float64(i+1) {
			t.Fatalf("message %d has seq %v", i+1, r["seq"])
		}
	}
	if first := sub.received(t, "edged/rig/radial/latest")[0]; first["seq"].(float64) < 30 {
		t.Errorf("the backlog's reading %v was retained as the latest", first["seq"])
	}

	b.stop(t, syscall.SIGKILL)
	daemon.stderr.waitFor(t, "broke off")
	b.start(t)
	waitForStatus(t, config, "a new connection", func(s status) bool { return s.Connected })
	daemon.stop(t, syscall.SIGTERM)
	after := edged(t, "status", "--config", config)
	_ = after.Wait()
	testkit.WantText(t, after.stderr.String(), "no daemon answers")
}

func TestDemo(t *testing.T) {
	demo := launch(t, binary("demo"), "run", "--life", "10h", "--speedup", "20000").succeeds(t)
	testkit.WantText(t, demo.stdout.String(), "SIMULATED", "healthy -> degrading", "rul_hiwsan=0.", "offline",
		"Received 725 of 725 readings",
		"Watch it in a browser: http://127.0.0.1:")
}

func TestTheDemoLeavesItsPageUp(t *testing.T) {
	demo := launch(t, binary("demo"), "run", "--life", "10m", "--speedup", "20000", "--stay")
	demo.stdout.waitFor(t, "until you press Ctrl-C")
	testkit.WantText(t, siteIn(t, &demo.stdout).get(t, "status.json"), `"ended":true`, `"seq":17,`)
	testkit.WantText(t, siteIn(t, &demo.stdout).get(t, "metrics"), "edged_source_up 0\n")
	testkit.Eventually(t, "a silence that grows", func() bool {
		var s status
		testkit.Check(t, json.Unmarshal([]byte(siteIn(t, &demo.stdout).get(t, "status.json")), &s))
		return s.SilenceS > 0.5
	})
	testkit.Check(t, demo.Process.Signal(syscall.SIGINT))
	demo.succeeds(t)
}
