package e2e

import (
	"encoding/json"
	"maps"
	"slices"
	"syscall"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"edged/internal/testkit"
)

// schema is a published one, and the same closed to keys that it does not name.
type schema struct{ published, closed *jsonschema.Schema }

func loadSchema(t *testing.T, kind string) (s schema) {
	t.Helper()
	path, compiler := testkit.Root("schemas", kind+".schema.json"), jsonschema.NewCompiler()
	compiler.AssertFormat()
	testkit.Check(t, compiler.AddResource("closed.json", map[string]any{"$ref": path, "unevaluatedProperties": false}))
	return schema{compiler.MustCompile(path), compiler.MustCompile("closed.json")}
}

func (s schema) properties() map[string]*jsonschema.Schema {
	all := maps.Clone(s.published.Properties)
	maps.Copy(all, s.published.Ref.Properties)
	return all
}

// wantValid also wants the messages to show every value that the schema allows for each of the keys.
func (s schema) wantValid(t *testing.T, messages []reading, keys ...string) {
	t.Helper()
	for _, m := range messages {
		if err := s.closed.Validate(map[string]any(m)); err != nil {
			text, _ := json.Marshal(m)
			t.Fatalf("%v\n%s", err, text)
		}
	}
	for _, key := range keys {
		for _, value := range s.properties()[key].Enum.Values {
			if !slices.ContainsFunc(messages, func(m reading) bool { return m[key] == value }) {
				t.Errorf("no message has %s = %v", key, value)
			}
		}
	}
}

// addedKeys are optional, since a backlog or an older gateway has readings of this schema without them.
var addedKeys = []string{
	"bpfo_g", "bpfi_g", "bsf_g", "ftf_g", "gmf_g", "rul_basis",
	"learning_progress", "foreign_tone_hz", "rpm", "revolutions",
}

// wantExacting spoils a valid message in each of its keys.
func (s schema) wantExacting(t *testing.T, valid reading) {
	t.Helper()
	m := map[string]any(maps.Clone(valid))
	for key, value := range valid {
		m[key] = []any{}
		if s.published.Validate(m) == nil {
			t.Errorf("%s may be a list", key)
		}
		delete(m, key)
		if s.properties()[key] != nil && !slices.Contains(addedKeys, key) && s.published.Validate(m) == nil {
			t.Errorf("%s may be left out", key)
		}
		m[key] = value
	}
	m["ch1_new"] = 1.0
	if s.published.Validate(m) != nil || s.closed.Validate(m) == nil {
		t.Error("a new key must pass the published schema, and not this test's")
	}
}

// messagesOfTwoRigs returns all that is published in a whole simulated life, and
// about a machine with a technician and every kind of trouble.
func messagesOfTwoRigs(t *testing.T) (readings, events []reading) {
	collect := func(sub subscriber, bearings ...string) {
		sub.stdout.waitFor(t, "edged/rig/status offline")
		for _, bearing := range bearings {
			readings = append(readings, sub.received(t, "edged/rig/"+bearing+"/readings")...)
			events = append(events, sub.received(t, "edged/rig/"+bearing+"/events")...)
		}
	}
	b := newBroker(t).start(t)
	sub := b.subscribe(t)
	edged(t, "run", "--config", configWith(t, `mqtt.broker = %q
source = { kind = "simulated", simulated = { life = "8m", speedup = inf, fault = "outer_race" } }
bearing = [
	{ name = "radial", channels = [1], %s },
	{ name = "axial", channels = [2] },
]`, b.url(), rigGeometry)).succeeds(t)
	collect(sub, "radial", "axial")

	b = newBroker(t).start(t)
	sub = b.subscribe(t)
	report := func(rpm string) { b.client(t, "mosquitto_pub", "-r", "-t", "rpm", "-m", rpm).succeeds(t) }
	report("30")
	config := configWith(t, `mqtt.broker = %q
sensors = { gain = 0.2, settle = "0s" }
bearing = [{ name = "main", channels = [1, 2], speed_topic = "rpm" }]
[source]
kind = "mcp3208"
emulated = true
simulated.speedup = 60
emulator.fault = [
	{ kind = "short", at = "10s", for = "5s", channel = 2 },
	{ kind = "dead", at = "20s", for = "5s" },
	{ kind = "shake", at = "100s", amount = 9 },
]`, b.url())
	daemon, tech := edged(t, "run", "--config", config), technician{t, config}
	sub.stdout.waitFor(t, `"to":"critical"`)
	tech.says("ack", "--why", "seen")
	report("15")
	sub.gets(t, mainReadings, reading{"condition": "off_speed"})
	report("0")
	sub.stdout.waitFor(t, `"to":"disputed"`)
	for _, how := range []string{"--remounted", "--failed", "--undo", "--replaced-early"} {
		tech.says("reset", how)
	}
	sub.stdout.waitFor(t, `"to":"replaced_early"`)
	daemon.stop(t, syscall.SIGTERM)
	collect(sub, "main")

	// A machine that is too quiet to count as turning never learns.
	replay(t, simulatedRecording(t, 1, 8), "--rate", "2000", "--period", "1h", "--scale", "0.01", "--broker", b.url())
	sub.stdout.waitFor(t, `"to":"stuck"`)
	events = append(events, sub.received(t, "edged/replay/bearing1/events")...)
	return readings, events
}

func TestRealMessagesFitTheSchemasAndTheExamples(t *testing.T) {
	t.Parallel()
	readings, events := messagesOfTwoRigs(t)
	replayed := replay(t, simulatedRecording(t, 1, 3), "--rate", "2000", "--period", "1s")

	s := loadSchema(t, "reading")
	s.wantValid(t, append(replayed, readings...), "stage", "condition")
	s.wantExacting(t, readings[0])
	s = loadSchema(t, "event")
	s.wantValid(t, events, "changed", "condition")
	s.wantExacting(t, events[0])

	wantExamplesToFit(t, map[string][]reading{"edged/+/+/readings": readings, "edged/+/+/events": events})
}
