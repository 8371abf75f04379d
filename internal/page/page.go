// Package page serves the read-only status page, which docs/reference/service.md describes.
package page

import (
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"edged/internal/control"
	"edged/internal/exporter"
	"edged/internal/monitor"
	"edged/internal/plant"
	"edged/internal/store"
	"edged/internal/web"
)

//go:embed assets
var assets embed.FS

// Gateway is what the page asks of the one that it shows. Only Hear calls Signal.
type Gateway interface {
	Status() (control.Status, error)
	Present(bearing string) plant.Present
	Outcome(bearing string) *monitor.Outcome
	Signal(bearing string, channel int) [][]float32
	Store() *store.Store
}

// Opts sets up a Page.
type Opts struct {
	Gateway  Gateway
	Bearings []monitor.Settings
	StateDir string
	Snapshot time.Duration
	RateHz   float64
}

// Page shows a gateway that has a state folder. It is safe for concurrent use.
type Page struct {
	opts     Opts
	bearings map[string]*bearing
	ended    atomic.Bool

	mu      sync.RWMutex // guards stopped, and is held while the gateway is asked
	stopped bool
}

type bearing struct {
	monitor.Settings
	// heard is the newest evidence of the running machine, and earlier the last of the life before that.
	heard, earlier atomic.Pointer[evidence]
	// baseline and kept are what was last read of the waveforms on the disk.
	baseline, kept cached
}

// New returns a page that is not served yet.
func New(opts Opts) *Page {
	p := &Page{opts: opts, bearings: map[string]*bearing{}}
	for _, b := range opts.Bearings {
		p.bearings[b.Name] = &bearing{Settings: b}
	}
	return p
}

// End says that no more readings will come.
func (p *Page) End() { p.ended.Store(true) }

// status leaves a closed gateway alone, since a request that has timed out may still ask.
func (p *Page) status() (control.Status, error) {
	p.mu.RLock()
	defer p.mu.RUnlock()
	if p.stopped {
		return control.Status{}, errors.New("edged is exiting")
	}
	return p.opts.Gateway.Status()
}

// probedStatus gives the end of the source as an outage, so that no probe takes it for a watch.
func (p *Page) probedStatus() (control.Status, error) {
	status, err := p.status()
	if p.ended.Load() {
		status.Outage = new("the source has ended")
	}
	return status, err
}

func (p *Page) routes() http.Handler {
	files, _ := fs.Sub(assets, "assets") // the name is valid
	views, downloads := make(gate, mostViews), make(gate, mostDownloads)
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(files))
	mux.Handle("GET /web/", http.StripPrefix("/web", http.FileServerFS(web.Assets())))
	mux.Handle("GET /metrics", exporter.Metrics(p.probedStatus))
	mux.Handle("GET /health", exporter.Health(p.probedStatus, p.opts.Snapshot))
	mux.Handle("GET /status.json", handler(p.serveStatus))
	serveDetail := func(w http.ResponseWriter, r *http.Request, b *bearing) error {
		// The gate is left before the answer is sent, so that a slow client holds up no other.
		var d detail
		if err := views.pass(func() (err error) { d, err = p.detail(b, r.URL.Query()); return err }); err != nil {
			return err
		}
		return writeJSON(w, d)
	}
	mux.Handle("GET /bearings/{name}/detail.json", p.ofBearing(serveDetail))
	for pattern, serve := range map[string]bearingHandler{
		"history.csv": p.serveHistory, "events.csv": p.serveEvents, "waveforms/{file}": p.serveWaveform,
	} {
		inTurn := func(w http.ResponseWriter, r *http.Request, b *bearing) error {
			return downloads.pass(func() error { return serve(deadlineWriter{w}, r, b) })
		}
		mux.Handle("GET /bearings/{name}/"+pattern, p.ofBearing(inTurn))
	}
	return mux
}

type bearingHandler func(http.ResponseWriter, *http.Request, *bearing) error

func (p *Page) ofBearing(serve bearingHandler) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		b := p.bearings[r.PathValue("name")]
		if b == nil {
			return refusal{http.StatusNotFound, fmt.Sprintf("there is no bearing %q", r.PathValue("name"))}
		}
		return serve(w, r, b)
	}
}

func writeJSON(w http.ResponseWriter, value any) error {
	text, err := json.Marshal(value)
	if err == nil {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(text) // fails only if the client has gone
	}
	return err
}
