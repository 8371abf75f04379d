package page

import (
	"encoding/json"
	"io"
	"mime"
	"net/http"
	"slices"

	"edged/internal/csvtable"
	"edged/internal/monitor"
	"edged/internal/store"
	"edged/internal/waveform"
)

const (
	// rowsAtOnce are read in one view, which ends before any is sent.
	rowsAtOnce = 256
	// Without a byteOrderMark, Excel does not take a file for UTF-8.
	byteOrderMark = "\ufeff"
)

func attach(w http.ResponseWriter, contentType, name string) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
}

func (p *Page) serveWaveform(w http.ResponseWriter, r *http.Request, b *bearing) error {
	captures, err := waveform.List(p.opts.StateDir, b.Name)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(captures, func(c waveform.Capture) bool { return c.File == r.PathValue("file") })
	if at < 0 {
		return refusal{http.StatusNotFound, "there is no such waveform: it may have made room for newer ones"}
	}
	attach(w, "audio/wav", b.Name+"_"+captures[at].File)
	http.ServeFile(w, r, captures[at].Path)
	return nil
}

func (p *Page) serveHistory(w http.ResponseWriter, r *http.Request, b *bearing) error {
	var model monitor.Reading
	for _, number := range slices.Sorted(slices.Values(b.Channels)) {
		model.ChannelFigures = append(model.ChannelFigures, monitor.ChannelFigures{Number: number})
	}
	return p.serveTable(w, r, b, "history", store.View.ReadingsAfter, model)
}

func (p *Page) serveEvents(w http.ResponseWriter, r *http.Request, b *bearing) error {
	return p.serveTable(w, r, b, "events", store.View.EventsAfter, monitor.Event{})
}

// serveTable streams messages as CSV, with a column for each key of the model.
func (p *Page) serveTable(w http.ResponseWriter, r *http.Request, b *bearing, name string,
	after func(store.View, string, int64, int) ([]store.Message, error), model any,
) error {
	keys, err := json.Marshal(model)
	if err != nil {
		return err
	}
	attach(w, "text/csv; charset=utf-8", b.Name+"_"+name+".csv")
	if r.Method == http.MethodHead {
		return nil
	}
	_, _ = io.WriteString(w, byteOrderMark) // the rows meet the same error
	table, err := csvtable.New(w, keys)
	for place, more := int64(0), true; more && err == nil; {
		var batch []store.Message
		err = p.opts.Gateway.Store().View(func(v store.View) (err error) {
			batch, err = after(v, b.Name, place, rowsAtOnce)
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
