package eval

import (
	"bytes"
	"cmp"
	_ "embed" // the page
	"encoding/base64"
	"encoding/json"
	"errors"
	"html/template"
	"image/color"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"

	rul "edged/internal/hours"
	"edged/internal/modelinput"
)

// plotPoints keeps a life of years from making a page of megabytes.
const plotPoints = 500

var (
	//go:embed report.html
	pageText string
	page     = template.Must(template.New("report").Parse(pageText))

	// The first is for what the others are compared with.
	palette = []color.Color{color.Gray{Y: 0x99}, color.RGBA{G: 0x72, B: 0xB2, A: 0xFF}, color.RGBA{R: 0xD5, G: 0x5E, A: 0xFF}}
)

type section struct {
	Title string
	Plots []picture
}

type picture struct {
	Title string
	Data  template.URL
}

type series struct {
	name   string
	values []float64
}

// Write puts report.json and report.html into dir.
func (r *Report) Write(dir string) error {
	var d drawer
	var sections []section
	for _, s := range r.Lives {
		sections = append(sections, section{flagged(s.Name, s.Seen), d.life(s)})
	}
	losses := section{Title: "Losses in training"}
	for _, part := range slices.Sorted(maps.Keys(r.Losses)) {
		course := modelinput.Convert[float64](r.Losses[part])
		shares := floats.Span(make([]float64, max(len(course), 2)), 0, 1)[:len(course)]
		losses.Plots = append(losses.Plots, d.draw(part, "share of its steps", shares, false, series{}, series{"", course}))
	}
	var html bytes.Buffer
	pageErr := page.Execute(&html, map[string]any{"Method": r.Method, "Tables": r.Tables(), "Sections": append(sections, losses)})
	data, jsonErr := json.MarshalIndent(r, "", "  ")
	if err := errors.Join(d.err, pageErr, jsonErr, os.MkdirAll(dir, 0o755)); err != nil {
		return err
	}
	return errors.Join(os.WriteFile(filepath.Join(dir, "report.json"), append(data, '\n'), 0o644),
		os.WriteFile(filepath.Join(dir, "report.html"), html.Bytes(), 0o644))
}

// drawer gathers the errors of its plots.
type drawer struct{ err error }

func (d *drawer) life(s Score) []picture {
	const axis = "running hours"
	hours := s.each(func(hours float64) float64 { return hours })
	rms, hi, encoder := make([]float64, len(hours)), make([]float64, len(hours)), make([]float64, len(hours))
	for i, p := range s.life.Points {
		if rms[i] = p.RMS; p.Observation != nil {
			hi[i] = p.Observation.HI
		}
		if value := s.forecasts[i].HIEncoder; value != nil {
			encoder[i] = *value
		}
	}
	floats.Scale(1/floats.Max(rms), rms)
	pictures := []picture{d.draw("HI against RMS", axis, hours, true, series{"RMS / its highest", rms}, series{"hi", hi}, series{"hi_encoder", encoder})}
	if s.HIWSAN != nil {
		pictures = append(pictures, d.draw("Share of the life left", axis, hours, true, series{"truth", s.each(s.Left)}, series{"rul_hiwsan", s.shares(hiwsanOf)}))
	}
	if s.ASH != nil {
		pictures = append(pictures, d.draw("Share left after onset", axis, hours, true, series{"truth", s.each(s.LeftAfterOnset)}, series{"rul_ash", s.shares(ashOf)}))
	}
	if first := s.onsetIndex(); s.RULHours != nil && first < len(hours) {
		var truth, low, high []float64
		for i, f := range s.forecasts[first:] {
			interval := cmp.Or(f.Hours, new(rul.Interval))
			truth, low, high = append(truth, s.Hours-hours[first+i]), append(low, interval.Low), append(high, interval.High)
		}
		pictures = append(pictures, d.draw("Hours left", axis, hours[first:], false, series{"truth", truth}, series{"rul_hours_low", low}, series{"rul_hours_high", high}))
	}
	return pictures
}

// draw plots each series in its colour of the palette. Shares get an axis from 0 to 1.
func (d *drawer) draw(title, axis string, x []float64, shares bool, all ...series) picture {
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Legend.Left = title, axis, true
	for colour, s := range all {
		var points plotter.XYs
		for i, y := range s.values {
			if (len(x)-1-i)%(len(x)/plotPoints+1) == 0 {
				points = append(points, plotter.XY{X: x[i], Y: y})
			}
		}
		line, err := plotter.NewLine(points)
		if d.err = errors.Join(d.err, err); err != nil || len(points) == 0 {
			continue
		}
		line.Color = palette[colour]
		if p.Add(line); s.name != "" {
			p.Legend.Add(s.name, line)
			p.Legend.Top = s.values[0] < 0.5 // the corner that the lines leave free
		}
	}
	if shares {
		p.Y.Min, p.Y.Max = 0, 1
	}
	var svg bytes.Buffer
	canvas, err := p.WriterTo(11*vg.Centimeter, 7*vg.Centimeter, "svg")
	if err == nil {
		_, err = canvas.WriteTo(&svg)
	}
	d.err = errors.Join(d.err, err)
	return picture{title, template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(svg.Bytes()))}
}
