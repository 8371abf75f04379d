package relay

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"edged/internal/control"
	"edged/systemd"
)

// expiryPoll is how late an OK relay may drop.
const expiryPoll = 500 * time.Millisecond

// Drive holds the lines and takes a daemon's orders until ctx is done.
func (s Setup) Drive(ctx context.Context, log *slog.Logger, service *systemd.Notifier) error {
	if _, err := s.States(ctx); !errors.Is(err, control.ErrNoDaemon) {
		return errors.Join(fmt.Errorf("another `edged relay` is using %s: stop that one", s.Socket), err)
	}
	if err := os.MkdirAll(filepath.Dir(s.Socket), 0o750); err != nil {
		return err
	}
	d := newDriver(s, log)
	defer d.stop()
	stopServing, err := control.Serve(s.Socket, d.routes())
	if err != nil {
		return err
	}
	defer stopServing()
	service.Ready()
	log.Info("The relays wait for the daemon's orders.")
	for {
		d.expire()
		service.Progress()
		select {
		case <-time.After(expiryPoll):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (d *driver) routes() control.Routes {
	return control.Routes{
		"GET /states": func(*http.Request) (any, error) { return d.states(), nil },
		"POST /order": func(r *http.Request) (any, error) {
			var o order
			if err := json.NewDecoder(r.Body).Decode(&o); err != nil {
				return nil, err
			}
			err := d.take(o)
			return d.states(), err
		},
		"POST /test": func(r *http.Request) (any, error) {
			var pin string
			if err := json.NewDecoder(r.Body).Decode(&pin); err != nil {
				return nil, err
			}
			return struct{}{}, d.test(pin)
		},
	}
}
