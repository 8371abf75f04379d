package eval

import (
	"bytes"
	_ "embed" // the page
	"encoding/json"
	"errors"
	"html/template"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot"

	"edged/infer/modelinput"
)

const ageAxis = "running hours"

var (
	//go:embed report.html
	pageText string
	page     = template.Must(template.New("report").Parse(pageText))
)

type section struct {
	Title string
	Plots []picture
}

// Write puts report.json and report.html into dir.
func (r *Report) Write(dir string) error {
	var sections []section
	var chartErr error
	addSection := func(title string, charts []*chart) {
		s := section{Title: title}
		for _, c := range charts {
			drawn, err := c.picture()
			s.Plots = append(s.Plots, drawn)
			chartErr = errors.Join(chartErr, err)
		}
		sections = append(sections, s)
	}
	for _, s := range r.Lives {
		addSection(flagged(s.Name, s.Seen), s.charts())
	}
	addSection("Losses in training", r.lossCharts())

	var html bytes.Buffer
	pageErr := page.Execute(&html, map[string]any{"Report": r, "Sections": sections})
	data, jsonErr := json.MarshalIndent(r, "", "  ")
	if err := errors.Join(chartErr, pageErr, jsonErr, os.MkdirAll(dir, 0o755)); err != nil {
		return err
	}
	return errors.Join(os.WriteFile(filepath.Join(dir, "report.json"), append(data, '\n'), 0o644),
		os.WriteFile(filepath.Join(dir, "report.html"), html.Bytes(), 0o644))
}

func (r *Report) lossCharts() (charts []*chart) {
	for _, part := range slices.Sorted(maps.Keys(r.Losses)) {
		course := modelinput.Convert[float64](r.Losses[part])
		c := newChart(part, "share of its steps")
		c.line("", blue, floats.Span(make([]float64, max(len(course), 2)), 0, 1)[:len(course)], course)
		charts = append(charts, c)
	}
	return charts
}

func (s Score) charts() (charts []*chart) {
	ages := s.each(func(hours float64) float64 { return hours })
	if c := s.hoursChart(); c != nil {
		charts = append(charts, c)
	}
	charts = append(charts, s.indicatorChart(ages))
	if s.HIWSAN != nil {
		c := newChart("Fraction of life left", ageAxis)
		c.line("truth", grey, ages, s.each(s.Left))
		c.line("rul_hiwsan", blue, ages, shares(s.forecasts, hiwsanOf))
		if s.HIWSAN.Informed != nil {
			c.line("with the expected life", orange, ages, shares(s.informed, hiwsanOf))
		}
		charts = append(charts, c.fractions())
	}
	if s.ASH != nil {
		c := newChart("Share left after onset", ageAxis)
		c.line("truth", grey, ages, s.each(s.LeftAfterOnset))
		c.line("rul_ash", blue, ages, shares(s.forecasts, ashOf))
		charts = append(charts, c.fractions())
	}
	return charts
}

func (s Score) indicatorChart(ages []float64) *chart {
	rms := make([]float64, len(ages))
	hi := make([]float64, len(ages))
	encoder := make([]float64, len(ages))
	for i, p := range s.life.Points {
		rms[i] = p.RMS
		if p.Observation != nil {
			hi[i] = p.Observation.HI
		}
		if value := s.forecasts[i].HIEncoder; value != nil {
			encoder[i] = *value
		}
	}
	floats.Scale(1/floats.Max(rms), rms)
	c := newChart("HI against RMS", ageAxis)
	c.line("RMS / its highest", grey, ages, rms)
	if !s.Trend {
		c.line("hi", blue, ages, hi)
		c.line("hi_encoder", orange, ages, encoder)
	}
	return c.fractions()
}

// hoursChart returns nil if there is no estimate to show. Its logarithmic axis has no room for the last reading.
func (s Score) hoursChart() *chart {
	var ages, medians, lows, highs []float64
	points := s.life.Points[:len(s.life.Points)-1]
	for i, p := range points {
		if e := s.informed[i].Hours; e != nil {
			ages = append(ages, p.Hours)
			medians = append(medians, e.Hours)
			lows = append(lows, e.Low)
			highs = append(highs, e.High)
		}
	}
	if ages == nil {
		return nil
	}
	c := newChart("RUL in hours", ageAxis)
	c.Y.Scale, c.Y.Tick.Marker = plot.LogScale{}, plot.LogTicks{Prec: -1}
	c.band("80% interval", ages, lows, highs)
	if s.Failed {
		all := s.each(func(hours float64) float64 { return hours })[:len(points)]
		c.line("truth", grey, all, s.each(func(hours float64) float64 { return s.Hours - hours })[:len(points)])
	}
	c.line("rul_hours", blue, ages, medians)
	if a := s.Alarms.Degrading; a != nil {
		c.marker("degrading", amber, s.Hours-a.HoursLeft)
	}
	if a := s.Alarms.Critical; a != nil {
		c.marker("critical", red, s.Hours-a.HoursLeft)
	}
	c.Y.Min, c.Y.Max = c.Y.Min/1.1, c.Y.Max*1.1 // an axis with no height would be widened to below 0
	return c
}
