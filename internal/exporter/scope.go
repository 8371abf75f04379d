package exporter

import (
	"maps"

	"github.com/prometheus/client_golang/prometheus"
)

// scope collects the series that share a prefix and labels.
type scope struct {
	out    chan<- prometheus.Metric
	prefix string
	labels prometheus.Labels
}

func (s scope) with(label, value string) scope {
	labels := prometheus.Labels{label: value}
	maps.Copy(labels, s.labels)
	s.labels = labels
	return s
}

func (s scope) collect(kind prometheus.ValueType, name, help string, value float64) {
	desc := prometheus.NewDesc(s.prefix+name, help, nil, s.labels)
	metric, err := prometheus.NewConstMetric(desc, kind, value)
	if err != nil {
		metric = prometheus.NewInvalidMetric(desc, err)
	}
	s.out <- metric
}

func (s scope) counter(name, help string, value int64) {
	s.collect(prometheus.CounterValue, name, help, float64(value))
}

func (s scope) gauge(name, help string, value float64) {
	s.collect(prometheus.GaugeValue, name, help, value)
}

// ifKnown leaves the series out for nil. The unit is the value's own, in base units.
func (s scope) ifKnown(name, help string, value *float64, unit float64) {
	if value != nil {
		s.gauge(name, help, *value*unit)
	}
}

func (s scope) flag(name, help string, set bool) {
	s.gauge(name, help, map[bool]float64{true: 1}[set])
}

func widened(value *float32) *float64 {
	if value == nil {
		return nil
	}
	return new(float64(*value))
}
