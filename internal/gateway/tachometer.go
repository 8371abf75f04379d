package gateway

import (
	"encoding/json"
	"log/slog"
	"math"
	"slices"
	"sync"
	"time"

	"edged/health"
	"edged/systemd"
)

const (
	// A speed stands for this long, or for two snapshots. Then the drive's lines take over.
	speedStandsFor = 2 * time.Minute
	// mostReports of a snapshot are kept, and the rest take their places in turn.
	mostReports = 4096
	fastestRPM  = 1e6
)

// tachometer gathers the speeds that machines report over MQTT.
type tachometer struct {
	log       *slog.Logger
	standsFor time.Duration

	mu     sync.Mutex // guards topics
	topics map[string]*reports
}

// reports are one topic's since the last snapshot, after the one that stood then.
type reports struct {
	rpms   []float64
	count  int
	newest float64
	at     time.Time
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

func (t *tachometer) hear(topic string, payload []byte, now time.Time) {
	rpm, ok := parseRPM(payload)
	if !ok {
		say(t.log.With(systemd.Subject("speed topic")), slog.LevelWarn,
			`The speed topic %q has %.40q, which is no speed and is ignored. Publish rpm as 29.8 or as {"rpm": 29.8}.`, topic, payload)
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	r := t.topics[topic]
	if r == nil {
		r = new(reports)
		t.topics[topic] = r
	}
	if len(r.rpms) < mostReports {
		r.rpms = append(r.rpms, rpm)
	} else {
		r.rpms[r.count%mostReports] = rpm
	}
	r.count, r.newest, r.at = r.count+1, rpm, now
}

// take returns each topic's range since the last call. It leaves out the highest
// and the lowest tenth, where a noisy sensor's slips lie.
func (t *tachometer) take(now time.Time) map[string]*health.RPM {
	t.mu.Lock()
	defer t.mu.Unlock()
	ranges := map[string]*health.RPM{}
	for topic, r := range t.topics {
		if now.Sub(r.at) > t.standsFor {
			delete(t.topics, topic)
			continue
		}
		slices.Sort(r.rpms)
		tenth := len(r.rpms) / 10
		ranges[topic] = &health.RPM{Low: r.rpms[tenth], High: r.rpms[len(r.rpms)-1-tenth]}
		r.rpms = append(r.rpms[:0], r.newest)
	}
	return ranges
}
