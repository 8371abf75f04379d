package gateway

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"edged/internal/monitor"
	"edged/internal/store"
)

// Apply implements control.Daemon, for a gateway with a state folder. Any goroutine
// may call it. After an error, nothing has changed.
func (g *Gateway) Apply(ctx context.Context, a monitor.Action) ([]monitor.Event, error) {
	return g.ApplyIf(ctx, a, func() error { return nil })
}

// ApplyIf is Apply, unless guard returns an error. No reading or other action comes between the two.
func (g *Gateway) ApplyIf(
	ctx context.Context, a monitor.Action, guard func() error,
) (events []monitor.Event, err error) {
	if err := a.Check(); err != nil {
		return nil, err
	}
	b, err := g.find(a.Bearing)
	if err != nil {
		return nil, err
	}
	a.Bearing = b.Settings.Name
	err = g.exclusively(ctx, func() (err error) {
		if err := guard(); err != nil {
			return err
		}
		events, err = g.apply(b, a)
		return err
	})
	return events, err
}

func (g *Gateway) find(name string) (*watched, error) {
	names := g.names()
	switch i := slices.Index(names, name); {
	case i >= 0:
		return g.bearings[i], nil
	case name != "":
		return nil, fmt.Errorf("there is no bearing %q, only %s", name, strings.Join(names, ", "))
	case len(names) > 1:
		return nil, fmt.Errorf("name the bearing: one of %s", strings.Join(names, ", "))
	}
	return g.bearings[0], nil
}

// apply works on a copy of the bearing until that is stored.
func (g *Gateway) apply(b *watched, a monitor.Action) ([]monitor.Event, error) {
	last, err := g.store.LastReset(a.Bearing)
	if err != nil {
		return nil, err
	}
	var undone *monitor.Reset
	// Only a new baseline may have a new setup.
	setup := map[monitor.Kind]string{monitor.Ack: b.storedSetup}
	if last != nil {
		undone, setup[monitor.Undo] = &last.Reset, last.Setup
	}
	if learned, kept := setup[a.Kind]; kept && learned != b.setup {
		return nil, fmt.Errorf("that baseline of %s was learned with %s, and the config now has %s: "+
			"change it back first", a.Bearing, learned, b.setup)
	}
	changed := *b.Bearing
	changed.State = monitor.State{}
	state, err := json.Marshal(&b.State)
	if err == nil {
		err = json.Unmarshal(state, &changed.State)
	}
	if err != nil {
		return nil, err
	}
	events, err := changed.Apply(a, time.Now(), undone)
	if err != nil {
		return nil, err
	}
	// A model that fails is reported with the next reading, and must not keep a technician from acting.
	changed.Forecaster, err = g.forecasterFor(&changed, g.models.of(slices.Index(g.bearings, b)))
	if changed.Forecaster == nil {
		return nil, err
	}
	entry := store.Entry{Setup: b.setup, State: &changed.State, Outcome: monitor.Outcome{Events: events}}
	before := store.Saved{Setup: b.storedSetup, State: b.State}
	if err := g.store.CommitAction(a, before, entry, g.publisher != nil); err != nil {
		return nil, err
	}
	b.State, b.Forecaster = changed.State, changed.Forecaster
	g.opts.View.Act(events[0], &b.State)
	b.log.Action(events)
	g.notePresent()
	if g.publisher != nil {
		g.publisher.Wake()
	}
	select {
	case g.acted <- struct{}{}:
	default:
	}
	return events, nil
}

// Stay follows Run until ctx is done, and sends the events of each ack and reset.
func (g *Gateway) Stay(ctx context.Context) {
	finished := make(chan struct{})
	close(finished)
	for {
		select {
		case <-ctx.Done():
			return
		case <-g.acted:
		}
		if waiting, _ := g.store.Backlog(); waiting > 0 && g.publisher != nil {
			_ = g.publisher.Run(ctx, finished) // it retries until ctx is done
		}
	}
}
