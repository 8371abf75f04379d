package page

import (
	"cmp"
	"net/http"
	"slices"

	"edged/internal/advice"
	"edged/internal/control"
	"edged/internal/monitor"
)

// overview is what a browser asks for every few seconds.
type overview struct {
	control.Status
	// Bearings has the most urgent first.
	Bearings  []standing `json:"bearings"`
	SnapshotS float64    `json:"snapshot_s"`
	BudgetMS  float64    `json:"budget_ms"`
	Ended     bool       `json:"ended"`
}

// standing is a bearing with what to do about it.
type standing struct {
	control.Bearing
	ChannelNumbers []int    `json:"channel_numbers"`
	Life           int      `json:"life"`
	Resting        bool     `json:"resting"`
	Advice         string   `json:"advice"`
	Notices        []string `json:"notices"`
}

func (p *Page) standingOf(b control.Bearing) standing {
	now := p.opts.Gateway.Present(b.Name)
	s := standing{Bearing: b, ChannelNumbers: p.bearings[b.Name].Channels, Life: now.Life, Resting: now.Resting}
	if b.Latest != nil {
		s.Advice, s.Notices = advice.Action(now, *s.Latest), advice.Notices(now)
	}
	return s
}

func (p *Page) serveStatus(w http.ResponseWriter, _ *http.Request) (err error) {
	o := overview{SnapshotS: p.opts.Snapshot.Seconds(), BudgetMS: monitor.BudgetMS, Ended: p.ended.Load()}
	o.Status, err = p.status()
	if err != nil {
		return err
	}
	for _, b := range o.Status.Bearings {
		o.Bearings = append(o.Bearings, p.standingOf(b))
	}
	slices.SortStableFunc(o.Bearings, func(a, b standing) int {
		return advice.ByUrgency(*cmp.Or(a.Latest, new(monitor.Reading)), *cmp.Or(b.Latest, new(monitor.Reading)))
	})
	return writeJSON(w, o)
}
