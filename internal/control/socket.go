package control

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const (
	// timeout allows for a reload on a slow gateway.
	timeout         = 30 * time.Second
	maxRequestBytes = 64 << 10
)

// ErrNoDaemon means that nothing listens on the socket.
var ErrNoDaemon = errors.New("no daemon answers")

// Routes holds the answer to each pattern, such as "GET /status".
type Routes map[string]func(*http.Request) (any, error)

// atSocket calls use with a socket's address. That goes through the folder's
// descriptor, because an address has room for only 107 bytes of path.
func atSocket(path string, use func(address string) error) error {
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer dir.Close()
	return use(fmt.Sprintf("/proc/self/fd/%d/%s", dir.Fd(), filepath.Base(path)))
}

// Serve answers on a socket until its result is called. It replaces any socket that is there.
func Serve(path string, routes Routes) (stop func(), err error) {
	_ = os.Remove(path) // listening reports what is still in the way
	var listener *net.UnixListener
	err = atSocket(path, func(address string) (err error) {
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

	server := &http.Server{Handler: routes.handler(), ReadTimeout: timeout, WriteTimeout: timeout}
	go func() { _ = server.Serve(listener) }()
	return func() {
		_ = server.Close()
		_ = os.Remove(path)
	}, nil
}

func (routes Routes) handler() http.Handler {
	mux := http.NewServeMux()
	for pattern, answer := range routes {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			result, err := answer(r)
			if err != nil {
				http.Error(w, err.Error(), http.StatusUnprocessableEntity)
				return
			}
			_ = json.NewEncoder(w).Encode(result) // fails only if the client has gone
		})
	}
	return http.MaxBytesHandler(mux, maxRequestBytes)
}

// Ask makes one request of a socket. Its pattern may have a query.
func Ask[T any](ctx context.Context, path, pattern string, body any) (answer T, err error) {
	dial := func(ctx context.Context, _, _ string) (conn net.Conn, err error) {
		err = atSocket(path, func(address string) (err error) {
			conn, err = new(net.Dialer).DialContext(ctx, "unix", address)
			return err
		})
		return conn, err
	}
	client := http.Client{Timeout: timeout, Transport: &http.Transport{DialContext: dial, DisableKeepAlives: true}}
	var text []byte
	if body != nil {
		text, err = json.Marshal(body)
		if err != nil {
			return answer, err
		}
	}
	method, target, _ := strings.Cut(pattern, " ")
	request, err := http.NewRequestWithContext(ctx, method, "http://edged"+target, bytes.NewReader(text))
	if err != nil {
		return answer, err
	}
	response, err := client.Do(request)
	if errors.Is(err, fs.ErrPermission) {
		return answer, fmt.Errorf("no permission to use %s: run this as the daemon's user or group, or as root", path)
	}
	if err != nil {
		return answer, fmt.Errorf("%w at %s", ErrNoDaemon, path)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		reason, _ := io.ReadAll(response.Body)
		return answer, fmt.Errorf("the daemon answers: %s", strings.TrimSpace(string(reason)))
	}
	err = json.NewDecoder(response.Body).Decode(&answer)
	return answer, err
}
