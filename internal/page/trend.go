package page

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"edged/health"
	"edged/infer/modelinput"
	"edged/internal/store"
	"edged/internal/web"
)

const (
	// A chart is about this many pixels wide.
	mostPoints = 480
	// mostAlarmPoints are added from the first alarm on, which may be a sliver of a long life.
	mostAlarmPoints = 120
)

// point is what the charts need of a reading. An older release's lacks some of it.
type point struct {
	Seq          int64    `json:"seq"`
	RunningHours float64  `json:"running_hours"`
	StageCode    int      `json:"stage_code"`
	Condition    string   `json:"condition"`
	HI           *float32 `json:"hi,omitempty"`
	RULHours     *float32 `json:"rul_hours,omitempty"`
	RULHoursLow  *float32 `json:"rul_hours_low,omitempty"`
	RULHoursHigh *float32 `json:"rul_hours_high,omitempty"`
	BPFO         *float32 `json:"bpfo_g,omitempty"`
	BPFI         *float32 `json:"bpfi_g,omitempty"`
	BSF          *float32 `json:"bsf_g,omitempty"`
	FTF          *float32 `json:"ftf_g,omitempty"`
	GMF          *float32 `json:"gmf_g,omitempty"`
	// These are of one channel, whose number is left out of their keys.
	RMS         *float32 `json:"ch_rms_g,omitempty"`
	EnvelopeRMS *float32 `json:"ch_envelope_rms_g,omitempty"`
	Kurtosis    *float32 `json:"ch_kurtosis,omitempty"`
	// Levels holds its bands above FloorDB, or is nil if it was faulty.
	Levels []byte `json:"levels,omitempty"`
}

// trend samples a life from a seq on.
func (b *bearing) trend(v store.View, life store.Span, from int64, channel int) (points []point, err error) {
	ownKeys := fmt.Appendf(nil, `"ch%d_`, channel)
	add := func(row store.Row) error {
		points = append(points, point{Levels: b.levels(row.Bands, channel)})
		return json.Unmarshal(bytes.ReplaceAll(row.Reading, ownKeys, []byte(`"ch_`)), &points[len(points)-1])
	}
	if err := v.Sample(life, from, mostPoints, add); err != nil {
		return nil, err
	}
	alarm := slices.IndexFunc(points, func(p point) bool { return p.StageCode >= int(health.Degrading) })
	if alarm > 0 && len(points)-alarm < mostAlarmPoints/2 {
		from, points = points[alarm-1].Seq, points[:alarm-1]
		err = v.Sample(life, from, mostAlarmPoints, add)
	}
	return points, err
}

// levels returns nil also for bands from a time when the bearing had more channels or fewer.
func (b *bearing) levels(bands []float32, channel int) []byte {
	at := slices.Index(b.Channels, channel) * modelinput.Bands
	if len(bands) != len(b.Channels)*modelinput.Bands || math.IsNaN(float64(bands[at])) {
		return nil
	}
	return web.Levels(bands[at:][:modelinput.Bands])
}
