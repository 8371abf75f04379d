// Package control is the Unix socket through which commands reach a running
// daemon: HTTP with JSON bodies, guarded by the socket's file permissions.
package control

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"edged/internal/monitor"
	"edged/internal/waveform"
)

const (
	socketName = "control.sock"
	// timeout allows for a reload on a slow gateway.
	timeout         = 30 * time.Second
	retry           = 2 * time.Second
	maxRequestBytes = 16 << 10
)

// ErrNoDaemon means that nothing listens on the socket.
var ErrNoDaemon = errors.New("no daemon answers")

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
	// Broker is empty when nothing is published.
	Broker    string `json:"broker"`
	Connected bool   `json:"connected"`
	Backlog   int64  `json:"backlog"`
	// DeliveryTroubles say what goes wrong although the broker is connected.
	DeliveryTroubles []string  `json:"delivery_troubles"`
	Bearings         []Bearing `json:"bearings"`
}

// Bearing holds a bearing's newest reading, or nil before its first.
type Bearing struct {
	Name   string           `json:"name"`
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

// atSocket calls use with the socket's address. That goes through the folder's
// descriptor, because an address has room for only 107 bytes of path.
func atSocket(stateDir string, use func(address string) error) error {
	dir, err := os.Open(stateDir)
	if err != nil {
		return err
	}
	defer dir.Close()
	return use(fmt.Sprintf("/proc/self/fd/%d/%s", dir.Fd(), socketName))
}

// KeepServing answers on the socket in stateDir until its result is called, and waits for a
// disk that has no room for it. The caller must hold that folder's store, which
// proves that any socket left there is stale.
func KeepServing(stateDir string, daemon Daemon, log *slog.Logger) func() {
	stop, err := serve(stateDir, daemon)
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
				stop, _ = serve(stateDir, daemon)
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

func serve(stateDir string, daemon Daemon) (stop func(), err error) {
	path := filepath.Join(stateDir, socketName)
	_ = os.Remove(path) // listening reports what is still in the way
	var listener *net.UnixListener
	err = atSocket(stateDir, func(address string) (err error) {
		listener, err = net.ListenUnix("unix", &net.UnixAddr{Name: address})
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot open the control socket %s: %w", path, err)
	}
	listener.SetUnlinkOnClose(false)
	if err := os.Chmod(path, 0o660); err != nil {
		return nil, errors.Join(err, listener.Close())
	}

	server := &http.Server{Handler: routes(daemon), ReadTimeout: timeout, WriteTimeout: timeout}
	go func() { _ = server.Serve(listener) }()
	return func() {
		_ = server.Close()
		_ = os.Remove(path)
	}, nil
}

func routes(daemon Daemon) http.Handler {
	mux := http.NewServeMux()
	handle := func(pattern string, answer func(*http.Request) (any, error)) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			result, err := answer(r)
			if err != nil {
				http.Error(w, err.Error(), http.StatusUnprocessableEntity)
				return
			}
			_ = json.NewEncoder(w).Encode(result) // fails only if the client has gone
		})
	}
	handle("GET /status", func(*http.Request) (any, error) { return daemon.Status() })
	handle("POST /reload", func(r *http.Request) (any, error) {
		if err := daemon.Reload(r.Context()); err != nil {
			return nil, err
		}
		return daemon.Status()
	})
	handle("POST /action", func(r *http.Request) (any, error) {
		var action monitor.Action
		if err := json.NewDecoder(r.Body).Decode(&action); err != nil {
			return nil, err
		}
		return daemon.Apply(r.Context(), action)
	})
	handle("POST /capture", func(r *http.Request) (any, error) { return daemon.Capture(r.Context(), r.URL.Query().Get("bearing")) })
	return http.MaxBytesHandler(mux, maxRequestBytes)
}

// GetStatus asks the daemon that uses stateDir.
func GetStatus(stateDir string) (Status, error) {
	return ask[Status](stateDir, http.MethodGet, "status", nil)
}

// Reload has that daemon take the bundle that its config names, and returns its status then.
func Reload(stateDir string) (Status, error) {
	return ask[Status](stateDir, http.MethodPost, "reload", nil)
}

// Apply has that daemon carry out an ack or a reset.
func Apply(stateDir string, action monitor.Action) ([]monitor.Event, error) {
	if err := action.Check(); err != nil {
		return nil, err
	}
	body, err := json.Marshal(action)
	if err != nil {
		return nil, err
	}
	return ask[[]monitor.Event](stateDir, http.MethodPost, "action", body)
}

// Capture has that daemon save a bearing's newest signal.
func Capture(stateDir, bearing string) (waveform.Capture, error) {
	return ask[waveform.Capture](stateDir, http.MethodPost, "capture?bearing="+url.QueryEscape(bearing), nil)
}

func ask[T any](stateDir, method, command string, body []byte) (answer T, err error) {
	dial := func(ctx context.Context, _, _ string) (conn net.Conn, err error) {
		err = atSocket(stateDir, func(address string) (err error) {
			conn, err = new(net.Dialer).DialContext(ctx, "unix", address)
			return err
		})
		return conn, err
	}
	client := http.Client{Timeout: timeout, Transport: &http.Transport{DialContext: dial, DisableKeepAlives: true}}
	request, err := http.NewRequest(method, "http://edged/"+command, bytes.NewReader(body))
	if err != nil {
		return answer, err
	}
	response, err := client.Do(request)
	path := filepath.Join(stateDir, socketName)
	if errors.Is(err, fs.ErrPermission) {
		return answer, fmt.Errorf("no permission to use %s: run this as the daemon's user or group, or as root", path)
	}
	if err != nil {
		return answer, fmt.Errorf("%w at %s: see `systemctl status edged`, or start `edged run` with this config", ErrNoDaemon, path)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		reason, _ := io.ReadAll(response.Body)
		return answer, fmt.Errorf("the daemon answers: %s", strings.TrimSpace(string(reason)))
	}
	err = json.NewDecoder(response.Body).Decode(&answer)
	return answer, err
}
