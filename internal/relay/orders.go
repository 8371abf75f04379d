package relay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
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

// KeepOrdering has the driver follow a view until its result is called. If that says that
// the daemon may be coming back, the OK relays wait for it. Otherwise they drop at once.
func (s Setup) KeepOrdering(sender string, view *plant.View, log *slog.Logger) (stop func(mayReturn bool)) {
	quit, done := make(chan bool), make(chan struct{})
	feed := feed{socket: s.Socket, log: log.With(systemd.Subject("relays"))}
	go func() {
		defer close(done)
		for {
			feed.send(s.order(sender, view.Now()))
			select {
			case <-view.Changed():
			case <-time.After(orderEvery):
			case mayReturn := <-quit:
				last := s.order(sender, view.Now())
				last.Last, last.Lease = true, 0
				if mayReturn {
					last.Lease = restartLease
				}
				feed.send(last)
				return
			}
		}
	}()
	return func(mayReturn bool) {
		quit <- mayReturn
		<-done
	}
}

// feed sends orders, and tells the log when they begin to fail and when that ends.
type feed struct {
	socket  string
	log     *slog.Logger
	failing bool
}

func (f *feed) send(o order) {
	ctx, cancel := context.WithTimeout(context.Background(), orderTimeout)
	defer cancel()
	states, err := ask[[]State](ctx, f.socket, "POST /order", o)
	for _, state := range states {
		err = cmp.Or(err, state.Err())
	}
	switch {
	case err != nil && !f.failing:
		f.log.Error(fmt.Sprintf("The relays do not follow the verdict: %v.", err))
	case err == nil && f.failing:
		f.log.Log(ctx, systemd.LevelNotice, "The relays follow the verdict again.")
	}
	f.failing = err != nil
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
