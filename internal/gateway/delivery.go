package gateway

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"edged/internal/store"
	"edged/publish"
)

// setUpDelivery makes the publisher, which also hears the speed topics.
func (g *Gateway) setUpDelivery() {
	if !g.opts.Broker.IsSet() {
		return
	}
	var speedTopics []string
	for _, settings := range g.opts.Bearings {
		if settings.SpeedTopic != "" && !slices.Contains(speedTopics, settings.SpeedTopic) {
			speedTopics = append(speedTopics, settings.SpeedTopic)
		}
	}
	g.publisher = publish.New(publish.Opts{
		Broker: g.opts.Broker, Gateway: g.opts.Name, Bearings: g.names(), Removed: g.departed,
		Snapshot: g.format.SnapshotLength(), Log: g.opts.Log, Commands: g.opts.Commands,
		Topics: speedTopics, Heard: func(topic string, payload []byte) { g.speeds.Hear(topic, payload, time.Now()) },
	}, g.store)
}

// NameIn returns the name in topics of a gateway with this state folder, and this name in its
// config, which may be empty. Until there is a store, the default name is only an example.
func NameIn(dir, name string) string {
	if name != "" {
		return name
	}
	s, _, err := store.OpenCopy(filepath.Join(dir, store.FileName))
	if err != nil {
		return defaultName("xxxxx")
	}
	defer s.Close()
	return defaultName(s.ID)
}

// RequireBroker connects now, so that an unreachable broker is an error and not
// an outage to wait out.
func (g *Gateway) RequireBroker(ctx context.Context) error {
	if g.publisher == nil {
		return nil
	}
	return g.publisher.Connect(ctx)
}

// Reply publishes the answer to one of Opts.Commands. It never blocks.
func (g *Gateway) Reply(payload []byte) { g.publisher.Reply(payload) }

// delivering runs the publisher beside watch, and then lets it finish. When ctx
// is done, what is unsent stays in the outbox.
func (g *Gateway) delivering(ctx context.Context, watch func(context.Context) error) error {
	if g.publisher == nil {
		return watch(ctx)
	}
	sending, stopSending := context.WithCancel(ctx)
	defer stopSending()
	finish, sent := make(chan struct{}), make(chan error)
	go func() { sent <- g.publisher.Run(sending, finish) }()

	err := watch(ctx)
	close(finish)
	if g.opts.DrainTimeout > 0 {
		defer time.AfterFunc(g.opts.DrainTimeout, stopSending).Stop()
	}
	if sendErr := <-sent; err == nil && sendErr != nil {
		return ctx.Err()
	}
	return err
}
