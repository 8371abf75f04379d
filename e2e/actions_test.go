package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"edged/internal/testkit"
)

// technician works on a running daemon's first bearing.
type technician struct {
	*testing.T
	config string
}

func (t technician) says(command ...string) string {
	t.Helper()
	return edged(t.T, append(command, "--config", t.config)...).printed(t.T)
}

func (t technician) isRefused(words string, command ...string) {
	t.Helper()
	testkit.WantText(t, edged(t.T, append(command, "--config", t.config)...).fails(t.T), words)
}

// sees waits for a reading that has these keys and values. They must last.
func (t technician) sees(want reading) reading {
	t.Helper()
	found := waitForStatus(t.T, t.config, fmt.Sprint(want), func(s status) bool {
		return s.Bearings[0].Latest != nil && s.Bearings[0].Latest.has(want)
	})
	return found.Bearings[0].Latest
}

func TestAckAndResetWhileTheDaemonRuns(t *testing.T) {
	t.Parallel()
	b := newBroker(t).start(t)
	sub, config := b.subscribe(t), configWith(t, `mqtt.broker = %q
sensors.gain = 0.2
bearing = [{ name = "main", channels = [1] }, { name = "calm", channels = [2] }]
[source]
kind = "mcp3208"
emulated = true
simulated.speedup = 80
emulator.fault = [{ kind = "shake", at = "70s", channel = 1, amount = 9 }]`, b.url())
	daemon, tech := edged(t, "run", "--config", config), technician{t, config}
	alarm := tech.sees(reading{"stage": "critical", "acknowledged": false})

	tech.isRefused("name the bearing: one of main, calm", "ack", "--why", "seen")
	tech.isRefused(`no bearing "mian"`, "reset", "mian", "--failed")
	tech.isRefused("no alarm to acknowledge", "ack", "calm", "--why", "seen")
	tech.isRefused("--why", "ack", "main")
	tech.isRefused("--why", "ack", "main", "--why", "seen\ncrit: forged")
	tech.isRefused("give one of", "reset", "main")
	tech.isRefused("--hours is only", "reset", "main", "--remounted", "--hours", "3")
	tech.isRefused("no reset to undo", "reset", "main", "--undo")

	testkit.WantText(t, tech.says("ack", "main", "--who", "night shift", "--why", `it's "loud" 100%s`),
		"by night shift", "The stage is critical")
	tech.sees(reading{"stage": "critical", "acknowledged": true})
	testkit.WantText(t, tech.says("status"), "critical (acknowledged)", `it's \"loud\" 100%s`)

	tech.says("reset", "main", "--remounted")
	daemon.stderr.waitFor(t, "main: reset as remounted")
	remounted := sub.gets(t, "edged/rig/main/events", reading{"to": "remounted"})
	r := sub.getsAfter(t, remounted["seq"].(float64), mainReadings, nil)
	kept := reading{"stage": "critical", "life": 1.0, "onset_hours": alarm["onset_hours"]}
	if !r.has(kept) || r["hi"].(float64) < alarm["hi"].(float64) {
		t.Errorf("from %v\nto %v", alarm, r)
	}

	tech.says("reset", "main", "--failed", "--hours", "100")
	r = sub.gets(t, mainReadings, reading{"life": 2.0})
	fresh := reading{"stage": "learning", "onset_hours": nil, "rul_hours": nil}
	if !r.has(fresh) || int(r["running_hours"].(float64)) != 100 {
		t.Errorf("the new bearing has %v", r)
	}
	export := func(name string) string { return tech.says("export", filepath.Join(t.TempDir(), name)) }
	testkit.WantText(t, export("failed.db"), "ended in failure", "main, life 2")

	// A reset outlasts a kill, and so does its undoing.
	daemon.stop(t, syscall.SIGKILL)
	edged(t, "run", "--config", config)
	tech.sees(reading{"life": 2.0})
	tech.says("reset", "main", "--undo")
	back := tech.sees(kept)
	unlived := back["seq"].(float64) - 3600*back["running_hours"].(float64)
	if back["rul_hours"] == nil || unlived > 20 || unlived < -1 {
		t.Errorf("after the undo: %v", back)
	}
	if text := export("undone.db"); strings.Contains(text, "ended in failure") {
		t.Errorf("the failure stands:\n%s", text)
	}
	tech.says("reset", "main", "--undo")
	tech.says("reset", "main", "--replaced-early")
	tech.sees(reading{"life": 3.0})

	sub.stdout.waitFor(t, `"to":"replaced_early"`)
	actions := slices.DeleteFunc(sub.eventsOnce(t), func(e reading) bool {
		return e["who"] == nil || e["changed"] == "stage"
	})
	got := valuesOf(actions, "to")
	if got != "acknowledged remounted failed undone replaced_early" || len(actions) != 6 ||
		actions[0]["why"] != `it's "loud" 100%s` {
		t.Errorf("events %s, the first being %v", got, actions[0])
	}
	for i, r := range withoutRepeats(t, sub.received(t, "edged/rig/main/readings")) {
		if r["seq"] != float64(i+1) {
			t.Fatalf("reading %d has seq %v", i+1, r["seq"])
		}
	}
}

func TestTheSpeedComesFromATopic(t *testing.T) {
	t.Parallel()
	b := newBroker(t).start(t)
	report := func(payload string) {
		b.client(t, "mosquitto_pub", "-r", "-t", "plant/rpm", "-m", payload).succeeds(t)
	}
	report("30")
	sub := b.subscribe(t)
	config := configWith(t, `mqtt.broker = %q
source = { kind = "simulated", simulated.speedup = 40 }
bearing = [{ name = "main", channels = [1, 2], speed_topic = "plant/rpm" }]`, b.url())
	daemon, tech := edged(t, "run", "--config", config), technician{t, config}
	waitForStatus(t, config, "a baseline", func(s status) bool {
		return s.Bearings[0].Latest["hi"] != nil && s.Bearings[0].Latest["rpm"] == 30.0
	})
	report(`{"rpm": -15}`)
	// A new speed is learned within a few snapshots, which a poll of the status could miss.
	sub.gets(t, mainReadings, reading{"rpm": 15.0, "condition": "off_speed", "hi": nil})
	report("fast")
	daemon.stderr.waitFor(t, `has "fast", which is no speed`)
	report("0")
	daemon.stderr.waitFor(t, "speed_topic gives 0 rpm, but the vibration is that of a turning machine")
	tech.sees(reading{"condition": "running"})
	report("30.1")
	daemon.stderr.waitFor(t, "agree again")
}

func TestAlarmsGoOnWithoutAnyModel(t *testing.T) {
	t.Parallel()
	daemon := edged(t, "run", "--config", writeConfig(t, "", "6m", "inf"), "--onnxruntime", "absent").succeeds(t)
	testkit.WantText(t, daemon.stderr.String(), "HI and alarms go on without any RUL", "radial: now degrading",
		"radial: now critical", "radial is the likeliest source", "may be a seizure")
}
