package e2e

import (
	"encoding/json"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"edged/internal/testkit"
)

func TestHomeAssistantFindsEachBearing(t *testing.T) {
	t.Parallel()
	b := newBroker(t).start(t)
	sub := b.subscribe(t)
	config := configWith(t, `mqtt = { broker = %q, home_assistant = true, home_assistant_prefix = "site/ha" }
source.kind = "simulated"
bearing = [{ name = "süd.1", channels = [1] }, { name = "süd_1", channels = [2] }]`, b.url())
	daemon := edged(t, "run", "--config", config)
	topics := []string{
		"site/ha/device/edged__rig__s_c3_bcd_2e1/config",
		"site/ha/device/edged__rig__s_c3_bcd_5f1/config",
	}
	announced := func(times int) {
		t.Helper()
		testkit.Eventually(t, "the discovery messages", func() bool { return len(sub.received(t, topics[1])) >= times })
	}
	announced(1)

	ids, keys := map[string]bool{}, regexp.MustCompile(`value_json\.(?:get\(')?(\w+)`)
	for i, topic := range topics {
		var config struct {
			Origin       struct{ Name string }
			Device       struct{ Identifiers []string }
			State        string `json:"state_topic"`
			Availability string `json:"availability_topic"`
			Components   map[string]struct {
				Platform string
				ID       string `json:"unique_id"`
				Template string `json:"value_template"`
				Expiry   int    `json:"expire_after"`
			}
		}
		testkit.Check(t, json.Unmarshal([]byte(b.retained(t, topic)), &config))
		_, hasOwnChannel := config.Components[[]string{"ch1_rms_g", "ch2_rms_g"}[i]]
		if !hasOwnChannel || config.Origin.Name == "" || len(config.Device.Identifiers) != 1 ||
			b.retained(t, config.Availability) != "online\n" {
			t.Errorf("%s has %+v", topic, config)
		}
		sub.stdout.waitFor(t, config.State+" {")
		state := parseReadings(t, b.retained(t, config.State))[0]
		for name, c := range config.Components {
			used := keys.FindAllStringSubmatch(c.Template, -1)
			if ids[c.ID] || !strings.HasSuffix(c.Platform, "sensor") || c.Expiry != 13 || used == nil {
				t.Errorf("%s is %+v", name, c)
			}
			ids[c.ID] = true
			for _, key := range used {
				if _, sent := state[key[1]]; !sent {
					t.Errorf("%s uses %s, which the reading lacks", name, key[1])
				}
			}
		}
	}

	b.client(t, "mosquitto_pub", "-t", "homeassistant/status", "-m", "online").succeeds(t)
	announced(2)

	// A restarted broker has lost what was retained.
	b.stop(t, syscall.SIGKILL)
	b.start(t).first(t, topics[1])
	testkit.WantText(t, b.retained(t, topics[1]), `"name":"rig süd_1"`)
	daemon.stop(t, syscall.SIGTERM)
}
