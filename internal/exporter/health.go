package exporter

import (
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"edged/health"
	"edged/internal/control"
	"edged/internal/plant"
)

// verdict is the body of a health check.
type verdict struct {
	Watching bool `json:"watching"`
	// Reasons say why not. Warnings are troubles in spite of which the watch goes on.
	Reasons  []string `json:"reasons"`
	Warnings []string `json:"warnings"`
}

// Health answers 200 while every bearing is being watched, whatever its stage, and
// otherwise 503.
func Health(status func() (control.Status, error), snapshot time.Duration) http.Handler {
	stuck, _ := json.Marshal(verdict{Reasons: []string{fmt.Sprintf("the daemon gave no status in %s", answerTimeout)},
		Warnings: []string{}}) // strings always encode
	check := http.TimeoutHandler(probe{status, snapshot}, answerTimeout, string(stuck))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Cache-Control", "no-store")
		check.ServeHTTP(w, r)
	})
}

type probe struct {
	status   func() (control.Status, error)
	snapshot time.Duration
}

func (p probe) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	v := verdict{Reasons: []string{}, Warnings: []string{}}
	switch status, err := p.status(); {
	case err != nil:
		v.Reasons = append(v.Reasons, "the daemon has no status: "+err.Error())
	case status.SilenceS == nil:
		v.Reasons = append(v.Reasons, "there has been no reading since the start")
		v.judgeDaemon(status)
	case *status.SilenceS > plant.LongestSilence(p.snapshot).Seconds():
		silence := time.Duration(*status.SilenceS) * time.Second
		v.Reasons = append(v.Reasons,
			fmt.Sprintf("there has been no reading for %s, and one is due every %s", silence, p.snapshot))
		v.judgeDaemon(status)
	default:
		v.judgeDaemon(status)
		v.judgeSensors(status.Bearings)
	}
	v.Watching = len(v.Reasons) == 0
	if !v.Watching {
		w.WriteHeader(http.StatusServiceUnavailable)
	}
	_ = json.NewEncoder(w).Encode(v) // fails only if the client has gone
}

func (v *verdict) judgeDaemon(status control.Status) {
	if status.Outage != nil {
		v.Reasons = append(v.Reasons, "no samples come: "+*status.Outage)
	}
	if status.StoreTrouble != nil {
		v.Warnings = append(v.Warnings, "the disk is not being written: "+*status.StoreTrouble)
	}
	if status.RelayTrouble != nil {
		v.Warnings = append(v.Warnings, "the relays do not follow the verdict: "+*status.RelayTrouble)
	}
	if status.Broker != "" && !status.Connected {
		v.Warnings = append(v.Warnings,
			fmt.Sprintf("the MQTT broker is unreachable, and %d messages wait", status.Backlog))
	}
	v.Warnings = append(v.Warnings, status.DeliveryTroubles...)
	if status.Model == "" {
		v.Warnings = append(v.Warnings, "no model is loaded, so there is no remaining life")
	}
}

func (v *verdict) judgeSensors(bearings []control.Bearing) {
	for _, b := range bearings {
		switch r := b.Latest; {
		case r == nil:
			v.Reasons = append(v.Reasons, b.Name+" has no reading yet")
		case r.ConditionCode == int(health.SensorFault):
			v.Reasons = append(v.Reasons, r.Summary())
		case r.FaultyChannels > 0:
			v.Warnings = append(v.Warnings, r.Summary())
		}
	}
}
