package check

import (
	"context"
	"errors"

	"edged/internal/config"
	"edged/internal/control"
	"edged/internal/gateway"
	"edged/publish"
)

// A reading with every figure known takes about this much, besides its names.
const readingBytes, readingBytesPerChannel = 1100, 110

// broker goes by what a running daemon meets. Without one, it tries the messages itself.
func (r *report) broker(ctx context.Context, cfg *config.Config, daemon *control.Status) {
	if !cfg.Broker.IsSet() {
		r.warn("broker", "none: readings are stored and not published. Set mqtt.broker to publish them")
		return
	}
	var err error
	if daemon == nil {
		err = tryMessages(ctx, cfg)
	} else {
		err = publish.Probe(ctx, cfg.Broker)
	}
	_, refused := errors.AsType[publish.Refused](err)
	switch {
	case refused:
		r.fail("broker", "%v", err)
	case errors.Is(err, publish.ErrUntestable):
		r.warn("broker", "%s accepts a connection, but %v. See that a subscriber gets the readings", cfg.Broker, err)
	case err != nil:
		r.fail("broker", "%v. Check mqtt.broker, the network and that the broker is running", err)
	case daemon == nil:
		r.ok("broker", "%s accepts a connection, and the gateway's messages", cfg.Broker)
	case len(daemon.DeliveryTroubles) == 0 && !daemon.Connected:
		r.warn("broker", "%s accepts a connection, but the running daemon has none. "+
			"If that lasts, its journal says why; restart it if the config has changed", cfg.Broker)
	case len(daemon.DeliveryTroubles) == 0:
		r.ok("broker", "%s accepts a connection", cfg.Broker)
	default:
		for _, trouble := range daemon.DeliveryTroubles {
			r.fail("broker", "%s", trouble)
		}
	}
}

func tryMessages(ctx context.Context, cfg *config.Config) error {
	opts := publish.Opts{Broker: cfg.Broker, Gateway: gateway.NameIn(cfg.StateDir, cfg.Gateway)}
	if len(cfg.Plant.Commands) > 0 {
		opts.Commands = make(chan publish.Command)
	}
	largest := 0
	for _, b := range cfg.Bearings {
		opts.Bearings = append(opts.Bearings, b.Name)
		largest = max(largest, len(b.Name)+readingBytesPerChannel*len(b.Channels))
	}
	return publish.Try(ctx, opts, readingBytes+len(opts.Gateway)+largest)
}
