package publish

import (
	"bytes"
	"slices"
)

// The payloads of the status topic, and of Home Assistant's.
const online, offline = "online", "offline"

func (o Opts) status(payload string) request {
	return request{topic: statusTopic(o.Gateway), payload: []byte(payload), retain: true}
}

// announcements returns Home Assistant's discovery messages, if that is on.
func (o Opts) announcements() (all []request) {
	h := o.Broker.homeAssistant
	if h == nil {
		return nil
	}
	for _, bearing := range o.Bearings {
		topic, payload := h.device(o.Gateway, bearing)
		all = append(all, request{topic: topic, payload: payload, retain: true})
	}
	return all
}

// clearings returns the empty messages that take the removed bearings' retained ones away.
func (o Opts) clearings() (all []request) {
	for _, bearing := range o.Removed {
		// The device goes first, so that Home Assistant does not parse an empty reading.
		if h := o.Broker.homeAssistant; h != nil {
			all = append(all, request{topic: h.topic(o.Gateway, bearing), retain: true})
		}
		all = append(all, request{topic: bearingTopic(o.Gateway, bearing, latest), retain: true})
	}
	return all
}

func (o Opts) subscriptions() (all []request) {
	for _, topic := range o.Topics {
		all = append(all, request{topic: topic, subscribe: true})
	}
	if o.Commands != nil {
		all = append(all, o.commandSubscription())
	}
	own := []string{statusTopic(o.Gateway), bearingTopic(o.Gateway, "+", latest)}
	for _, topic := range slices.Concat(own, o.Broker.homeAssistant.birthTopics()) {
		all = append(all, request{topic: topic, subscribe: true, optional: true})
	}
	return all
}

// standing is what a broker should hold at all times: the subscriptions and the retained messages.
type standing struct {
	// fixed is all but the newest readings.
	fixed []request
	// accepted is what the broker took on this connection.
	accepted map[route][]byte
}

func newStanding(o Opts) standing {
	// The status goes first, so that a subscription to it never brings the last "offline".
	status := []request{o.status(online)}
	return standing{
		fixed:    slices.Concat(status, o.subscriptions(), o.clearings(), o.announcements()),
		accepted: map[route][]byte{},
	}
}

// missing returns what the broker lacks, of the fixed requests and those given.
func (s standing) missing(newest []request) []request {
	return slices.DeleteFunc(slices.Concat(s.fixed, newest), func(r request) bool {
		payload, has := s.accepted[r.route()]
		return has && bytes.Equal(payload, r.payload)
	})
}

// repeat has a retained message sent again.
func (s standing) repeat(topic string) { delete(s.accepted, route{topic: topic}) }
