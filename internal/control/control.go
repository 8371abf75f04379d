// Package control is the Unix socket through which commands reach a running
// daemon: HTTP with JSON bodies, guarded by the socket's file permissions.
package control

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"path/filepath"
	"time"

	"edged/internal/monitor"
	"edged/internal/waveform"
)

const retry = 2 * time.Second

// Status is a daemon's account of itself.
type Status struct {
	Gateway string `json:"gateway"`
	Version string `json:"version"`
	Source  string `json:"source"`
	// Outage says why no samples come, and is nil while they do.
	Outage *string `json:"outage"`
	// Model is empty while none can be loaded.
	Model string `json:"model"`
	// StoreTrouble says why the disk is not being written, and is nil while it is.
	StoreTrouble *string `json:"store_trouble"`
	Goroutines   int     `json:"goroutines"`
	// Readings counts those since the start, and BudgetOverruns those of them that were late.
	Readings       int64 `json:"readings"`
	BudgetOverruns int64 `json:"budget_overruns"`
	// SilenceS is the time since the newest of them by the monotonic clock, and nil before the first.
	SilenceS *float64 `json:"silence_s"`
	// Relays counts the config's. RelayTrouble says why they do not follow the verdict, and is nil while they do.
	Relays       int     `json:"relays"`
	RelayTrouble *string `json:"relay_trouble"`
	// Broker is empty when nothing is published.
	Broker    string `json:"broker"`
	Connected bool   `json:"connected"`
	Backlog   int64  `json:"backlog"`
	// DeliveryTroubles say what goes wrong although the broker is connected.
	DeliveryTroubles []string  `json:"delivery_troubles"`
	Bearings         []Bearing `json:"bearings"`
}

// Bearing is one bearing's part of a Status.
type Bearing struct {
	Name string `json:"name"`
	// Latest is the newest reading as any ack or reset since has left it, or nil before the first.
	Latest *monitor.Reading `json:"latest"`
	// Channels is nil until this run has sampled a snapshot, and while it cannot.
	Channels []monitor.Channel `json:"channels"`
	// LastAction is the event of the newest ack or reset, or nil.
	LastAction *monitor.Event `json:"last_action"`
}

// Daemon is what commands can ask of the process behind the socket.
type Daemon interface {
	Status() (Status, error)
	// Reload takes the model bundle that the config names now.
	Reload(context.Context) error
	// Apply carries out an ack or a reset, and returns its events.
	Apply(context.Context, monitor.Action) ([]monitor.Event, error)
	// Capture saves a bearing's newest signal. The name may be empty if there is only one.
	Capture(ctx context.Context, bearing string) (waveform.Capture, error)
}

// KeepServing answers on the socket in stateDir until its result is called, and waits for a
// disk that has no room for it. The caller must hold that folder's store, which
// proves that any socket left there is stale.
func KeepServing(stateDir string, daemon Daemon, log *slog.Logger) func() {
	stop, err := Serve(socketIn(stateDir), routes(daemon))
	if err == nil {
		return stop
	}
	log.Warn(fmt.Sprintf("%v. Until it can, `edged status`, `ack`, `reset`, `capture` and `reload` do not work.", err))
	quit, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		for stop == nil {
			select {
			case <-quit:
				return
			case <-time.After(retry):
				stop, _ = Serve(socketIn(stateDir), routes(daemon))
			}
		}
		<-quit
		stop()
	}()
	return func() {
		close(quit)
		<-done
	}
}

func socketIn(stateDir string) string { return filepath.Join(stateDir, "control.sock") }

func routes(daemon Daemon) Routes {
	return Routes{
		"GET /status": func(*http.Request) (any, error) { return daemon.Status() },
		"POST /reload": func(r *http.Request) (any, error) {
			if err := daemon.Reload(r.Context()); err != nil {
				return nil, err
			}
			return daemon.Status()
		},
		"POST /action": func(r *http.Request) (any, error) {
			var action monitor.Action
			if err := json.NewDecoder(r.Body).Decode(&action); err != nil {
				return nil, err
			}
			return daemon.Apply(r.Context(), action)
		},
		"POST /capture": func(r *http.Request) (any, error) {
			return daemon.Capture(r.Context(), r.URL.Query().Get("bearing"))
		},
	}
}

// GetStatus asks the daemon that uses stateDir.
func GetStatus(stateDir string) (Status, error) {
	return ask[Status](stateDir, "GET /status", nil)
}

// Reload has that daemon take the bundle that its config names, and returns its status then.
func Reload(stateDir string) (Status, error) {
	return ask[Status](stateDir, "POST /reload", nil)
}

// Apply has that daemon carry out an ack or a reset.
func Apply(stateDir string, action monitor.Action) ([]monitor.Event, error) {
	if err := action.Check(); err != nil {
		return nil, err
	}
	return ask[[]monitor.Event](stateDir, "POST /action", action)
}

// Capture has that daemon save a bearing's newest signal.
func Capture(stateDir, bearing string) (waveform.Capture, error) {
	return ask[waveform.Capture](stateDir, "POST /capture?bearing="+url.QueryEscape(bearing), nil)
}

func ask[T any](stateDir, pattern string, body any) (T, error) {
	answer, err := Ask[T](context.Background(), socketIn(stateDir), pattern, body)
	if errors.Is(err, ErrNoDaemon) {
		err = fmt.Errorf("%w: see `systemctl status edged`, or start `edged run` with this config", err)
	}
	return answer, err
}
