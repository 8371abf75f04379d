package fleet

import (
	"context"
	"time"

	"edged/publish"
)

const (
	redrawEvery    = time.Second
	reconnectAfter = 2 * time.Second
)

// List returns the rows as the broker has them now.
func List(ctx context.Context, broker publish.Broker, staleAfter time.Duration) ([]Row, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	fleet, complete := New(staleAfter), false
	err := publish.Survey(ctx, broker, fleet.Hear, func() {
		complete = true
		cancel()
	})
	if !complete {
		return nil, err
	}
	return fleet.Rows()
}

// Follow calls show every second, until ctx is done or show fails. While the broker is away, show gets
// the reason and no rows. Only a first connection that fails is an error, as it may be a wrong address.
func Follow(ctx context.Context, broker publish.Broker, staleAfter time.Duration, show func([]Row, error) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	shown := false
	tell := func(rows []Row, trouble error) {
		shown = true
		if err := show(rows, trouble); err != nil {
			cancel(err)
		}
	}
	for {
		err := followLink(ctx, broker, New(staleAfter), tell)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if !shown {
			return err
		}
		tell(nil, err)
		select {
		case <-time.After(reconnectAfter):
		case <-ctx.Done():
		}
	}
}

// followLink lasts for one connection.
func followLink(ctx context.Context, broker publish.Broker, fleet *Fleet, tell func([]Row, error)) error {
	complete, ended := make(chan time.Time, 1), make(chan error)
	go func() { ended <- publish.Survey(ctx, broker, fleet.Hear, func() { complete <- time.Now() }) }()
	for due := (<-chan time.Time)(complete); ; due = time.After(redrawEvery) {
		select {
		case <-due:
			tell(fleet.Rows())
		case err := <-ended:
			return err
		}
	}
}
