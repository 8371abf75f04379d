package e2e

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"edged/internal/control"
	"edged/internal/testkit"
)

const radialAndAxial = `bearing = [{ name = "radial", channels = [1] }, { name = "axial", channels = [2] }]`

// writeConfig describes two bearings on a simulated life of one-second snapshots.
func writeConfig(t *testing.T, broker, life, speedup string) string {
	return configWith(t, `mqtt.broker = %q
source = { kind = "simulated", simulated = { life = %q, speedup = %s } }
`+radialAndAxial, broker, life, speedup)
}

// configWith writes a config for the gateway "rig", with one-second snapshots.
func configWith(t testing.TB, format string, args ...any) string {
	// Longer than a Unix socket's address can be.
	path := filepath.Join(t.TempDir(), strings.Repeat("long", 30), "edged.toml")
	const common = "gateway = 'rig'\nstate_dir = 'state'\nsnapshot = '1s'\npage.listen = '127.0.0.1:0'\n"
	testkit.WriteFile(t, path, common+fmt.Sprintf(format, args...))
	return path
}

type status struct {
	Connected                     bool
	Backlog, Goroutines, Readings int
	StoreTrouble                  *string `json:"store_trouble"`
	SilenceS                      float64 `json:"silence_s"`
	Bearings                      []struct{ Latest reading }
}

// stateOf returns the state folder of a config from configWith.
func stateOf(config string) string { return filepath.Join(filepath.Dir(config), "state") }

// waitForStatus asks the daemon's socket as `edged status --json` does, without the cost of a process.
func waitForStatus(t *testing.T, config, what string, done func(status) bool) (s status) {
	t.Helper()
	socket := filepath.Join(stateOf(config), "control.sock")
	testkit.Eventually(t, what, func() bool {
		var err error
		s, err = control.Ask[status](t.Context(), socket, "GET /status", nil)
		return err == nil && done(s)
	})
	return s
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
	t.Parallel()
	const topic = "edged/rig/axial/readings"
	life := func(signals ...syscall.Signal) []reading {
		b := newBroker(t).start(t)
		sub, config := b.subscribe(t), writeConfig(t, b.url(), "8m", "150")
		for i, signal := range signals {
			// With --stay, it is still there for its signal even if the life is over.
			daemon := edged(t, "run", "--stay", "--config", config)
			daemon.stderr.waitFor(t, "Connected to")
			sub.gets(t, topic, reading{"seq": float64(10 + 150*i)})
			daemon.stop(t, signal)
			if signal == syscall.SIGTERM && !daemon.ProcessState.Success() {
				t.Errorf("SIGTERM gave %s", daemon.ProcessState)
			}
			testkit.Eventually(t, "offline", func() bool { return b.retained(t, "edged/rig/status") == "offline\n" })
		}
		edit(t, config, "speedup = 150", "speedup = inf")
		edged(t, "run", "--config", config).succeeds(t)
		sub.gets(t, topic, reading{"seq": 485.0})
		return withoutRepeats(t, sub.received(t, topic))
	}
	wantSame(t, life(syscall.SIGKILL, syscall.SIGTERM, syscall.SIGKILL), life(), "time", "stream")
}

func TestTheDaemonOutlastsItsBroker(t *testing.T) {
	t.Parallel()
	const backlog = 30
	b := newBroker(t)
	config := fedConfig(t, b.url())
	daemon := startFed(t, config)
	daemon.stderr.waitFor(t, "cannot reach the MQTT broker")
	daemon.feed(backlog)
	var s status
	testkit.Check(t, json.Unmarshal([]byte(daemon.says("status", "--json")), &s))
	if s.Backlog < 2*backlog || s.Connected {
		t.Errorf("the status is %+v", s)
	}
	if log := daemon.stderr.String(); strings.Count(log, "cannot reach the MQTT broker") != 1 {
		t.Errorf("want one warning in:\n%s", log)
	}
	testkit.WantText(t, daemon.says("status"), "unreachable", "axial: learning, running")
	daemon.isRefused("another edged is using it", "run")

	// Held still, the daemon cannot connect before the subscriber has.
	testkit.Check(t, daemon.Process.Signal(syscall.SIGSTOP))
	sub := b.start(t).subscribe(t)
	testkit.Check(t, daemon.Process.Signal(syscall.SIGCONT))
	sub.stdout.waitFor(t, "edged/rig/status online")
	daemon.feed(5)
	waitForStatus(t, config, "the drain", func(s status) bool { return s.Backlog == 0 && s.Connected })
	sub.wantReadings(t, "rig/radial", backlog+5)
	if first := sub.gets(t, "edged/rig/radial/latest", nil); first["seq"].(float64) < backlog {
		t.Errorf("the backlog's reading %v was retained as the latest", first["seq"])
	}
	if count := len(sub.received(t, "edged/rig/radial/readings")); count != backlog+5 {
		t.Errorf("%d readings came", count)
	}

	b.stop(t, syscall.SIGKILL)
	daemon.stderr.waitFor(t, "broke off")
	b.start(t)
	waitForStatus(t, config, "a new connection", func(s status) bool { return s.Connected })
	daemon.stop(t, syscall.SIGTERM)
	daemon.isRefused("no daemon answers", "status")
}

func TestSweepTheDemoOfAWholeLife(t *testing.T) {
	t.Parallel()
	story := launch(t, binary("demo"), "run", "--life", "7h", "--speedup", "20000").printed(t)
	testkit.WantText(t, story, "healthy -> degrading", "-> critical", "Received 509 of 509 readings")
}

func TestDemo(t *testing.T) {
	t.Parallel()
	story := launch(t, binary("demo"), "run", "--life", "1h", "--speedup", "20000").printed(t)
	testkit.WantText(t, story, "SIMULATED", "Watch it in a browser: http://127.0.0.1:", "-> degrading",
		"rul_hiwsan=0.", "offline", "Received 77 of 77 readings")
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
