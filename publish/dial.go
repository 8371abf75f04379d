package publish

import (
	"bufio"
	"context"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"
)

const (
	connectTimeout   = 5 * time.Second
	handshakeTimeout = 10 * time.Second
)

// newClientID owes nothing to the disk, or gateways from one cloned card would evict each other.
func newClientID() string { return "edged-" + strings.ToLower(rand.Text()[:12]) }

// dial connects with MQTT 5, or else with 3.1.1. heard gets each incoming message, and must not block.
func dial(ctx context.Context, broker Broker, who login, heard func(packet)) (*link, error) {
	l, err := negotiate(ctx, broker, who)
	if err == nil && l.protocol == (mqtt311{}) {
		// The broker may only have been starting up, and 3.1.1 would hide its refusals. Now that it is up, ask again.
		l.disconnect()
		l, err = negotiate(ctx, broker, who)
	}
	if err != nil {
		return nil, unreachable(broker, err)
	}
	go l.receive(heard)
	return l, nil
}

// negotiate falls back on any failure but a refused login, since old brokers turn 5 down in many ways.
func negotiate(ctx context.Context, broker Broker, who login) (l *link, err error) {
	who.username = broker.username()
	who.password, err = broker.password()
	if err != nil {
		return nil, err
	}
	for _, version := range []protocol{mqtt5{}, mqtt311{}} {
		var conn net.Conn
		conn, err = broker.open(ctx)
		if err != nil {
			return nil, err
		}
		l, err = handshake(ctx, conn, version, who)
		if err == nil {
			return l, nil
		}
		_ = conn.Close()
		if errors.Is(err, notAuthorized) || errors.Is(err, badPassword) {
			break
		}
	}
	return nil, err
}

// open goes through the SOCKS proxy in ALL_PROXY, if there is one.
func (b Broker) open(ctx context.Context) (net.Conn, error) {
	security, err := b.tlsConfig()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	conn, err := b.dialer(ctx, "tcp", b.url.Host)
	if err != nil || defaultPorts[b.url.Scheme] != tlsPort {
		return conn, err
	}
	security.ServerName = b.url.Hostname()
	secure := tls.Client(conn, security)
	if err := secure.HandshakeContext(ctx); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return secure, nil
}

func handshake(ctx context.Context, conn net.Conn, version protocol, who login) (*link, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, handshakeTimeout, noAnswer(handshakeTimeout))
	defer cancel()
	keepOpen := context.AfterFunc(ctx, func() { _ = conn.Close() })
	from := bufio.NewReader(conn)
	var connack packet
	err := version.writeConnect(conn, who)
	if err == nil {
		connack, err = readPacket(from, version)
	}
	switch {
	case !keepOpen():
		return nil, context.Cause(ctx)
	case err != nil:
		return nil, err
	case connack.kind != connackPacket:
		return nil, errors.New("its answer is not MQTT")
	case !connack.reason.accepted():
		return nil, connack.reason
	}
	return newLink(conn, from, version, connack.limits), nil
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
