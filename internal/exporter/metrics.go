// Package exporter serves a daemon's status to monitoring systems: Prometheus
// metrics and a health check. docs/reference/plant.md describes both.
package exporter

import (
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"edged/internal/control"
)

// answerTimeout ends a request that waits for a stuck disk.
const answerTimeout = 5 * time.Second

// Metrics serves the status in Prometheus's format. A scrape fails if status does.
func Metrics(status func() (control.Status, error)) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collector(status))
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{Timeout: answerTimeout, DisableCompression: true})
}

// collector makes the series of one status.
type collector func() (control.Status, error)

// Describe leaves the collector unchecked, since its series come and go with what is known.
func (collector) Describe(chan<- *prometheus.Desc) {}

func (status collector) Collect(out chan<- prometheus.Metric) {
	now, err := status()
	if err != nil {
		out <- prometheus.NewInvalidMetric(prometheus.NewInvalidDesc(err), err)
		return
	}
	scope{out: out, prefix: "edged_"}.daemon(now)
	for _, b := range now.Bearings {
		scope{out: out, prefix: "edged_bearing_"}.with("bearing", b.Name).bearing(b)
	}
}
