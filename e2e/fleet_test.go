package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"syscall"
	"testing"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"

	"edged/internal/testkit"
)

// retain leaves messages at a broker, by their topics below edged/.
func (b *broker) retain(t testing.TB, messages map[string]string) {
	t.Helper()
	client := mqtt.NewClient(mqtt.NewClientOptions().AddBroker(b.url()))
	await := func(token mqtt.Token) {
		token.Wait()
		testkit.Check(t, token.Error())
	}
	await(client.Connect())
	defer client.Disconnect(0)
	for topic, payload := range messages {
		await(client.Publish("edged/"+topic, 1, true, payload))
	}
}

// realReading returns one that a daemon has published, with other values for some keys.
func realReading(t testing.TB, b *broker) func(age time.Duration, keys reading) string {
	config := configWith(t, `mqtt.broker = %q
source = { kind = "simulated", simulated = { life = "1s", speedup = inf } }
bearing = [{ name = "main", channels = [1, 2] }]`, b.url())
	edged(t, "run", "--config", config).succeeds(t)
	var list struct{ Bearings []struct{ Latest reading } }
	testkit.Check(t, json.Unmarshal([]byte(fleetOf(t, b, "--json")), &list))
	return func(age time.Duration, keys reading) string {
		r := maps.Clone(list.Bearings[0].Latest)
		maps.Copy(r, reading{"stage": "healthy", "stage_code": 1, "condition": "running", "condition_code": 0})
		maps.Copy(r, reading{"time": time.Now().Add(-age), "clock_synced": true, "rul_hours": nil})
		maps.Copy(r, keys)
		text, err := json.Marshal(r)
		testkit.Check(t, err)
		return string(text)
	}
}

func fleetOf(t testing.TB, b *broker, flags ...string) string {
	return edged(t, append([]string{"fleet", "--broker", b.url()}, flags...)...).printed(t)
}

func TestTheFleetIsListedWorstFirst(t *testing.T) {
	t.Parallel()
	b := newBroker(t).start(t)
	testkit.WantText(t, fleetOf(t, b), "retains nothing")
	like := realReading(t, b)
	worn := func(hours any) reading { return reading{"stage": "degrading", "stage_code": 2, "rul_hours": hours} }
	b.retain(t, map[string]string{
		"a/status": "online", "a/sound/latest": like(0, reading{"fault": "\x1b[2J\nforged\trow"}),
		"a/unknown/latest": like(0, worn(nil)), "a/later/latest": like(0, worn(900)), "a/soon/latest": like(0, worn(4)),
		"b/status": "offline", "b/tripped/latest": like(0, reading{"stage": "critical", "stage_code": 3}),
		"c/status": "online", "c/hung/latest": like(100*time.Hour, reading{"clock_synced": false}),
		"c/wrong-clock/latest": like(-100*time.Hour, nil), "c/junk/latest": "{}",
		"c/cable/latest": like(0, reading{"faulty_channels": 1}), "d/status": "online",
	})
	table := fleetOf(t, b, "--stale-after", "1h")
	var got []string
	for _, line := range strings.Split(strings.TrimSpace(table), "\n")[3:] {
		got = append(got, strings.Join(strings.Fields(line)[:3], " "))
	}
	want := "b tripped OFFLINE, a soon live, a later live, a unknown live, c cable live, c hung STALE, " +
		"c junk UNREADABLE, c wrong-clock STALE, d - NO_READING, rig main OFFLINE, a sound live"
	if strings.Join(got, ", ") != want || strings.Contains(table, "\x1b") {
		t.Errorf("want %s:\n%s", want, table)
	}
	testkit.WantText(t, table, "Critical: 1. Degrading: 3. Not fully watched: 7.", "4d?", "future?", "(1 ch out)")
	t.Log(table)

	watch := edged(t, "fleet", "--broker", b.url(), "--watch", "--json", "--stale-after", "1h")
	watch.stdout.waitFor(t, `"bearing":"hung","state":"stale"`)
	// One that is heard live is fresh, whatever its clock says.
	b.retain(t, map[string]string{"c/hung/latest": like(100*time.Hour, nil)})
	watch.stdout.waitFor(t, `"bearing":"hung","state":"live"`)
	b.stop(t, syscall.SIGTERM)
	watch.stdout.waitFor(t, `{"bearings":null,"error":"`)
	testkit.WantText(t, edged(t, "fleet", "--broker", b.url()).fails(t), "cannot reach the MQTT broker")
	b.start(t)
	watch.stdout.waitFor(t, `{"bearings":[],"error":null}`)
}

// newFleet returns a broker with so many gateways of two bearings each, beside the one that is real.
func newFleet(t testing.TB, gateways int) *broker {
	b := newBroker(t).start(t)
	like, messages := realReading(t, b), map[string]string{}
	for i := range gateways {
		messages[fmt.Sprintf("rig-%d/status", i)] = "online"
		messages[fmt.Sprintf("rig-%d/upper/latest", i)] = like(0, nil)
		messages[fmt.Sprintf("rig-%d/lower/latest", i)] = like(0, nil)
	}
	b.retain(t, messages)
	return b
}

func TestALargeFleetIsListedWhole(t *testing.T) {
	t.Parallel()
	testkit.WantText(t, fleetOf(t, newFleet(t, 200)), "Gateways: 201. Bearings: 401.")
}
