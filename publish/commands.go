package publish

import (
	"context"
	"fmt"
	"strings"
)

// mostReplies wait for the broker. More come only in a flood of commands.
const mostReplies = 64

// Command is a message on edged/<gateway>/<bearing>/command/<name>. All of it is the sender's own text.
type Command struct {
	Bearing, Name string
	Payload       []byte
	Retained      bool
}

func replyTopic(gateway string) string { return gatewayTopic(gateway, "replies") }

func (o Opts) commandSubscription() request {
	return request{topic: bearingTopic(o.Gateway, "+", "command/+"), subscribe: true, keepRetain: true}
}

// commandOn returns the names that a topic holds, if it is that of a command.
func commandOn(gateway, topic string) (c Command, isCommand bool) {
	rest, own := strings.CutPrefix(topic, gatewayTopic(gateway, ""))
	levels := strings.Split(rest, "/")
	if !own || len(levels) != 3 || levels[1] != "command" {
		return c, false
	}
	return Command{Bearing: levels[0], Name: levels[2]}, true
}

func (p *Publisher) hearCommand(m packet) {
	c, isCommand := commandOn(p.opts.Gateway, m.topic)
	// An empty message only clears a retained one.
	if !isCommand || len(m.payload) == 0 {
		return
	}
	c.Payload, c.Retained = m.payload, m.retained
	select {
	case p.opts.Commands <- c:
	default:
	}
}

// Reply sends the answer to a command, once. It never blocks. A reply is not
// stored, since nobody waits for it through an outage: the event is the record.
func (p *Publisher) Reply(payload []byte) {
	select {
	case p.replies <- payload:
		p.Wake()
	default:
	}
}

// sendReplies sends those that wait now, so that a flood cannot hold the readings up.
func (p *Publisher) sendReplies(ctx context.Context) error {
	var burst []request
	for range min(len(p.replies), p.link.limits.inFlight) {
		burst = append(burst, request{topic: replyTopic(p.opts.Gateway), payload: <-p.replies})
	}
	if len(p.replies) > 0 {
		p.Wake()
	}
	reasons, err := p.link.exchange(ctx, burst)
	for i, why := range reasons {
		if err == nil && !why.accepted() {
			p.deliveryLog.Warn(fmt.Sprintf("A reply to a command is lost: %s.", why.explain(burst[i], 0)))
			break
		}
	}
	return err
}
