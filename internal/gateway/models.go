package gateway

import (
	"context"
	"fmt"
	"runtime"

	"edged/infer"
	"edged/internal/eventlog"
	"edged/internal/modelbundle"
	"edged/internal/monitor"
)

// bearingsForACore is how many it takes to be worth another copy of the models.
const bearingsForACore = 4

// models holds a copy of one bundle for each core that assesses bearings.
type models []*modelbundle.Bundle

func loadModels(dir string, bearings int) (models, error) {
	bundle, err := modelbundle.Open(dir)
	if err != nil {
		return nil, err
	}
	copies := models{bundle}
	for len(copies) < min(runtime.NumCPU(), bearings/bearingsForACore) {
		clone, err := bundle.Clone()
		if err != nil {
			copies.close()
			return nil, err
		}
		copies = append(copies, clone)
	}
	return copies, nil
}

// of returns the copy for the bearing at an index, or nil if no bundle is loaded.
func (m models) of(bearing int) *modelbundle.Bundle {
	if len(m) == 0 {
		return nil
	}
	return m[bearing%len(m)]
}

func (m models) warm() {
	for _, bundle := range m {
		bundle.Warm()
	}
}

func (m models) close() {
	for _, bundle := range m {
		bundle.Close()
	}
}

// useModels moves every bearing to the bundle in dir, or none if that fails on any.
func (g *Gateway) useModels(dir string) error {
	if err := infer.LoadRuntime(g.opts.Library); err != nil {
		return err
	}
	loaded, err := loadModels(dir, len(g.bearings))
	if err != nil {
		return err
	}
	forecasters := make([]*monitor.Forecaster, len(g.bearings))
	for i, b := range g.bearings {
		forecasters[i], err = g.forecasterFor(b.Bearing, loaded.of(i))
		if err != nil {
			loaded.close()
			return fmt.Errorf("model bundle %s fails on the history of %s: %w", dir, b.Settings.Name, err)
		}
	}
	for i, b := range g.bearings {
		b.Forecaster = forecasters[i]
	}
	g.models.close()
	g.models = loaded
	g.modelID.Store(new(loaded.of(0).ID()))
	return nil
}

func (g *Gateway) forecasterFor(b *monitor.Bearing, bundle *modelbundle.Bundle) (_ *monitor.Forecaster, err error) {
	var steps [][]float32
	if g.store != nil {
		steps, err = g.store.Steps(b.Settings.Name, b.State.Life)
		if err != nil {
			return nil, err
		}
	}
	return monitor.NewForecaster(bundle, b.Settings.ExpectedLife, &b.State.Memory, steps)
}

func (g *Gateway) openModels() error {
	err := g.useModels(g.opts.Models)
	switch {
	case err == nil || g.opts.FallbackModels == "":
		return err
	case g.useModels(g.opts.FallbackModels) == nil:
		eventlog.DefaultModels(g.opts.Log, err)
	default:
		eventlog.NoModels(g.opts.Log, err)
	}
	return nil
}

// Reload takes the bundle that locate names, between two blocks. Any goroutine may
// call it. After an error, the bundle is the one before.
func (g *Gateway) Reload(ctx context.Context, locate func() (dir string, err error)) error {
	return g.exclusively(ctx, func() error {
		dir, err := locate()
		if err == nil {
			err = g.useModels(dir)
		}
		id := *g.modelID.Load()
		switch {
		case err == nil:
			eventlog.Reloaded(g.opts.Log, id, dir)
			return nil
		case id != "":
			err = fmt.Errorf("%w. Model %s goes on running: correct the models key, and reload again", err, id)
		}
		eventlog.ReloadFailed(g.opts.Log, err)
		return err
	})
}
