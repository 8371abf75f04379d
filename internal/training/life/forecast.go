package life

import (
	"context"
	"fmt"
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"edged/internal/modelbundle"
	"edged/internal/monitor"
)

// Forecasts returns what the daemon's forecaster says at each point, given an expected life in hours or 0.
func (l *Life) Forecasts(
	ctx context.Context, bundle *modelbundle.Bundle, expectedLife float64,
) ([]monitor.Forecast, error) {
	var memory monitor.Memory
	if l.Trend {
		bundle = bundle.WithoutNetworks()
	}
	forecaster, err := monitor.NewForecaster(bundle, time.Duration(expectedLife*float64(time.Hour)), &memory, nil)
	if err != nil {
		return nil, err
	}
	all := make([]monitor.Forecast, len(l.Points))
	for i, p := range l.Points {
		forecaster.Add(&memory, p.Moment)
		all[i] = forecaster.Latest
		if all[i].Err != nil {
			return nil, fmt.Errorf("model %s fails on %s: %w", bundle.ID(), l.Name, all[i].Err)
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	return all, nil
}

// ForecastEach returns the Forecasts of each life, made on every core. expectedLives holds one for each, or is nil.
func ForecastEach(
	ctx context.Context, bundle *modelbundle.Bundle, lives []*Life, expectedLives []float64,
) ([][]monitor.Forecast, error) {
	if expectedLives == nil {
		expectedLives = make([]float64, len(lives))
	}
	all, taken := make([][]monitor.Forecast, len(lives)), new(atomic.Int64)
	group, ctx := errgroup.WithContext(ctx)
	for range min(runtime.GOMAXPROCS(0), len(lives)) {
		group.Go(func() error {
			own, err := bundle.Clone()
			if err != nil {
				return err
			}
			defer own.Close()
			for i := taken.Add(1) - 1; err == nil && i < int64(len(lives)); i = taken.Add(1) - 1 {
				all[i], err = lives[i].Forecasts(ctx, own, expectedLives[i])
			}
			return err
		})
	}
	return all, group.Wait()
}

// WithSlow returns each life, followed by its Slow form if it has one.
func WithSlow(lives []*Life) (all []*Life) {
	for _, l := range lives {
		all = append(all, l)
		if l.Slow != nil {
			all = append(all, l.Slow)
		}
	}
	return all
}
