package publish

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"
)

// retainedPause ends the retained messages. MQTT marks no end, and some brokers send them from another thread.
const retainedPause = 250 * time.Millisecond

// Notice is a gateway's status, or a bearing's newest reading. All of it is the sender's own text.
type Notice struct {
	// Bearing is empty for a status.
	Gateway, Bearing string
	// Payload is empty when the retained message is cleared.
	Payload  []byte
	Retained bool
}

// Online reports whether a status says so.
func (n Notice) Online() bool { return string(n.Payload) == online }

// Survey gives heard every gateway's retained messages, calls complete, and goes on with the live
// ones until ctx is done or the link breaks. heard runs on a goroutine of its own. Nothing is published.
func Survey(ctx context.Context, broker Broker, heard func(Notice), complete func()) error {
	var retained atomic.Int64
	l, err := dial(ctx, broker, login{clientID: newClientID()}, func(m packet) {
		if m.retained {
			retained.Add(1)
		}
		switch levels := strings.Split(m.topic, "/"); {
		case len(levels) == 3:
			heard(Notice{levels[1], "", m.payload, m.retained})
		case len(levels) == 4 && levels[2] != "":
			heard(Notice{levels[1], levels[2], m.payload, m.retained})
		}
	})
	if err != nil {
		return err
	}
	defer l.close()
	defer l.disconnect()
	if err := l.subscribeToAll(ctx); err != nil {
		return err
	}
	err = l.awaitRetained(ctx, retained.Load)
	if err == nil {
		complete()
	}
	for err == nil {
		_, err = l.next(ctx, time.Until(l.pingDue()))
		if errors.Is(err, errSilence) {
			err = l.keepUp(ctx)
		}
	}
	return fmt.Errorf("listening to the MQTT broker at %s broke off: %w", broker, err)
}

func (l *link) subscribeToAll(ctx context.Context) error {
	for _, topic := range []string{statusTopic("+"), bearingTopic("+", "+", latest)} {
		subscription := request{topic: topic, subscribe: true}
		reasons, err := l.exchange(ctx, []request{subscription})
		if err != nil {
			return fmt.Errorf("subscribing to %s: %w", topic, err)
		}
		if !reasons[0].accepted() {
			return Refused(reasons[0].explain(subscription, 0))
		}
	}
	return nil
}

// awaitRetained returns once count has stood still over a ping and a pause. The ping keeps a slow
// link from passing for the end.
func (l *link) awaitRetained(ctx context.Context, count func() int64) error {
	for {
		if err := l.roundTrip(ctx); err != nil {
			return err
		}
		before := count()
		if err := sleep(ctx, retainedPause); err != nil {
			return err
		}
		if count() == before {
			return nil
		}
	}
}
