package page

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"edged/internal/modelinput"
	"edged/internal/monitor"
	"edged/internal/store"
	"edged/internal/waveform"
	"edged/internal/web"
)

const (
	// A chart is about this many pixels wide.
	mostPoints = 480
	// mostWornPoints are added from the onset on, which may be a sliver of a long life.
	mostWornPoints = 120
	mostEvents     = 50
	// mostCaptures are listed for each reason.
	mostCaptures = 30
)

// detail is all that the page shows of one bearing, beyond its status.
type detail struct {
	Channels []int `json:"channels"`
	Channel  int   `json:"channel"`
	// Trend spans the life or its last hours, and Worn the part of that after the onset.
	Trend      []point           `json:"trend"`
	Worn       []point           `json:"worn"`
	FloorDB    int               `json:"floor_db"`
	NyquistHz  float64           `json:"nyquist_hz"`
	StageEvent *json.RawMessage  `json:"stage_event"`
	Events     []json.RawMessage `json:"events"`
	Spectra    *spectra          `json:"spectra"`
	Captures   []capture         `json:"captures"`
}

// point is what the charts need of a reading.
type point struct {
	Seq          int64    `json:"seq"`
	RunningHours float64  `json:"running_hours"`
	Condition    string   `json:"condition"`
	HI           *float32 `json:"hi,omitempty"`
	RULHours     *float32 `json:"rul_hours,omitempty"`
	RULHoursLow  *float32 `json:"rul_hours_low,omitempty"`
	RULHoursHigh *float32 `json:"rul_hours_high,omitempty"`
	// Levels holds one channel's bands above FloorDB, or is nil if that was faulty.
	Levels []byte `json:"levels,omitempty"`
}

// capture leaves out where the file lies.
type capture struct {
	File   string    `json:"file"`
	Reason string    `json:"reason"`
	Stage  string    `json:"stage"`
	Life   int       `json:"life"`
	Time   time.Time `json:"time"`
	Bytes  int64     `json:"bytes"`
}

func (p *Page) detail(b *bearing, query url.Values) (d detail, err error) {
	d = detail{Channels: b.channels, FloorDB: web.FloorDB, NyquistHz: p.opts.RateHz / 2}
	d.Channel, err = strconv.Atoi(cmp.Or(query.Get("channel"), strconv.Itoa(b.channels[0])))
	if err != nil || !slices.Contains(b.channels, d.Channel) {
		return d, refusal{http.StatusBadRequest, fmt.Sprintf("channel must be one of %v", b.channels)}
	}
	hours, err := strconv.ParseUint(cmp.Or(query.Get("hours"), "0"), 10, 20)
	if err != nil {
		return d, refusal{http.StatusBadRequest, "hours must be a whole number up to a million, or 0 for the whole life"}
	}
	var latest monitor.Header
	if text := p.opts.Gateway.Store().Latest(b.name); text != nil {
		if err := json.Unmarshal(text, &latest); err != nil {
			return d, err
		}
	}
	from := int64(1)
	if hours > 0 {
		from = max(latest.Seq-int64(float64(hours)/p.opts.Snapshot.Hours()), from)
	}
	captures, err := waveform.List(p.opts.StateDir, b.name)
	if err != nil {
		return d, err
	}
	d.Captures, d.Spectra = newestCaptures(captures), p.spectra(b, d.Channel, latest.Life, captures)
	err = p.opts.Gateway.Store().View(func(v store.View) error { return d.readHistory(v, b, latest, from) })
	return d, err
}

func (d *detail) readHistory(v store.View, b *bearing, latest monitor.Header, from int64) (err error) {
	sample := func(most int, levels func([]float32) []byte) (points []point, err error) {
		err = v.Sample(b.name, latest.Life, from, latest.Seq, most, func(row store.Row) error {
			points = append(points, point{Levels: levels(row.Bands)})
			return json.Unmarshal(row.Reading, &points[len(points)-1])
		})
		return points, err
	}
	if d.Trend, err = sample(mostPoints, func(bands []float32) []byte { return b.levels(bands, d.Channel) }); err != nil {
		return err
	}
	if first := slices.IndexFunc(d.Trend, func(p point) bool { return p.RULHours != nil }); first >= 0 {
		from = d.Trend[max(first-1, 0)].Seq
		if d.Worn, err = sample(mostWornPoints, func([]float32) []byte { return nil }); err != nil {
			return err
		}
	}
	if d.StageEvent, err = v.StageEvent(b.name); err != nil {
		return err
	}
	d.Events, err = v.Events(b.name, mostEvents)
	return err
}

// levels returns nil also for bands from a time when the bearing had more channels or fewer.
func (b *bearing) levels(bands []float32, channel int) []byte {
	at := slices.Index(b.channels, channel) * modelinput.Bands
	if len(bands) != len(b.channels)*modelinput.Bands || math.IsNaN(float64(bands[at])) {
		return nil
	}
	return web.Levels(bands[at:][:modelinput.Bands])
}

func newestCaptures(all []waveform.Capture) (newest []capture) {
	listed := map[string]int{}
	for _, c := range slices.Backward(all) {
		if listed[c.Reason]++; listed[c.Reason] <= mostCaptures {
			newest = append(newest, capture{c.File, c.Reason, c.Stage, c.Life, c.Time, c.Bytes})
		}
	}
	return newest
}
