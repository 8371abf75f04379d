package publish

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
)

// HomeAssistantPrefix is the discovery prefix of a Home Assistant that has not been given another.
const HomeAssistantPrefix = "homeassistant"

// HomeAssistant is what MQTT discovery needs to make a device of each bearing.
type HomeAssistant struct {
	Prefix, Version string
	Snapshot        time.Duration
	// Channels lists the numbers by bearing.
	Channels map[string][]int
}

// WithHomeAssistant returns the broker with discovery turned on.
func (b Broker) WithHomeAssistant(h *HomeAssistant) Broker {
	b.homeAssistant = h
	return b
}

// deviceID keeps to the characters that discovery allows. No two pairs of names
// share one, because an underscore of a name is escaped too.
func deviceID(gateway, bearing string) string {
	var id strings.Builder
	id.WriteString("edged")
	for _, name := range []string{gateway, bearing} {
		id.WriteString("__")
		for _, c := range []byte(name) {
			if c == '-' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' {
				id.WriteByte(c)
			} else {
				fmt.Fprintf(&id, "_%02x", c)
			}
		}
	}
	return id.String()
}

// device returns a bearing's discovery message.
func (h *HomeAssistant) device(gateway, bearing string) (topic string, payload []byte) {
	id, components := deviceID(gateway, bearing), map[string]entity{}
	// Two readings may be lost, and the third a little late.
	expiry := 3*h.Snapshot + 10*time.Second
	for _, e := range entities(h.Channels[bearing]) {
		e.UniqueID, e.ExpireAfter = id+"__"+e.key, int(expiry.Seconds())
		components[e.key] = e
	}
	payload, _ = json.Marshal(map[string]any{ // strings and integers always encode
		"device": map[string]any{"identifiers": []string{id}, "name": gateway + " " + bearing,
			"model": "edged bearing monitor", "sw_version": h.Version},
		"origin":             map[string]any{"name": "edged", "sw_version": h.Version},
		"availability_topic": statusTopic(gateway),
		// Not the readings, whose backlog would be taken for the present.
		"state_topic": bearingTopic(gateway, bearing, latest),
		"components":  components,
	})
	return h.topic(gateway, bearing), payload
}

func (h *HomeAssistant) topic(gateway, bearing string) string {
	return h.Prefix + "/device/" + deviceID(gateway, bearing) + "/config"
}

// birthTopics are where Home Assistant says that it has started: none without discovery.
// That is a setting of its own, which a changed prefix leaves as it was.
func (h *HomeAssistant) birthTopics() []string {
	if h == nil {
		return nil
	}
	return slices.Compact([]string{HomeAssistantPrefix + "/status", h.Prefix + "/status"})
}
