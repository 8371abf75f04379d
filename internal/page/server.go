package page

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"golang.org/x/net/netutil"
)

const retry = 2 * time.Second

// KeepServing answers at an address until its result is called. If that cannot be
// had, as when its port is taken, it says so once and goes on trying.
func (p *Page) KeepServing(address string, log *slog.Logger) (stop func()) {
	listen := func() (net.Listener, error) {
		listener, err := net.Listen("tcp", address)
		if err == nil {
			log.Info(fmt.Sprintf("The status page is at http://%s/", listener.Addr()))
		}
		return listener, err
	}
	listener, err := listen()
	if err != nil {
		log.Warn(fmt.Sprintf("The status page cannot be served: %v. Monitoring goes on, "+
			"and edged keeps trying: free that address, or change page.listen.", err))
	}
	server := &http.Server{
		ReadTimeout: readTimeout, WriteTimeout: writeTimeout, IdleTimeout: idleTimeout, MaxHeaderBytes: mostHeaderBytes,
	}
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		for ; err != nil; listener, err = listen() {
			select {
			case <-ctx.Done():
				return
			case <-time.After(retry):
			}
		}
		server.Handler = guard(p.routes(), listener.Addr().(*net.TCPAddr).IP.IsLoopback())
		_ = server.Serve(netutil.LimitListener(listener, mostConnections)) // it outlasts passing errors
	}()
	return func() {
		cancel()
		_ = server.Close() // nothing can be done about a listener that does not close
		p.mu.Lock()
		defer p.mu.Unlock()
		p.stopped = true
	}
}
