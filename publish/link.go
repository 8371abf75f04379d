package publish

import (
	"context"
	"errors"
	"fmt"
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
	l.client = mqtt.NewClient(mqtt.NewClientOptions().
		AddBroker(opts.Broker.url.String()).
		SetClientID("edged-"+opts.Stream).
		SetProtocolVersion(4).
		SetCleanSession(true).
		SetAutoReconnect(false).
		SetConnectTimeout(connectTimeout).
		SetWriteTimeout(connectTimeout).
		SetWill(l.status, "offline", 1, true).
		SetConnectionLostHandler(func(_ mqtt.Client, err error) { l.lost <- err }))
	err := wait(ctx, l.client.Connect(), 2*connectTimeout)
	if err == nil {
		err = wait(ctx, l.send(l.status, true, []byte("online")), ackTimeout)
	}
	if err != nil {
		l.client.Disconnect(0)
		if network, ok := errors.AsType[*net.OpError](err); ok {
			err = network.Err // the rest repeats the address
		}
		return nil, fmt.Errorf("cannot reach the MQTT broker at %s: %w", opts.Broker, err)
	}
	return l, nil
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
