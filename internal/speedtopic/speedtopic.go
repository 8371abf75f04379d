// Package speedtopic takes a machine's speed from the MQTT topic on which it reports that.
package speedtopic

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"math"
	"sync"
	"time"

	"edged/motion"
	"edged/systemd"
)

const (
	// A speed stands for this long, or for two snapshots. Then the drive's lines take over.
	speedStandsFor = 2 * time.Minute
	// mostReports of a snapshot are kept. Then every other one goes.
	mostReports = 4096
	fastestRPM  = 1e6
)

// Tachometer gathers the speeds that machines report over MQTT.
type Tachometer struct {
	log       *slog.Logger
	standsFor time.Duration

	mu      sync.Mutex // guards the rest
	topics  map[string][]report
	takenAt time.Time
}

// New takes the length of a snapshot.
func New(log *slog.Logger, snapshot time.Duration) *Tachometer {
	return &Tachometer{
		log: log.With(systemd.Subject("speed topic")), standsFor: max(speedStandsFor, 2*snapshot),
		topics: map[string][]report{},
	}
}

// report is a speed with the time that it came.
type report struct {
	rpm float64
	at  time.Time
}

// parseRPM reads a number, or an object with one as "rpm". A reversal is the same speed.
func parseRPM(payload []byte) (float64, bool) {
	var report struct{ RPM *json.Number }
	if json.Unmarshal(payload, &report.RPM) != nil {
		report.RPM = nil
		_ = json.Unmarshal(payload, &report) // leaves RPM nil or empty
	}
	if report.RPM == nil {
		return 0, false
	}
	rpm, err := report.RPM.Float64()
	return math.Abs(rpm), err == nil && math.Abs(rpm) <= fastestRPM
}

// Hear takes a message.
func (t *Tachometer) Hear(topic string, payload []byte, now time.Time) {
	rpm, ok := parseRPM(payload)
	if !ok {
		t.log.Warn(fmt.Sprintf(`The speed topic %q has %.40q, which is no speed and is ignored. `+
			`Publish rpm as 29.8 or as {"rpm": 29.8}.`, topic, payload))
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	reports := t.topics[topic]
	if len(reports) == mostReports {
		for i := range mostReports / 2 {
			reports[i] = reports[2*i]
		}
		reports = reports[:mostReports/2]
	}
	t.topics[topic] = append(reports, report{rpm, now})
}

// Take returns each topic's reports since the last call, after the one that stood then.
func (t *Tachometer) Take(now time.Time) map[string][]motion.Report {
	t.mu.Lock()
	defer t.mu.Unlock()
	all := map[string][]motion.Report{}
	for topic, reports := range t.topics {
		newest := reports[len(reports)-1]
		if now.Sub(newest.at) > t.standsFor {
			delete(t.topics, topic)
			continue
		}
		for _, r := range reports {
			// Before the first snapshot there is no telling, and all count as at its end.
			fraction := 1 - float64(now.Sub(r.at))/float64(max(now.Sub(t.takenAt), 1))
			all[topic] = append(all[topic], motion.Report{At: fraction, RPM: r.rpm})
		}
		t.topics[topic] = append(reports[:0], newest)
	}
	t.takenAt = now
	return all
}
