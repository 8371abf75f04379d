// Package publish delivers an outbox over MQTT: in order, at QoS 1, removing a
// message only once the broker has accepted it.
package publish

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"edged/systemd"
)

const (
	// A broker that has restarted has lost its subscribers too, and they need a moment to come back.
	subscribersReturn = 3 * time.Second
	// farewellTimeout keeps a dead link from holding up a shutdown.
	farewellTimeout = 2 * time.Second
	// After a power cut, the broker sends the old connection's will within 1.5 keep-alives.
	oldWillsSent = 2 * keepAlive
	// A broker names its packet size limit only to a new connection.
	limitRecheck = 15 * time.Minute
	// retryPoll is how often refusals are looked at, while there are any.
	retryPoll = time.Second
)

var reconnectBackoff = backoff{250 * time.Millisecond, 30 * time.Second}

// Message is a reading or an event that waits to be sent.
type Message struct {
	// ID is above 0.
	ID      int64
	Bearing string
	// Topic is Readings or Events.
	Topic   string
	Payload []byte
}

// Outbox holds what is to be sent.
type Outbox interface {
	// Pending returns the next messages to send, and Acknowledge takes any of them out, by their IDs.
	Pending(limit int) ([]Message, error)
	Acknowledge(batch []Message)
	// Skip keeps the first of the pending messages, but leaves it out of Pending until Rewind.
	Skip(first Message)
	Rewind()
	Latest(bearing string) []byte
}

// Opts sets up a Publisher.
type Opts struct {
	Broker   Broker
	Gateway  string
	Bearings []string
	// Removed names bearings that the gateway no longer has. Their retained messages
	// are cleared at each connection. What the outbox holds of them still goes out.
	Removed []string
	// Snapshot is the time between a bearing's readings.
	Snapshot time.Duration
	Log      *slog.Logger
	// Heard is called with each message on Topics. It must not block.
	Topics []string
	Heard  func(topic string, payload []byte)
	// Commands, if set, gets each command for the gateway. One that it has no room for is dropped.
	Commands chan<- Command
}

// Publisher sends an outbox to one broker.
type Publisher struct {
	opts     Opts
	outbox   Outbox
	clientID string
	// The two are rate-limited apart, so that a link that keeps breaking cannot hide the cause.
	linkLog, deliveryLog *slog.Logger

	wake                 chan struct{}
	replies              chan []byte
	connected            atomic.Bool
	troubles             atomic.Pointer[[]string]
	calledOffline        atomic.Bool
	homeAssistantStarted atomic.Bool
	namesake             namesake

	// The rest is Run's alone.
	link     *link
	standing standing
	refusals refusals
	suspects map[suspect]int
	pace     pace
	// logged names the troubles that the log knows of.
	logged []string
	// complained is set from the warning about an outage until its end.
	complained bool
	retry      time.Duration
}

// New returns a Publisher that has not connected yet.
func New(opts Opts, outbox Outbox) *Publisher {
	return &Publisher{
		opts: opts, outbox: outbox, clientID: newClientID(),
		wake: make(chan struct{}, 1), replies: make(chan []byte, mostReplies),
		linkLog: opts.Log.With(systemd.Subject("broker")), deliveryLog: opts.Log.With(systemd.Subject("delivery")),
		standing: newStanding(opts), refusals: refusals{}, suspects: map[suspect]int{},
	}
}

// Connect makes the first connection ahead of Run, for a caller to whom a
// missing broker is an error.
func (p *Publisher) Connect(ctx context.Context) (err error) {
	who := login{clientID: p.clientID, willTopic: statusTopic(p.opts.Gateway)}
	clear(p.standing.accepted)
	p.link, err = dial(ctx, p.opts.Broker, who, p.hear)
	return err
}

// Wake says that the outbox has grown. It never blocks.
func (p *Publisher) Wake() {
	select {
	case p.wake <- struct{}{}:
	default:
	}
}

// Connected reports whether the broker is reachable now.
func (p *Publisher) Connected() bool { return p.connected.Load() }

// Run sends and reconnects until finish is closed and the outbox is empty, or
// until ctx is done.
func (p *Publisher) Run(ctx context.Context, finish <-chan struct{}) error {
	// An account that may not read its own status cannot hear such a will.
	defer time.AfterFunc(oldWillsSent, func() {
		p.calledOffline.Store(true)
		p.Wake()
	}).Stop()
	for {
		err := p.session(ctx, finish)
		if err == nil || ctx.Err() != nil {
			return err
		}
		if !p.complained {
			p.complained = true
			p.linkLog.Warn(fmt.Sprintf("%v. Monitoring goes on, and readings are kept until the broker is back; "+
				"check it and the network.", err))
		}
		p.retry = reconnectBackoff.after(p.retry)
		if err := sleep(ctx, p.retry); err != nil {
			return err
		}
	}
}

// session lasts from one outage to the next.
func (p *Publisher) session(ctx context.Context, finish <-chan struct{}) error {
	if p.link == nil {
		if err := p.Connect(ctx); err != nil {
			p.refusals.retryAll(time.Now())
			return err
		}
	}
	p.connected.Store(true)
	defer p.connected.Store(false)
	p.linkLog.Info(fmt.Sprintf("Connected to the MQTT broker at %s; publishing under edged/%s/.",
		p.opts.Broker, p.opts.Gateway))
	var outboxFrom time.Time
	if p.complained {
		outboxFrom = time.Now().Add(subscribersReturn)
	}
	p.complained = false
	for {
		err := p.drain(ctx, finish, outboxFrom)
		p.hangUp(ctx, err)
		switch {
		case err == nil:
			return nil
		case !errors.Is(err, errRecheck):
			return fmt.Errorf("publishing to the MQTT broker at %s broke off: %w", p.opts.Broker, err)
		}
		if err := p.Connect(ctx); err != nil {
			return err
		}
	}
}

// errRecheck ends a working connection, to see whether the next has a higher limit.
var errRecheck = errors.New("the packet size limit is to be read again")

// hangUp ends the connection, after drain has returned cause.
func (p *Publisher) hangUp(ctx context.Context, cause error) {
	oversize, wasOversize := errors.AsType[oversizeError](cause)
	switch {
	case errors.Is(cause, errRecheck):
		p.link.disconnect()
	case wasOversize:
		p.refuse(p.opts.subscriptionOf(oversize.topic), oversizeIncoming)
	case cause == nil || ctx.Err() != nil:
		// A clean disconnect cancels the will, so it has to be said first.
		farewell, cancel := context.WithTimeout(context.WithoutCancel(ctx), farewellTimeout)
		defer cancel()
		reasons, _ := p.link.exchange(farewell, []request{p.opts.status(offline)})
		if reasons[0].accepted() {
			p.link.disconnect()
		}
	}
	p.link.close()
	p.link = nil
}

// drain sends on one connection. The outbox waits until outboxFrom.
func (p *Publisher) drain(ctx context.Context, finish <-chan struct{}, outboxFrom time.Time) error {
	began, finishing := time.Now(), false
	for {
		early := time.Now().Before(outboxFrom)
		busy, err := p.round(ctx, !early)
		p.report(!busy && err == nil)
		if err != nil {
			return err
		}
		p.retry = 0
		overLimit := p.refusals.any(func(f *refusal) bool { return f.reason == overPacketLimit })
		if overLimit && time.Since(began) > limitRecheck {
			return errRecheck
		}
		if busy {
			continue
		}
		if finishing && !early && !p.refusals.any(func(f *refusal) bool { return f.oldest.id != 0 }) {
			return nil
		}
		rest := time.Until(p.link.pingDue())
		if early {
			rest = min(rest, time.Until(outboxFrom))
		}
		if len(p.refusals.active()) > 0 {
			rest = min(rest, retryPoll)
		}
		select {
		case <-p.wake:
		case <-time.After(rest):
		case <-finish:
			finishing, finish = true, nil
		case packet, open := <-p.link.incoming:
			err = p.link.note(packet, open)
		case <-ctx.Done():
			err = ctx.Err()
		}
		if err != nil {
			return err
		}
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
