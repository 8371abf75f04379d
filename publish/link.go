package publish

import (
	"context"
	"crypto/rand"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"
)

const (
	connectTimeout = 5 * time.Second
	ackTimeout     = 15 * time.Second
	// farewellTimeout keeps a dead link from holding up a shutdown.
	farewellTimeout = 2 * time.Second
)

// link is one connection. paho's own reconnecting stays off, and a client is
// never reused: otherwise a QoS 1 token can succeed without a PUBACK.
type link struct {
	client mqtt.Client
	status string
	lost   chan error
}

func dial(ctx context.Context, opts Opts) (*link, error) {
	l := &link{status: statusTopic(opts.Gateway), lost: make(chan error, 1)}
	options, err := opts.Broker.clientOptions(opts.Stream)
	if err != nil {
		return nil, unreachable(opts.Broker, err)
	}
	l.client = mqtt.NewClient(options.
		SetWill(l.status, "offline", 1, true).
		SetConnectionLostHandler(func(_ mqtt.Client, err error) { l.lost <- err }))
	err = wait(ctx, l.client.Connect(), 2*connectTimeout)
	if err == nil {
		err = wait(ctx, l.send(l.status, true, []byte("online")), ackTimeout)
	}
	for _, topic := range opts.removedTopics() {
		if err == nil {
			err = wait(ctx, l.send(topic, true, nil), ackTimeout)
		}
	}
	for _, topic := range opts.Topics {
		if err == nil {
			err = l.subscribe(ctx, topic, opts.Log, func(_ mqtt.Client, m mqtt.Message) { opts.Heard(topic, m.Payload()) })
		}
	}
	if h := opts.Broker.homeAssistant; h != nil && err == nil {
		err = h.keepAnnouncing(ctx, l, opts)
	}
	if err != nil {
		l.client.Disconnect(0)
		return nil, unreachable(opts.Broker, err)
	}
	return l, nil
}

// subscribe only warns if the broker refuses, since publishing matters more.
func (l *link) subscribe(ctx context.Context, topic string, log *slog.Logger, heard mqtt.MessageHandler) error {
	const refused = 0x80
	token := l.client.Subscribe(topic, 0, heard)
	err := wait(ctx, token, ackTimeout)
	if err == nil && token.(*mqtt.SubscribeToken).Result()[topic] == refused {
		log.Warn(fmt.Sprintf("The MQTT broker refuses a subscription to %q: check its access rules.", topic))
	}
	return err
}

// Probe connects and leaves again. It publishes nothing, and disturbs no daemon.
func Probe(ctx context.Context, broker Broker) error {
	options, err := broker.clientOptions(rand.Text()[:12])
	if err != nil {
		return unreachable(broker, err)
	}
	client := mqtt.NewClient(options)
	defer client.Disconnect(uint(farewellTimeout.Milliseconds()))
	if err := wait(ctx, client.Connect(), 2*connectTimeout); err != nil {
		return unreachable(broker, err)
	}
	return nil
}

func unreachable(broker Broker, err error) error {
	if network, ok := errors.AsType[*net.OpError](err); ok && network.Addr != nil {
		err = network.Err // the rest repeats the address
	}
	if invalid, ok := errors.AsType[x509.CertificateInvalidError](err); ok && invalid.Reason == x509.Expired {
		err = fmt.Errorf("%w; check the gateway's date too", err)
	}
	return fmt.Errorf("cannot reach the MQTT broker at %s: %w", broker, err)
}

func (l *link) send(topic string, retained bool, payload []byte) mqtt.Token {
	return l.client.Publish(topic, 1, retained, payload)
}

// close says "offline" itself, because a clean disconnect cancels the will.
func (l *link) close() {
	if l.client.IsConnectionOpen() {
		l.send(l.status, true, []byte("offline")).WaitTimeout(farewellTimeout)
	}
	l.client.Disconnect(uint(farewellTimeout.Milliseconds()))
}

func wait(ctx context.Context, token mqtt.Token, timeout time.Duration) error {
	select {
	case <-token.Done():
		return token.Error()
	case <-time.After(timeout):
		return fmt.Errorf("no answer in %s", timeout)
	case <-ctx.Done():
		return ctx.Err()
	}
}
