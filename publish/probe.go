package publish

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"
	"time"
)

// ErrUntestable means that a broker gives no way to try a message without publishing it.
var ErrUntestable = errors.New("without MQTT 5 and QoS 2, its access rules and size limits cannot be tried")

// Probe connects and leaves again. It publishes nothing, and disturbs no daemon.
func Probe(ctx context.Context, broker Broker) error {
	l, err := dial(ctx, broker, login{clientID: newClientID()}, func(packet) {})
	if err != nil {
		return err
	}
	l.disconnect()
	l.close()
	return nil
}

// Try asks the broker whether it would take a gateway's messages, with readings of that size.
// Each is offered at QoS 2 and never released, which most brokers do not deliver. For those that
// do, the readings are left empty, and their size is tried on a topic that nobody parses.
func Try(ctx context.Context, opts Opts, readingBytes int) error {
	sized := request{topic: gatewayTopic(opts.Gateway, "check"), payload: bytes.Repeat([]byte(" "), readingBytes)}
	trials := slices.Concat([]request{opts.status(offline)}, opts.announcements())
	for _, bearing := range opts.Bearings {
		for _, level := range []string{latest, Readings, Events} {
			trials = append(trials, request{topic: bearingTopic(opts.Gateway, bearing, level)})
		}
	}
	if opts.Commands != nil {
		trials = append(trials, request{topic: replyTopic(opts.Gateway)})
	}
	trials = append(trials, sized)
	reasons, err := offer(ctx, opts.Broker, trials)
	if err != nil {
		return err
	}
	refused := refusals{}
	for i, r := range trials {
		why := reasons[i]
		if r.topic == sized.topic {
			if why != tooLarge && why != overPacketLimit {
				continue // the access rules need not know that topic
			}
			r.topic = bearingTopic(opts.Gateway, "+", Readings)
		}
		if !why.accepted() {
			refused.refuse(r, why, time.Now())
		}
	}
	if len(refused) > 0 {
		return Refused(strings.Join(refused.explain(), "; "))
	}
	return nil
}

// Refused says what a broker that can be reached does not take, and what to do about it.
type Refused string

func (r Refused) Error() string { return string(r) }

// offer takes a new connection whenever one is broken, or full of messages that wait for their release.
func offer(ctx context.Context, broker Broker, trials []request) (reasons []reason, err error) {
	for len(reasons) < len(trials) {
		l, err := dial(ctx, broker, login{clientID: newClientID()}, func(packet) {})
		if err != nil {
			return nil, err
		}
		if l.limits.trials {
			rest := trials[len(reasons):]
			reasons = append(reasons, l.offer(ctx, rest[:min(len(rest), l.limits.inFlight)])...)
		}
		l.disconnect()
		l.close()
		if !l.limits.trials {
			return nil, ErrUntestable
		}
	}
	return reasons, ctx.Err()
}

// offer returns the answers up to the first that breaks the link.
func (l *link) offer(ctx context.Context, trials []request) (reasons []reason) {
	for _, r := range trials {
		r.trial, r.retain = true, false
		answer, err := l.exchange(ctx, []request{r})
		reasons = append(reasons, answer[0])
		if err != nil {
			break
		}
	}
	return reasons
}
