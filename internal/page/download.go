package page

import (
	"encoding/json"
	"mime"
	"net/http"
	"slices"

	"edged/internal/csvtable"
	"edged/internal/monitor"
	"edged/internal/store"
	"edged/internal/waveform"
)

// rowsAtOnce are read in one view, which ends before any is sent.
const rowsAtOnce = 256

func attach(w http.ResponseWriter, contentType, name string) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
}

func (p *Page) serveWaveform(w http.ResponseWriter, r *http.Request, b *bearing) error {
	captures, err := waveform.List(p.opts.StateDir, b.name)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(captures, func(c waveform.Capture) bool { return c.File == r.PathValue("file") })
	if at < 0 {
		return refusal{http.StatusNotFound, "there is no such waveform: it may have made room for newer ones"}
	}
	attach(w, "audio/wav", b.name+"_"+captures[at].File)
	http.ServeFile(w, r, captures[at].Path)
	return nil
}

func (p *Page) serveHistory(w http.ResponseWriter, r *http.Request, b *bearing) error {
	return p.serveTable(w, r, b, "history", store.View.ReadingsAfter, p.opts.Gateway.Store().Latest(b.name))
}

func (p *Page) serveEvents(w http.ResponseWriter, r *http.Request, b *bearing) error {
	return p.serveTable(w, r, b, "events", store.View.EventsAfter, emptyEvent)
}

var emptyEvent, _ = json.Marshal(monitor.Event{}) // it holds nothing that could fail

// serveTable streams messages as CSV, with a column for each key of the model.
func (p *Page) serveTable(w http.ResponseWriter, r *http.Request, b *bearing, name string,
	after func(store.View, string, int64, int) ([]store.Message, error), model []byte,
) error {
	if model == nil {
		return refusal{http.StatusNotFound, "there is no reading yet"}
	}
	attach(w, "text/csv; charset=utf-8", b.name+"_"+name+".csv")
	if r.Method == http.MethodHead {
		return nil
	}
	table, err := csvtable.New(w, model)
	for place, more := int64(0), true; more && err == nil; {
		var batch []store.Message
		err = p.opts.Gateway.Store().View(func(v store.View) (err error) {
			batch, err = after(v, b.name, place, rowsAtOnce)
			return err
		})
		for i := 0; i < len(batch) && err == nil; i++ {
			place, err = batch[i].Place, table.Write(batch[i].JSON)
		}
		more = len(batch) == rowsAtOnce
	}
	if err != nil {
		panic(http.ErrAbortHandler) // so that a part is not taken for the whole
	}
	_ = table.Flush() // fails only if the client has gone
	return nil
}
