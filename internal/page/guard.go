package page

import (
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	// A browser keeps up to six connections, and lets all but one or two fall idle.
	mostConnections = 48
	idleTimeout     = 5 * time.Second
	readTimeout     = 5 * time.Second
	writeTimeout    = 30 * time.Second
	// mostHeaderBytes leaves room for the cookies of other programs on the same host.
	mostHeaderBytes = 16 << 10
	// Views of the history and downloads wait this long for their turn.
	gateTimeout              = time.Second
	mostViews, mostDownloads = 1, 2
)

var safetyHeaders = map[string]string{
	"Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; " +
		"connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; " +
		"require-trusted-types-for 'script'",
	"Cross-Origin-Resource-Policy": "same-origin",
	"X-Content-Type-Options":       "nosniff",
	"Referrer-Policy":              "no-referrer",
	"Cache-Control":                "no-store",
}

// guard keeps other web sites out. One of them could point its own name at
// loopback, so a page that is served there answers only to loopback's names.
func guard(next http.Handler, onLoopback bool) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		for name, value := range safetyHeaders {
			w.Header().Set(name, value)
		}
		host := (&url.URL{Host: r.Host}).Hostname()
		if onLoopback && !strings.EqualFold(host, "localhost") && !net.ParseIP(host).IsLoopback() {
			const reason = "page.listen is on loopback, so ask for this page as localhost or 127.0.0.1"
			return refusal{http.StatusForbidden, reason}
		}
		next.ServeHTTP(w, r)
		return nil
	}
}

// refusal is an error with its own status code.
type refusal struct {
	code   int
	reason string
}

func (r refusal) Error() string { return r.reason }

// handler returns an error only if it has written nothing.
type handler func(http.ResponseWriter, *http.Request) error

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	err := h(w, r)
	if refused, is := errors.AsType[refusal](err); is {
		http.Error(w, refused.reason, refused.code)
	} else if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
	}
}

// gate bounds how much work of one kind is done at once, by its capacity.
type gate chan struct{}

func (g gate) pass(work func() error) error {
	select {
	case g <- struct{}{}:
		defer func() { <-g }()
		return work()
	case <-time.After(gateTimeout):
		return refusal{http.StatusServiceUnavailable, "the gateway is busy with other requests: try again"}
	}
}

// deadlineWriter lets a download take any time, for as long as it moves.
type deadlineWriter struct{ http.ResponseWriter }

func (w deadlineWriter) Write(data []byte) (int, error) {
	deadline := time.Now().Add(writeTimeout)
	if err := http.NewResponseController(w.ResponseWriter).SetWriteDeadline(deadline); err != nil {
		return 0, err
	}
	return w.ResponseWriter.Write(data)
}
