package publish

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"slices"
	"time"
)

const (
	keepAlive    = 30 * time.Second
	writeTimeout = 5 * time.Second
	// pingTimeout is the silence after which a link counts as dead.
	pingTimeout = 15 * time.Second
	// firstAnswerTimeout is short, since a broker over its rate limit may never answer.
	firstAnswerTimeout = 500 * time.Millisecond
)

func noAnswer(timeout time.Duration) error { return fmt.Errorf("no answer in %s", timeout) }

// link is one connection, for one goroutine.
type link struct {
	conn     net.Conn
	from     *bufio.Reader
	protocol protocol
	limits   limits
	// incoming has all but messages. It is closed once failure is set.
	incoming chan packet
	failure  error

	lastID    uint16
	lastWrite time.Time
	// pings counts those that wait for their answer.
	pings int
	// answerTimeout grows with each exchange that meets an answer that was given up on.
	answerTimeout time.Duration
}

func newLink(conn net.Conn, from *bufio.Reader, version protocol, l limits) *link {
	l.inFlight = cmp.Or(l.inFlight, math.MaxUint16)
	l.packetBytes = cmp.Or(l.packetBytes, math.MaxInt)
	l.keepAlive = min(cmp.Or(l.keepAlive, keepAlive), keepAlive)
	return &link{
		conn: conn, from: from, protocol: version, limits: l,
		incoming: make(chan packet, batchSize), lastWrite: time.Now(), answerTimeout: firstAnswerTimeout,
	}
}

func (l *link) receive(heard func(packet)) {
	defer close(l.incoming)
	for l.failure == nil {
		p, err := readPacket(l.from, l.protocol)
		switch {
		case err != nil:
			l.failure = err
		case p.kind == disconnectPacket:
			l.failure = fmt.Errorf("it hung up: %w", p.reason)
		case p.kind == messagePacket:
			heard(p)
		default:
			l.incoming <- p
		}
	}
}

func (l *link) write(frames []byte) error {
	l.lastWrite = time.Now()
	if err := l.conn.SetWriteDeadline(l.lastWrite.Add(writeTimeout)); err != nil {
		return err
	}
	_, err := l.conn.Write(frames)
	return err
}

// exchange sends requests in order, and returns what became of each, even with an error.
func (l *link) exchange(ctx context.Context, requests []request) ([]reason, error) {
	reasons := slices.Repeat([]reason{hungUp}, len(requests))
	waiting := map[uint16]*reason{}
	var frames bytes.Buffer
	for i, r := range requests {
		l.lastID = l.lastID%math.MaxUint16 + 1
		start := frames.Len()
		if err := l.protocol.writeRequest(&frames, l.lastID, r); err != nil {
			return reasons, err
		}
		if frames.Len()-start > l.limits.packetBytes {
			frames.Truncate(start)
			reasons[i] = overPacketLimit
		} else {
			waiting[l.lastID] = &reasons[i]
		}
	}
	if len(waiting) == 0 {
		return reasons, nil
	}
	if err := l.write(frames.Bytes()); err != nil {
		return reasons, err
	}
	return reasons, l.await(ctx, waiting)
}

// await fills in the answers. When they stop, a ping tells a slow or dead link from a broker
// that has discarded the rest: what is missing a while after its answer was ignored.
func (l *link) await(ctx context.Context, waiting map[uint16]*reason) error {
	timeout, pinged := l.answerTimeout, false
	for len(waiting) > 0 {
		silence := timeout
		if l.pings > 0 {
			silence = pingTimeout
		}
		p, err := l.next(ctx, silence)
		switch {
		case errors.Is(err, errSilence) && l.pings > 0:
			return noAnswer(pingTimeout)
		case errors.Is(err, errSilence) && pinged:
			for _, r := range waiting {
				*r = ignored
			}
			return nil
		case errors.Is(err, errSilence):
			pinged = true
			err = l.ping()
		case p.kind == answerPacket && waiting[p.id] == nil:
			l.answerTimeout = min(2*timeout, pingTimeout)
		case p.kind == answerPacket:
			*waiting[p.id] = p.reason
			delete(waiting, p.id)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

var errSilence = errors.New("silence")

func (l *link) next(ctx context.Context, silence time.Duration) (packet, error) {
	select {
	case p, open := <-l.incoming:
		return p, l.note(p, open)
	case <-time.After(silence):
		return packet{}, errSilence
	case <-ctx.Done():
		return packet{}, ctx.Err()
	}
}

// note takes whatever was received from incoming.
func (l *link) note(p packet, open bool) error {
	if !open {
		return l.failure
	}
	if p.kind == pongPacket {
		l.pings = max(l.pings-1, 0)
	}
	return nil
}

func (l *link) ping() error {
	l.pings++
	return l.write(pingFrame)
}

// pingDue is when an idle link needs keepUp.
func (l *link) pingDue() time.Time { return l.lastWrite.Add(l.limits.keepAlive / 2) }

// keepUp pings an idle link, and waits for the answer.
func (l *link) keepUp(ctx context.Context) error {
	if time.Now().Before(l.pingDue()) {
		return nil
	}
	return l.roundTrip(ctx)
}

func (l *link) roundTrip(ctx context.Context) error {
	err := l.ping()
	for err == nil && l.pings > 0 {
		_, err = l.next(ctx, pingTimeout)
	}
	if errors.Is(err, errSilence) {
		return noAnswer(pingTimeout)
	}
	return err
}

// disconnect cancels the will, and closes the connection.
func (l *link) disconnect() {
	_ = l.write(disconnectFrame) // if it fails, the will is true
	_ = l.conn.Close()
}

// close leaves the will to the broker, unless disconnect came first. It ends receive.
func (l *link) close() {
	_ = l.conn.Close()
	for range l.incoming {
		continue
	}
}
