package exporter

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// exposition holds each metric's lines in Prometheus's text format, by its name. It is
// written here because client_golang would take 4.6 MB of the daemon's memory.
type exposition map[string]*bytes.Buffer

func (e exposition) text() (text []byte) {
	for _, name := range slices.Sorted(maps.Keys(e)) {
		text = append(text, e[name].Bytes()...)
	}
	return text
}

// scope writes the series that share a prefix and labels.
type scope struct {
	out            exposition
	prefix, labels string
}

var labelEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func (s scope) with(label, value string) scope {
	s.labels += fmt.Sprintf(`,%s="%s"`, label, labelEscaper.Replace(value))
	return s
}

func (s scope) write(kind, name, help string, value float64) {
	name = s.prefix + name
	if s.out[name] == nil {
		s.out[name] = bytes.NewBufferString(fmt.Sprintf("# HELP %s %s\n# TYPE %[1]s %[3]s\n", name, help, kind))
	}
	labels := s.labels
	if labels != "" {
		labels = "{" + labels[1:] + "}"
	}
	fmt.Fprintf(s.out[name], "%s%s %g\n", name, labels, value)
}

func (s scope) counter(name, help string, value int64) {
	s.write("counter", name, help, float64(value))
}

func (s scope) gauge(name, help string, value float64) { s.write("gauge", name, help, value) }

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
