package publish

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"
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
		"device":             map[string]any{"identifiers": []string{id}, "name": gateway + " " + bearing, "model": "edged bearing monitor", "sw_version": h.Version},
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

// keepAnnouncing sends the devices now, and whenever Home Assistant starts. The
// retained reading is not sent again: that would renew one which should expire.
func (h *HomeAssistant) keepAnnouncing(ctx context.Context, l *link, opts Opts) error {
	var announcing sync.Mutex
	onBirth := func(_ mqtt.Client, m mqtt.Message) {
		if string(m.Payload()) == "online" && !m.Retained() && announcing.TryLock() {
			go func() {
				defer announcing.Unlock()
				_ = h.announce(ctx, l, opts) // fails with the link, whose successor announces
			}()
		}
	}
	// The birth topic is a setting of its own, which a changed prefix leaves as it was.
	for _, prefix := range slices.Compact([]string{HomeAssistantPrefix, h.Prefix}) {
		if err := l.subscribe(ctx, prefix+"/status", opts.Log, onBirth); err != nil {
			return err
		}
	}
	return h.announce(ctx, l, opts)
}

func (h *HomeAssistant) announce(ctx context.Context, l *link, opts Opts) error {
	for _, bearing := range opts.Bearings {
		topic, payload := h.device(opts.Gateway, bearing)
		if err := wait(ctx, l.send(topic, true, payload), ackTimeout); err != nil {
			return fmt.Errorf("it did not take Home Assistant's discovery message on %s: %w", topic, err)
		}
	}
	return nil
}
