package e2e

import (
	"testing"

	"edged/internal/testkit"
)

func TestTheDamagedPartReachesTheBrokerAndTheJournal(t *testing.T) {
	b := newBroker(t).start(t)
	sub := b.subscribe(t)
	daemon := edged(t, "run", "--config", configWith(t, `mqtt.broker = %q
source = { kind = "simulated", simulated = { life = "500s", speedup = inf } }
bearing = [{ name = "slewing", channels = [1, 2], %s }]`, b.url(), rigGeometry)).succeeds(t)
	sub.stdout.waitFor(t, "edged/rig/status offline")
	readings := sub.received(t, "edged/rig/slewing/readings")
	if early, late := readings[270]["fault"], readings[450]["fault"]; early != nil || late != "outer_race" {
		t.Errorf("the fault is %v before the defect, and %v after it", early, late)
	}
	testkit.WantText(t, sub.stdout.String(), `"changed":"fault","channel":null,"from":"none","to":"outer_race"`)
	testkit.WantText(t, daemon.stderr.String(), "the likely part is the outer race: impacts repeat at 14.")
}
