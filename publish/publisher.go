// Package publish delivers an outbox over MQTT: in order, at QoS 1, removing a
// message only once the broker has acknowledged it.
package publish

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"
)

const (
	// 16 messages in 40 ms are 400 a second. A default Mosquitto sends a QoS 1
	// subscriber 20 at a time, may wait 40 ms on TCP for their acknowledgements,
	// and drops what exceeds its queue of 1000.
	batchSize     = 16
	batchInterval = 40 * time.Millisecond

	// A broker that has restarted has lost its subscribers too, and they need a moment to come back.
	subscribersReturn = 3 * time.Second

	firstRetry   = 250 * time.Millisecond
	longestRetry = 30 * time.Second
)

// Message is a reading or an event that waits to be sent.
type Message struct {
	ID      int64
	Bearing string
	// Topic is Readings or Events.
	Topic   string
	Payload []byte
}

// Outbox holds what is to be sent.
type Outbox interface {
	// Pending returns the next messages to send, and Acknowledge takes such a batch out.
	Pending(limit int) ([]Message, error)
	Acknowledge(batch []Message)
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
	// Stream makes the client ID unique: equal IDs would evict each other.
	Stream string
	Log    *slog.Logger
	// Heard is called with each message on Topics. It must not block.
	Topics []string
	Heard  func(topic string, payload []byte)
}

// Publisher sends an outbox to one broker.
type Publisher struct {
	opts      Opts
	outbox    Outbox
	link      *link
	wake      chan struct{}
	connected atomic.Bool
	// complained is set from the warning about an outage until its end.
	complained bool
	retry      time.Duration
}

// New returns a Publisher that has not connected yet.
func New(opts Opts, outbox Outbox) *Publisher {
	return &Publisher{opts: opts, outbox: outbox, wake: make(chan struct{}, 1), retry: firstRetry}
}

// Connect makes the first connection ahead of Run, for a caller to whom a
// missing broker is an error.
func (p *Publisher) Connect(ctx context.Context) (err error) {
	p.link, err = dial(ctx, p.opts)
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
	for {
		err := p.session(ctx, finish)
		if err == nil || ctx.Err() != nil {
			return err
		}
		if !p.complained {
			p.complained = true
			p.opts.Log.Warn(fmt.Sprintf("%v. Monitoring goes on, and readings are kept until the broker is back; check it and the network.", err))
		}
		select {
		case <-time.After(p.retry):
			p.retry = min(2*p.retry, longestRetry)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (p *Publisher) session(ctx context.Context, finish <-chan struct{}) error {
	if p.link == nil {
		if err := p.Connect(ctx); err != nil {
			return err
		}
	}
	p.connected.Store(true)
	p.opts.Log.Info(fmt.Sprintf("Connected to the MQTT broker at %s; publishing under edged/%s/.", p.opts.Broker, p.opts.Gateway))
	afterOutage := p.complained
	p.complained = false
	defer func() {
		p.connected.Store(false)
		p.link.close()
		p.link = nil
	}()
	if err := p.drain(ctx, finish, afterOutage); err != nil {
		return fmt.Errorf("publishing to the MQTT broker at %s broke off: %w", p.opts.Broker, err)
	}
	return nil
}

func (p *Publisher) drain(ctx context.Context, finish <-chan struct{}, afterOutage bool) error {
	retained, finishing := map[string][]byte{}, false
	if afterOutage {
		if _, err := p.sendBatch(ctx, retained, 0); err != nil {
			return err
		}
		select {
		case <-time.After(subscribersReturn):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	for {
		began := time.Now()
		sent, err := p.sendBatch(ctx, retained, batchSize)
		if err != nil {
			return err
		}
		p.retry = firstRetry
		if sent > 0 {
			time.Sleep(batchInterval - time.Since(began))
			continue
		}
		if finishing {
			return nil
		}
		select {
		case <-p.wake:
		case <-finish:
			finishing = true
		case err := <-p.link.lost:
			return err
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// sendBatch sends each bearing's newest reading if it is not the one retained,
// and then the next of the outbox, whose count it returns.
func (p *Publisher) sendBatch(ctx context.Context, retained map[string][]byte, limit int) (int, error) {
	// Read first, so that "latest" is never older than a reading in the batch.
	batch, err := p.outbox.Pending(limit)
	if err != nil {
		return 0, err
	}
	var tokens []mqtt.Token
	for _, bearing := range p.opts.Bearings {
		if reading := p.outbox.Latest(bearing); !bytes.Equal(reading, retained[bearing]) {
			retained[bearing] = reading
			tokens = append(tokens, p.link.send(bearingTopic(p.opts.Gateway, bearing, latest), true, reading))
		}
	}
	for _, m := range batch {
		tokens = append(tokens, p.link.send(bearingTopic(p.opts.Gateway, m.Bearing, m.Topic), false, m.Payload))
	}
	for _, token := range tokens {
		if err := wait(ctx, token, ackTimeout); err != nil {
			return 0, err
		}
	}
	if len(batch) > 0 {
		p.outbox.Acknowledge(batch)
	}
	return len(batch), nil
}
