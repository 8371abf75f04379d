package publish

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

// mostLosses of a request that went alone count as its refusal.
const mostLosses = 2

// suspect names a request that was lost, and may itself be the cause. It goes alone until that is known.
type suspect struct {
	route
	id int64
}

func (r request) suspect() suspect { return suspect{r.route(), r.id} }

// round sends what the broker lacks of the standing requests, and then the next of the outbox.
// It reports whether there was anything to do.
func (p *Publisher) round(ctx context.Context, withOutbox bool) (busy bool, err error) {
	if err := p.link.keepUp(ctx); err != nil {
		return false, err
	}
	if err := p.sendReplies(ctx); err != nil {
		return false, err
	}
	var queued []request
	if withOutbox {
		// Read first, so that "latest" is never older than a reading in the batch.
		queued, busy, err = p.nextOfOutbox()
		if err != nil {
			return false, err
		}
	}
	requests := slices.Concat(p.nextStanding(), queued)
	busy = busy || len(requests) > 0
	// After any setback the rest is planned anew, so that it cannot overtake.
	for accepted := true; accepted && err == nil && len(requests) > 0; {
		count := p.burstOf(requests)
		accepted, err = p.send(ctx, requests[:count])
		requests = requests[count:]
	}
	if err != nil {
		return false, err
	}
	return busy, ctx.Err()
}

// nextOfOutbox returns the messages to send, and whether any were pending.
func (p *Publisher) nextOfOutbox() (next []request, pending bool, err error) {
	batch, err := p.outbox.Pending(batchSize)
	for _, m := range batch {
		r := request{topic: bearingTopic(p.opts.Gateway, m.Bearing, m.Topic), payload: m.Payload, id: m.ID}
		switch {
		case !p.refusals.holds(r):
			next = append(next, r)
		case len(next) == 0:
			p.outbox.Skip(m)
			delete(p.suspects, r.suspect())
		}
	}
	// Retries go last, and one to a round: those behind one that gets through must follow it.
	if retries := p.refusals.retries(time.Now()); len(retries) > 0 {
		next = append(next, retries[0])
	}
	return next, len(batch) > 0, err
}

func (p *Publisher) nextStanding() []request {
	p.repeatIfAsked()
	var newest []request
	for _, bearing := range p.opts.Bearings {
		if reading := p.outbox.Latest(bearing); reading != nil {
			topic := bearingTopic(p.opts.Gateway, bearing, latest)
			newest = append(newest, request{topic: topic, payload: reading, retain: true})
		}
	}
	return slices.DeleteFunc(p.standing.missing(newest), func(r request) bool {
		return p.refusals.holds(r) && !p.refusals.due(r, time.Now())
	})
}

// burstOf returns how many of the requests go out together.
func (p *Publisher) burstOf(requests []request) int {
	most := min(len(requests), p.pace.burst(time.Now()), p.link.limits.inFlight)
	alone := slices.IndexFunc(requests[:most], func(r request) bool {
		_, suspected := p.suspects[r.suspect()]
		return suspected || p.refusals.holds(r)
	})
	if alone < 0 {
		return most
	}
	return max(alone, 1)
}

// send makes one exchange, and reports whether the broker accepted all of it.
func (p *Publisher) send(ctx context.Context, burst []request) (accepted bool, err error) {
	if err := sleep(ctx, time.Until(p.pace.next)); err != nil {
		return false, err
	}
	p.pace.spend(time.Now(), len(burst))
	for _, r := range burst {
		if r.retain && isLatestTopic(p.opts.Gateway, r.topic) {
			p.namesake.send(r.payload)
		}
	}
	reasons, err := p.link.exchange(ctx, burst)
	_, oversize := errors.AsType[oversizeError](err)
	closedByUs := oversize || ctx.Err() != nil
	var delivered []Message
	accepted, lost := true, false
	for i, r := range burst {
		why := reasons[i]
		accepted = accepted && why.accepted()
		switch {
		case why.accepted():
			p.accept(r)
			if r.id != 0 {
				delivered = append(delivered, Message{ID: r.id})
			}
		case why == hungUp && closedByUs:
		case why.inconclusive() && !p.convict(r, len(burst) == 1):
			lost = true
		default:
			p.refuse(r, why)
		}
	}
	if lost {
		p.pace.cut(time.Now())
	}
	if len(delivered) > 0 {
		p.outbox.Acknowledge(delivered)
	}
	return accepted, err
}

func (p *Publisher) accept(r request) {
	delete(p.suspects, r.suspect())
	if r.id == 0 {
		p.standing.accepted[r.route()] = r.payload
	}
	if p.refusals.accept(r) && r.id != 0 {
		p.outbox.Rewind()
	}
}

// convict counts a loss, and reports whether the request is to blame for it.
func (p *Publisher) convict(r request, alone bool) bool {
	losses := p.suspects[r.suspect()]
	if alone {
		losses++
	}
	p.suspects[r.suspect()] = losses
	return losses >= mostLosses || alone && p.refusals.holds(r)
}

func (p *Publisher) refuse(r request, why reason) {
	delete(p.suspects, r.suspect())
	p.retry = 0 // if it broke the link, the next one will last
	if p.refusals.refuse(r, why, time.Now()) && r.id != 0 {
		p.outbox.Rewind()
	}
	if r.optional {
		p.linkLog.Info(fmt.Sprintf("The gateway does without a subscription to %s: %v.", r.topic, why))
	}
}
