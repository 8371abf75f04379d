// Package exporter serves a daemon's status to monitoring systems: Prometheus
// metrics and a health check. docs/reference/plant.md describes both.
package exporter

import (
	"net/http"
	"time"

	"edged/internal/control"
)

// answerTimeout ends a request that waits for a stuck disk.
const answerTimeout = 5 * time.Second

// Metrics serves the status in Prometheus's format. A scrape fails if status does.
func Metrics(status func() (control.Status, error)) http.Handler {
	return http.TimeoutHandler(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		now, err := status()
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		out := exposition{}
		scope{out: out, prefix: "edged_"}.daemon(now)
		for _, b := range now.Bearings {
			scope{out: out, prefix: "edged_bearing_"}.with("bearing", b.Name).bearing(b)
		}
		w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
		_, _ = w.Write(out.text()) // fails only if the client has gone
	}), answerTimeout, "the daemon gave no status in "+answerTimeout.String())
}
