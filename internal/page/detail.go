package page

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"edged/internal/monitor"
	"edged/internal/plant"
	"edged/internal/store"
	"edged/internal/waveform"
	"edged/internal/web"
)

const (
	// mostEvents are listed of each kind.
	mostEvents = 50
	// mostCaptures are listed for each reason.
	mostCaptures = 30
)

// detail is all that the page shows of one life of a bearing, beyond its status.
type detail struct {
	Lives   []life `json:"lives"`
	Life    int    `json:"life"`
	Channel int    `json:"channel"`
	// LastRunning holds the figures while the machine rests, and once the life is over.
	LastRunning *monitor.Reading `json:"last_running"`
	// Trend spans the life or its last hours.
	Trend     []point           `json:"trend"`
	FloorDB   int               `json:"floor_db"`
	NyquistHz float64           `json:"nyquist_hz"`
	Events    []json.RawMessage `json:"events"`
	Spectra   *spectra          `json:"spectra"`
	Captures  []capture         `json:"captures"`
}

type life struct {
	Number int            `json:"number"`
	End    *monitor.Event `json:"end"`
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

// choice is what a browser asks for. With 0 hours, that is the whole life.
type choice struct{ life, channel, hours int }

func parseChoice(query url.Values, b *bearing, presentLife int) (c choice, err error) {
	number := func(key string, usual int) (int, error) {
		n, err := strconv.ParseUint(cmp.Or(query.Get(key), strconv.Itoa(usual)), 10, 20)
		if err != nil {
			return 0, refusal{http.StatusBadRequest, key + " must be a whole number up to a million"}
		}
		return int(n), nil
	}
	c.life, err = number("life", presentLife)
	if err != nil {
		return c, err
	}
	c.hours, err = number("hours", 0)
	if err != nil {
		return c, err
	}
	c.channel, err = number("channel", b.Channels[0])
	if err == nil && !slices.Contains(b.Channels, c.channel) {
		err = refusal{http.StatusBadRequest, fmt.Sprintf("channel must be one of %v", b.Channels)}
	}
	return c, err
}

func (p *Page) detail(b *bearing, query url.Values) (d detail, err error) {
	present := p.opts.Gateway.Present(b.Name)
	c, err := parseChoice(query, b, present.Life)
	if err != nil {
		return d, err
	}
	d = detail{Life: c.life, Channel: c.channel, FloorDB: web.FloorDB, NyquistHz: p.opts.RateHz / 2}
	err = p.opts.Gateway.Store().View(func(v store.View) error { return p.readHistory(&d, v, b, c, present) })
	if err != nil {
		return d, err
	}
	if !slices.ContainsFunc(d.Lives, func(l life) bool { return l.Number == c.life }) {
		return d, refusal{http.StatusNotFound, fmt.Sprintf("%s has no life %d", b.Name, c.life)}
	}
	captures, err := waveform.List(p.opts.StateDir, b.Name)
	d.Captures, d.Spectra = newestCaptures(captures), p.spectra(b, c.channel, c.life, captures)
	return d, err
}

// readHistory fills in only the Lives if the one that is chosen is not among them.
func (p *Page) readHistory(d *detail, v store.View, b *bearing, c choice, present plant.Present) error {
	spans, err := v.Spans(b.Name, present.Seq)
	if err != nil {
		return err
	}
	spans[len(spans)-1].Number = present.Life // a store that was rebuilt from its state backup has lost the resets
	for _, s := range spans {
		d.Lives = append(d.Lives, life{s.Number, s.End})
	}
	at := slices.IndexFunc(spans, func(s store.Span) bool { return s.Number == c.life })
	if at < 0 {
		return nil
	}
	span, from := spans[at], int64(1)
	if c.hours > 0 {
		from = span.LastSeq - int64(float64(c.hours)/p.opts.Snapshot.Hours())
	}
	d.Trend, err = b.trend(v, span, from, c.channel)
	if err != nil {
		return err
	}
	d.LastRunning, err = b.lastRunning(v, span)
	if err != nil {
		return err
	}
	d.Events, err = v.Events(span, mostEvents)
	return err
}

func (b *bearing) lastRunning(v store.View, span store.Span) (*monitor.Reading, error) {
	if heard := b.lastHeard(span.Number); heard != nil {
		return &heard.Reading, nil
	}
	return v.LastRunning(span)
}

func newestCaptures(all []waveform.Capture) (newest []capture) {
	listed := map[string]int{}
	for _, c := range slices.Backward(all) {
		listed[c.Reason]++
		if listed[c.Reason] <= mostCaptures {
			newest = append(newest, capture{c.File, c.Reason, c.Stage, c.Life, c.Time, c.Bytes})
		}
	}
	return newest
}
