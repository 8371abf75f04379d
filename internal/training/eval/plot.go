package eval

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"html/template"
	"image/color"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
)

// plotPoints keeps a life of years from making a page of megabytes.
const plotPoints = 500

// Grey is for what the others are compared with.
var (
	grey   = color.RGBA{R: 0x77, G: 0x77, B: 0x77, A: 0xFF}
	blue   = color.RGBA{G: 0x72, B: 0xB2, A: 0xFF}
	pale   = color.RGBA{R: 0xC4, G: 0xDF, B: 0xF0, A: 0xFF}
	orange = color.RGBA{R: 0xD5, G: 0x5E, A: 0xFF}
	amber  = color.RGBA{R: 0xE6, G: 0x9F, A: 0xFF}
	red    = color.RGBA{R: 0xB0, G: 0x10, B: 0x30, A: 0xFF}
)

// picture has its legend as text below it, where that can cover no curve.
type picture struct {
	Title  string
	Data   template.URL
	Legend []legendEntry
}

type legendEntry struct{ Name, Colour string }

// chart is a picture under way. It gathers its errors.
type chart struct {
	*plot.Plot
	legend []legendEntry
	err    error
}

func newChart(title, axis string) *chart {
	c := &chart{Plot: plot.New()}
	c.Title.Text, c.X.Label.Text = title, axis
	return c
}

// thinned keeps the last point, and others at even steps.
func thinned(x, y []float64) (points plotter.XYs) {
	for i := range x {
		if (len(x)-1-i)%(len(x)/plotPoints+1) == 0 {
			points = append(points, plotter.XY{X: x[i], Y: y[i]})
		}
	}
	return points
}

func (c *chart) add(name string, colour color.RGBA, p plot.Plotter) {
	c.Add(p)
	if name != "" {
		c.legend = append(c.legend, legendEntry{name, fmt.Sprintf("#%02x%02x%02x", colour.R, colour.G, colour.B)})
	}
}

func (c *chart) line(name string, colour color.RGBA, x, y []float64) {
	line, err := plotter.NewLine(thinned(x, y))
	c.err = errors.Join(c.err, err)
	if err == nil && len(x) > 0 {
		line.Color = colour
		c.add(name, colour, line)
	}
}

func (c *chart) band(name string, x, low, high []float64) {
	back := thinned(x, low)
	slices.Reverse(back)
	polygon, err := plotter.NewPolygon(append(thinned(x, high), back...))
	c.err = errors.Join(c.err, err)
	if err == nil {
		polygon.Color, polygon.Width = pale, 0
		c.add(name, pale, polygon)
	}
}

// marker draws a line over the height of all that has been added.
func (c *chart) marker(name string, colour color.RGBA, x float64) {
	c.line(name, colour, []float64{x, x}, []float64{c.Y.Min, c.Y.Max})
}

// fractions gives it an axis from 0 to 1.
func (c *chart) fractions() *chart {
	c.Y.Min, c.Y.Max = 0, 1
	return c
}

func (c *chart) picture() (picture, error) {
	var svg bytes.Buffer
	canvas, err := c.WriterTo(11*vg.Centimeter, 7*vg.Centimeter, "svg")
	if err == nil {
		_, err = canvas.WriteTo(&svg)
	}
	data := template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(svg.Bytes()))
	return picture{c.Title.Text, data, c.legend}, errors.Join(c.err, err)
}
