package gateway

import (
	"context"
	"slices"
	"time"

	"edged/publish"
	"edged/systemd"
)

// setUpDelivery makes the publisher, which also hears the speed topics.
func (g *Gateway) setUpDelivery(stream string) {
	standsFor := max(speedStandsFor, 2*g.opts.Source.Format().SnapshotLength())
	g.speeds = tachometer{log: g.opts.Log, standsFor: standsFor, topics: map[string]*reports{}}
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
		Broker: g.opts.Broker, Gateway: g.opts.Name, Bearings: g.names(), Stream: stream,
		Log:    g.opts.Log.With(systemd.Subject("broker")),
		Topics: speedTopics, Heard: func(topic string, payload []byte) { g.speeds.hear(topic, payload, time.Now()) },
	}, g.store)
}

// RequireBroker connects now, so that an unreachable broker is an error and not
// an outage to wait out.
func (g *Gateway) RequireBroker(ctx context.Context) error {
	if g.publisher == nil {
		return nil
	}
	return g.publisher.Connect(ctx)
}

// Run monitors until the source ends or fails, and then lets the publisher
// finish. When ctx is done, what is unsent stays in the outbox.
func (g *Gateway) Run(ctx context.Context) error {
	if g.publisher == nil {
		return g.watch(ctx)
	}
	sending, stopSending := context.WithCancel(ctx)
	defer stopSending()
	finish, sent := make(chan struct{}), make(chan error)
	go func() { sent <- g.publisher.Run(sending, finish) }()

	err := g.watch(ctx)
	close(finish)
	if g.opts.DrainTimeout > 0 {
		defer time.AfterFunc(g.opts.DrainTimeout, stopSending).Stop()
	}
	if sendErr := <-sent; err == nil && sendErr != nil {
		return ctx.Err()
	}
	return err
}
