package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"edged/internal/testkit"
)

// operator sends commands with mosquitto_pub.
type operator struct {
	technician
	broker *broker
	sub    subscriber
	sent   int
}

func newOperator(t *testing.T, allowed string) *operator {
	b := newBroker(t).start(t)
	config := configWith(t, `mqtt = { broker = %q, commands = %s }
source = { kind = "simulated", simulated.speedup = 20 }
bearing = [{ name = "main", channels = [1], critical_above_g = 0.006 }]`, b.url(), allowed)
	return &operator{technician: technician{t, config}, broker: b, sub: b.subscribe(t)}
}

// writes returns a command that quotes a reading, with a new ID.
func (o *operator) writes(seen, keys reading) string {
	o.sent++
	command := reading{"id": fmt.Sprint(o.sent), "who": "Åsa", "why": "seen"}
	command["stream"], command["seq"] = seen["stream"], seen["seq"]
	maps.Copy(command, keys)
	text, err := json.Marshal(command)
	testkit.Check(o, err)
	return string(text)
}

func (o *operator) replies() []reading { return o.sub.received(o.T, "edged/rig/replies") }

// gets sends a command on a topic below the gateway's, and returns its reply.
func (o *operator) gets(result, words, topic, payload string, flags ...string) reading {
	o.Helper()
	before := len(o.replies())
	o.broker.client(o.T, "mosquitto_pub", append(flags, "-t", "edged/rig/"+topic, "-m", payload)...).succeeds(o)
	testkit.Eventually(o, "a reply to "+payload, func() bool { return len(o.replies()) > before })
	reply := o.replies()[before]
	if reply["result"] != result || !strings.Contains(reply["reason"].(string), words) {
		o.Errorf("%.200s got %v, want %s: %s", payload, reply, result, words)
	}
	return reply
}

func TestCommandsOverMQTT(t *testing.T) {
	t.Parallel()
	const ack, capture, reset = "main/command/ack", "main/command/capture", "main/command/reset"
	o := newOperator(t, `["ack", "capture", "reset"]`)
	daemon := edged(t, "run", "--config", o.config)
	o.sub.stdout.waitFor(t, `"to":"critical"`)
	alarm := o.sees(reading{"stage": "critical"})
	critical := func(keys reading) string {
		keys["stage"] = "critical"
		return o.writes(alarm, keys)
	}

	o.gets("superseded", "has changed", ack, critical(reading{"seq": 1}))
	o.gets("superseded", "is critical, and not degrading", ack, o.writes(alarm, reading{"stage": "degrading"}))
	o.gets("stale", "quote the newest", ack, critical(reading{"stream": "another"}))
	o.gets("stale", "quote the newest", capture, o.writes(alarm, reading{"seq": 1e9}))
	o.gets("oversized", "limit is 16384", ack, critical(reading{"why": strings.Repeat("x", 20_000)}))
	o.gets("invalid", "name the alarm", ack, o.writes(alarm, nil))
	o.gets("invalid", "why: say what", ack, critical(reading{"why": "seen\ncrit: forged"}))
	o.gets("invalid", "who: give a name", capture, o.writes(alarm, reading{"who": nil}))
	o.gets("invalid", "id: give", ack, critical(reading{"id": ""}))
	o.gets("invalid", "seq has the wrong type", ack, critical(reading{"seq": "7"}))
	o.gets("invalid", `unknown key "huors"`, reset, o.writes(alarm, reading{"kind": "failed", "huors": 3}))
	o.gets("invalid", "kind: give", reset, o.writes(alarm, reading{"kind": "acknowledged"}))
	o.gets("invalid", "not one JSON object", ack, "yes")
	o.gets("invalid", "no bearing", "/command/ack", critical(reading{}))
	o.gets("failed", "no reset to undo", reset, o.writes(alarm, reading{"kind": "undone"}))
	o.gets("retained", "clear it", reset, o.writes(alarm, reading{"kind": "failed"}), "-r")
	if actions := valuesOf(o.sub.eventsOnce(t), "who"); actions != "<nil>" {
		t.Fatalf("a refused command has acted: %s", actions)
	}

	command := critical(reading{"id": "night/1", "why": `it's "loud" 100%s`})
	if reply := o.gets("done", "stays critical", ack, command); reply["id"] != "night/1" {
		t.Errorf("the reply is %v", reply)
	}
	o.gets("repeated", "already", ack, command)
	o.gets("superseded", "an ack or a reset has come", reset, o.writes(alarm, reading{"kind": "failed"}))
	acknowledged := o.sees(reading{"acknowledged": true})
	testkit.WantText(t, o.says("status"), "acknowledged by Åsa", `it's \"loud\" 100%s`)

	command = o.writes(alarm, nil)
	_, err := os.Stat(fmt.Sprint(o.gets("done", "saved", capture, command)["file"]))
	testkit.Check(t, err)
	o.gets("repeated", "already", capture, command)
	daemon.stderr.waitFor(t, `the capture came over MQTT from "Åsa" ("seen")`)

	command = o.writes(acknowledged, reading{"kind": "failed", "hours": 100})
	o.gets("done", "life 2 begins at 100", reset, command)
	daemon.stop(t, syscall.SIGKILL)
	before := len(o.replies())
	edged(t, "run", "--config", o.config)
	testkit.Eventually(t, "the retained command's refusal", func() bool { return len(o.replies()) > before })
	o.gets("stale", "since the daemon's start", reset, command)
	o.sees(reading{"life": 2.0})
	o.sub.stdout.waitFor(t, `"to":"failed","reason":"life 1 ended`)
	if got := o.replies()[before]["result"]; got != "retained" {
		t.Errorf("the retained command's result is %v", got)
	}
}

func TestOnlyTheNamedCommandsAreAllowedAndAFloodIsRefused(t *testing.T) {
	t.Parallel()
	o := newOperator(t, `["ack"]`)
	edged(t, "run", "--config", o.config)
	o.sub.stdout.waitFor(t, `"to":"critical"`)
	seen := o.sees(reading{"stage": "critical"})
	o.gets("not_allowed", `allows only ["ack"]`, "main/command/reset", o.writes(seen, reading{"kind": "failed"}))
	o.gets("not_allowed", `allows only ["ack"]`, "main/command/reboot", "{}")

	command := o.writes(seen, reading{"stage": "degrading"})
	testkit.Eventually(t, "a refusal for the rate", func() bool {
		const topic = "edged/rig/main/command/ack"
		o.broker.client(t, "mosquitto_pub", "-t", topic, "-m", command, "--repeat", "50").succeeds(t)
		return strings.Contains(o.sub.stdout.String(), `"result":"too_many"`)
	})
	latest := o.sees(reading{"life": 1.0, "acknowledged": false})
	o.sub.stdout.waitFor(t, fmt.Sprintf(`"seq":%v,`, latest["seq"].(float64)+1))
}

func TestAHugeCommandHoldsUpNoReading(t *testing.T) {
	inBothVersions(t, func(t *testing.T, f *front) {
		b, huge := newBroker(t).start(t), filepath.Join(t.TempDir(), "huge")
		testkit.WriteFile(t, huge, strings.Repeat("x", 300<<10))
		b.client(t, "mosquitto_pub", "-t", "edged/rig/main/command/ack", "-r", "-f", huge).succeeds(t)
		sub := b.client(t, "mosquitto_sub", "-t", "edged/rig/main/latest")
		daemon := edged(t, "run", "--config", configWith(t, `mqtt = { broker = %q, commands = ["ack"] }
source = { kind = "simulated", simulated.speedup = 10 }
bearing = [{ name = "main", channels = [1] }]`, f.before(t, b)))
		if f.only311 {
			daemon.stderr.waitFor(t, "edged/rig/+/command/+ is not listened to for now")
		}
		before := strings.Count(sub.stdout.String(), "\n")
		testkit.Eventually(t, "readings", func() bool { return strings.Count(sub.stdout.String(), "\n") > before+3 })
	})
}
