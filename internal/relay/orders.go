package relay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"edged/internal/control"
	"edged/internal/plant"
	"edged/systemd"
)

const (
	orderEvery = time.Second
	// lease is shorter than the unit's RestartSec, so that a daemon which keeps dying drops the OK relay for good.
	lease = 10 * time.Second
	// restartLease lets a daemon that was asked to exit come back, as in an upgrade. It covers
	// the 90 s that systemd gives a start.
	restartLease = 100 * time.Second
	// orderTimeout keeps a hung driver from holding up the daemon's exit.
	orderTimeout = 5 * time.Second
)

// order goes from the daemon to the driver. An upgrade leaves the old driver
// running, so its keys may be added to and must never change.
type order struct {
	// Sender is the daemon's state folder.
	Sender string `json:"sender"`
	Stream string `json:"stream"`
	// Lease is how long an OK relay stays energised without another order.
	Lease time.Duration `json:"lease_ns"`
	// Last is true as the daemon exits.
	Last    bool     `json:"last"`
	Demands []demand `json:"demands"`
}

type demand struct {
	Wiring
	// Cause says why the relay is to drop. Without one it is energised, unless Hold leaves it as it is.
	Cause string `json:"cause"`
	Hold  bool   `json:"hold"`
}

func (s Setup) order(sender string, v plant.Verdict) order {
	o := order{Sender: sender, Stream: v.Stream, Lease: lease}
	for _, r := range s.Relays {
		o.Demands = append(o.Demands, r.demand(v))
	}
	return o
}

// Feed keeps the driver in step with a view.
type Feed struct {
	setup  Setup
	sender string
	view   *plant.View
	log    *slog.Logger

	trouble atomic.Pointer[string]
	quit    chan bool
	done    chan struct{}
}

// KeepOrdering has the driver follow a view until the Feed is stopped.
func (s Setup) KeepOrdering(sender string, view *plant.View, log *slog.Logger) *Feed {
	f := &Feed{
		setup: s, sender: sender, view: view, log: log.With(systemd.Subject("relays")),
		quit: make(chan bool), done: make(chan struct{}),
	}
	go f.run()
	return f
}

// Trouble says why the relays do not follow the verdict, and is nil while they do.
func (f *Feed) Trouble() *string { return f.trouble.Load() }

// Stop sends the last order. If the daemon may be coming back, the OK relays wait for it.
// Otherwise they drop at once.
func (f *Feed) Stop(mayReturn bool) {
	f.quit <- mayReturn
	<-f.done
}

func (f *Feed) run() {
	defer close(f.done)
	for {
		f.send(f.setup.order(f.sender, f.view.Now()))
		select {
		case <-f.view.Changed():
		case <-time.After(orderEvery):
		case mayReturn := <-f.quit:
			last := f.setup.order(f.sender, f.view.Now())
			last.Last, last.Lease = true, 0
			if mayReturn {
				last.Lease = restartLease
			}
			f.send(last)
			return
		}
	}
}

// send tells the log when orders begin to fail, and when that ends.
func (f *Feed) send(o order) {
	ctx, cancel := context.WithTimeout(context.Background(), orderTimeout)
	defer cancel()
	states, err := ask[[]State](ctx, f.setup.Socket, "POST /order", o)
	for _, state := range states {
		err = cmp.Or(err, state.Err())
	}
	var trouble *string
	if err != nil {
		trouble = new(err.Error())
	}
	wasFailing := f.trouble.Swap(trouble) != nil
	switch {
	case err != nil && !wasFailing:
		f.log.Error(fmt.Sprintf("The relays do not follow the verdict: %v.", err))
	case err == nil && wasFailing:
		f.log.Log(ctx, systemd.LevelNotice, "The relays follow the verdict again.")
	}
}

// States asks the driver how the relays stand.
func (s Setup) States(ctx context.Context) ([]State, error) {
	return ask[[]State](ctx, s.Socket, "GET /states", nil)
}

// Test has the driver drop a relay for TestTime.
func (s Setup) Test(ctx context.Context, pin string) error {
	_, err := ask[struct{}](ctx, s.Socket, "POST /test", pin)
	return err
}

func ask[T any](ctx context.Context, socket, pattern string, body any) (T, error) {
	answer, err := control.Ask[T](ctx, socket, pattern, body)
	if errors.Is(err, control.ErrNoDaemon) {
		err = fmt.Errorf("%w: see `systemctl status edged-relay`, or start `edged relay` with this config", err)
	}
	return answer, err
}
