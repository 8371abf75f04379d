package monitor

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"edged/internal/testkit"
)

// figures holds each one's values over the seeds.
type figures map[string][]float64

// column shows a figure's range.
type column struct {
	figure, heading, format string
	scale                   float64
}

var (
	stageColumns = []column{
		{"alarms", "False alarms", "%.0f", 1},
		{"degrading", "`degrading`", "%.0f%%", 100}, {"critical", "`critical`", "%.0f%%", 100},
	}
	steadyColumns = []column{
		{"hi_moved", "HI moves by", "%.3f", 1}, {"hours_added", "Age added, h", "%.2f", 1},
		{"fault_after_h", "Sensor fault, min", "%.0f", 60},
		{"degrading_h", "`degrading`, min", "%.0f", 60}, {"critical_h", "`critical`, h", "%.1f", 1},
	}
	slewColumns = []column{
		{"hours_off", "Running hours off", "%+.1f%%", 100}, {"with_hi", "Have an HI", "%.0f%%", 100},
		{"speed_right", "Speed within 2%", "%.0f%%", 100}, {"events_a_day", "Events a day", "%.0f", 1},
	}
)

func (c column) cell(f figures) string {
	values := f[c.figure]
	if values == nil {
		return ""
	}
	ends := []string{fmt.Sprintf(c.format, c.scale*slices.Min(values)),
		fmt.Sprintf(c.format, c.scale*slices.Max(values))}
	return strings.Join(slices.Compact(ends), " to ")
}

// scoreboard has a row for each way of watching each scenario.
type scoreboard []scoreRow

type scoreRow struct {
	name  string
	slews bool
	figures
}

func (b *scoreboard) of(scenario string, w *watched, slews bool) figures {
	name := scenario
	if slews {
		name = fmt.Sprintf("%s, %s, %g s", scenario, w.Settings.Name, w.snapshot.Seconds())
	}
	if i := slices.IndexFunc(*b, func(r scoreRow) bool { return r.name == name }); i >= 0 {
		return (*b)[i].figures
	}
	*b = append(*b, scoreRow{name, slews, figures{}})
	return (*b)[len(*b)-1].figures
}

func (b scoreboard) log(t *testing.T) {
	b.table(t, "steady-scenarios", false, slices.Concat(stageColumns, steadyColumns))
	b.table(t, "slewing-scenarios", true, slices.Concat(stageColumns, slewColumns))
}

func (b scoreboard) table(t *testing.T, name string, slews bool, columns []column) {
	header := "Scenario (seeds " + strings.ReplaceAll(*seeds, ",", ", ") + ")"
	for _, c := range columns {
		header += " | " + c.heading
	}
	var rows []string
	for _, r := range b {
		if r.slews != slews {
			continue
		}
		row := r.name
		for _, c := range columns {
			row += " | " + c.cell(r.figures)
		}
		rows = append(rows, row)
	}
	testkit.Table(t, name, header, rows...)
}
