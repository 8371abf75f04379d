package publish

import (
	"slices"
	"time"
)

// hear takes a message from the broker, on the link's own goroutine.
func (p *Publisher) hear(m packet) {
	if slices.Contains(p.opts.Topics, m.topic) {
		p.opts.Heard(m.topic, m.payload)
	}
	p.hearCommand(m)
	switch {
	case m.retained:
		return
	case m.topic == statusTopic(p.opts.Gateway) && string(m.payload) == offline:
		// That was the will of a process before this one, or a namesake's.
		p.calledOffline.Store(true)
	case slices.Contains(p.opts.Broker.homeAssistant.birthTopics(), m.topic) && string(m.payload) == online:
		p.homeAssistantStarted.Store(true)
	case isLatestTopic(p.opts.Gateway, m.topic) && p.namesake.hear(m.payload, time.Now()):
	default:
		return
	}
	p.Wake()
}

// repeatIfAsked acts on what was heard. The retained readings are not sent again for Home
// Assistant: that would renew one which should expire.
func (p *Publisher) repeatIfAsked() {
	if p.calledOffline.Swap(false) {
		p.standing.repeat(statusTopic(p.opts.Gateway))
	}
	if p.homeAssistantStarted.Swap(false) {
		for _, bearing := range p.opts.Bearings {
			p.standing.repeat(p.opts.Broker.homeAssistant.topic(p.opts.Gateway, bearing))
		}
	}
}

// subscriptionOf returns the one that brought a message: that of its topic, or else one with a wildcard.
func (o Opts) subscriptionOf(topic string) request {
	for _, r := range o.subscriptions() {
		if r.topic == topic {
			return r
		}
	}
	if _, isCommand := commandOn(o.Gateway, topic); isCommand {
		return o.commandSubscription()
	}
	return request{topic: bearingTopic(o.Gateway, "+", latest), subscribe: true, optional: true}
}
