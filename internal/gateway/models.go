package gateway

import (
	"context"
	"fmt"
	"log/slog"

	"edged/infer"
	"edged/internal/monitor"
	"edged/systemd"
)

// useModels moves every bearing to the bundle in dir, or none if that fails on any.
func (g *Gateway) useModels(dir string) error {
	bundle, err := infer.Open(dir)
	if err != nil {
		return err
	}
	forecasters := make([]*monitor.Forecaster, len(g.bearings))
	for i, b := range g.bearings {
		var steps [][]float32
		if g.store != nil {
			steps, err = g.store.Steps(b.Settings.Name, b.State.Life)
		}
		if err == nil {
			forecasters[i], err = monitor.NewForecaster(bundle, &b.State.Memory, steps)
		}
		if err != nil {
			bundle.Close()
			return fmt.Errorf("model bundle %s fails on the history of %s: %w", dir, b.Settings.Name, err)
		}
	}
	for i, b := range g.bearings {
		b.Forecaster = forecasters[i]
	}
	if old := g.bundle.Swap(bundle); old != nil {
		old.Close()
	}
	return nil
}

func (g *Gateway) openModels() error {
	if err := infer.LoadRuntime(g.opts.Library); err != nil {
		return err
	}
	err := g.useModels(g.opts.Models)
	if err == nil || g.opts.SpareModels == "" || g.useModels(g.opts.SpareModels) != nil {
		return err
	}
	say(g.opts.Log, slog.LevelError, "%v. The default bundle runs in its place: correct the models key, and run `systemctl reload edged`.", err)
	return nil
}

// Reload takes the bundle that locate names, between two blocks. Any goroutine may
// call it while Run is running. After an error, the bundle is the one before.
func (g *Gateway) Reload(ctx context.Context, locate func() (dir string, err error)) error {
	done := make(chan error, 1)
	reload := func() {
		dir, err := locate()
		if err == nil {
			err = g.useModels(dir)
		}
		if id := g.bundle.Load().ID(); err != nil {
			err = fmt.Errorf("%w. Model %s goes on running: correct the models key, and reload again", err, id)
			say(g.opts.Log, slog.LevelError, "The reload failed: %v.", err)
		} else {
			say(g.opts.Log, systemd.LevelNotice, "Now running model %s from %s. History and alarms are kept; other changes to the config need a restart.", id, dir)
		}
		done <- err
	}
	select {
	case g.errands <- reload:
		return <-done
	case <-ctx.Done():
		return ctx.Err()
	}
}
