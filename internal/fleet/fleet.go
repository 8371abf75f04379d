// Package fleet lists every gateway's bearings from what a broker retains, the worst first.
package fleet

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"edged/health"
	"edged/internal/monitor"
	"edged/publish"
)

const (
	// mostTopics and mostReadingBytes bound the memory that a broker can make it take.
	mostTopics       = 20_000
	mostReadingBytes = 32 << 10
	// clockSlack is how far ahead of this machine's a gateway's clock may be.
	clockSlack = time.Minute
)

// The states of a Row. In any but Live, its reading says nothing of the present.
const (
	Live       = "live"
	Offline    = "offline"
	Stale      = "stale"
	NoReading  = "no_reading"
	Unreadable = "unreadable"
)

// Row is one bearing, or a gateway that has published none.
type Row struct {
	Gateway string  `json:"gateway"`
	Bearing *string `json:"bearing"`
	State   string  `json:"state"`
	// AgeS is nil without a reading, and if its time lies in the future.
	AgeS *float64 `json:"age_s"`
	// Latest is the reading as it was published.
	Latest json.RawMessage `json:"latest"`

	reading *monitor.Reading
}

// Fleet collects notices. It is safe for concurrent use.
type Fleet struct {
	staleAfter time.Duration

	mu       sync.Mutex // guards the rest
	online   map[string]bool
	bearings map[[2]string]heard
	overflow bool
}

// heard is a bearing's newest message. Its reading is nil if it is unreadable.
type heard struct {
	payload []byte
	reading *monitor.Reading
	// at is its arrival if that was live, which needs no trust in the gateway's clock. Otherwise it is its own time.
	at time.Time
}

// New returns a Fleet in which a reading is stale after this long.
func New(staleAfter time.Duration) *Fleet {
	return &Fleet{staleAfter: staleAfter, online: map[string]bool{}, bearings: map[[2]string]heard{}}
}

// Hear takes a message.
func (f *Fleet) Hear(n publish.Notice) {
	f.mu.Lock()
	defer f.mu.Unlock()
	key := [2]string{n.Gateway, n.Bearing}
	switch {
	case len(n.Payload) == 0 && n.Bearing == "":
		delete(f.online, n.Gateway)
	case len(n.Payload) == 0:
		delete(f.bearings, key)
	case len(f.online)+len(f.bearings) > mostTopics:
		f.overflow = true
	case n.Bearing == "":
		f.online[n.Gateway] = n.Online()
	default:
		f.bearings[key] = parse(n)
	}
}

func parse(n publish.Notice) heard {
	var r monitor.Reading
	if len(n.Payload) > mostReadingBytes || json.Unmarshal(n.Payload, &r) != nil {
		return heard{}
	}
	at, err := time.Parse(time.RFC3339, r.Time)
	if err != nil || r.Schema != monitor.Schema || r.Stage == "" {
		return heard{}
	}
	if !n.Retained {
		at = time.Now()
	}
	return heard{n.Payload, &r, at}
}

// Rows returns the list. It gives none that is incomplete, since the worst may be missing.
func (f *Fleet) Rows() ([]Row, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.overflow {
		return nil, fmt.Errorf("the broker has over %d gateways and bearings, which is the limit", mostTopics)
	}
	rows, listed := []Row{}, map[string]bool{}
	for key, h := range f.bearings {
		rows = append(rows, f.row(key[0], key[1], h))
		listed[key[0]] = true
	}
	for gateway, online := range f.online {
		if !listed[gateway] {
			rows = append(rows, Row{Gateway: gateway, State: map[bool]string{true: NoReading, false: Offline}[online]})
		}
	}
	slices.SortFunc(rows, worstFirst)
	return rows, nil
}

func (f *Fleet) row(gateway, bearing string, h heard) Row {
	row := Row{Gateway: gateway, Bearing: &bearing, State: Live, Latest: h.payload, reading: h.reading}
	age := time.Since(h.at)
	if h.reading != nil && age > -clockSlack {
		row.AgeS = new(math.Round(max(age, 0).Seconds()))
	}
	online, hasStatus := f.online[gateway]
	switch {
	case hasStatus && !online:
		row.State = Offline
	case h.reading == nil:
		row.State = Unreadable
	case row.AgeS == nil || age > f.staleAfter:
		row.State = Stale
	}
	return row
}

// watched is false where the bearing may be worse than it is listed.
func (r Row) watched() bool {
	return r.State == Live && r.reading.ConditionCode != int(health.SensorFault) && r.reading.FaultyChannels == 0
}

// urgency puts an alarm first even if it is old, and then what nobody watches.
func (r Row) urgency() int {
	switch {
	case r.reading != nil && r.reading.StageCode >= int(health.Degrading):
		return r.reading.StageCode
	case !r.watched():
		return 1
	}
	return 0
}

func (r Row) rulHours() float64 {
	if r.reading == nil || r.reading.RULHours == nil {
		return math.Inf(1)
	}
	return *r.reading.RULHours
}

func worstFirst(a, b Row) int {
	return cmp.Or(
		cmp.Compare(b.urgency(), a.urgency()),
		cmp.Compare(a.rulHours(), b.rulHours()),
		cmp.Compare(a.Gateway, b.Gateway),
		cmp.Compare(text(a.Bearing), text(b.Bearing)))
}
