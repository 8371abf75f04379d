package eval

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"text/tabwriter"
)

// Table is shown both in a terminal and in the HTML report.
type Table struct {
	Title  string     `json:"title"`
	Header []string   `json:"header"`
	Rows   [][]string `json:"rows"`
	Note   string     `json:"note,omitempty"`
}

// Print writes the table as text.
func (t Table) Print(out io.Writer) {
	fmt.Fprintf(out, "\n%s\n", t.Title)
	columns := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, row := range append([][]string{t.Header}, t.Rows...) {
		fmt.Fprintln(columns, "  "+strings.Join(row, "\t"))
	}
	_ = columns.Flush() // as for the lines around it, a closed output has no reader to tell
	if t.Note != "" {
		fmt.Fprintf(out, "  %s\n", t.Note)
	}
}

// measure picks a figure from a score, or NaN if that has none.
type measure func(Score) float64

func ofHIWSAN(pick func(*HIWSANScore) float64) measure {
	return func(s Score) float64 {
		if s.HIWSAN == nil {
			return math.NaN()
		}
		return pick(s.HIWSAN)
	}
}

// OfASH picks a figure of rul_ash. It gives NaN for a missed onset, which would flatter every mean.
func OfASH(pick func(*ASHScore) float64) func(Score) float64 {
	return func(s Score) float64 {
		if s.ASH == nil || s.ASH.Missed {
			return math.NaN()
		}
		return pick(s.ASH)
	}
}

var (
	hiwsanMAE     = ofHIWSAN(func(h *HIWSANScore) float64 { return h.MAE })
	ashAfterOnset = OfASH(func(a *ASHScore) float64 { return a.AfterOnset })
)

func mean(scores []Score, of measure) float64 {
	sum, count := 0.0, 0.0
	for _, s := range scores {
		if value := of(s); !math.IsNaN(value) {
			sum, count = sum+value, count+1
		}
	}
	return sum / count
}

type column struct {
	name, format string
	measure
}

func (c column) print(value float64) string {
	if math.IsNaN(value) {
		return "-"
	}
	return fmt.Sprintf(c.format, value)
}

// cell returns the mean over some scores.
func (c column) cell(of ...Score) string { return c.print(mean(of, c.measure)) }

var hiwsanColumns = []column{
	{"MAE", "%.3f", hiwsanMAE},
	{"age only", "%.3f", ofHIWSAN(func(h *HIWSANScore) float64 { return h.AgeOnly.MAE })},
	{"always 0.5", "%.3f", ofHIWSAN(func(h *HIWSANScore) float64 { return h.Constant.MAE })},
	{"RMSE", "%.3f", ofHIWSAN(func(h *HIWSANScore) float64 { return h.RMSE })},
	{"Score", "%.3f", ofHIWSAN(func(h *HIWSANScore) float64 { return h.Score })},
}

var ashColumns = []column{
	{"MSE", "%.4f", OfASH(func(a *ASHScore) float64 { return a.MSE })},
	{"age since onset", "%.4f", OfASH(func(a *ASHScore) float64 { return a.AgeOnly.MSE })},
	{"0.5 after onset", "%.4f", OfASH(func(a *ASHScore) float64 { return a.Constant.MSE })},
	{"MSE after onset", "%.4f", ashAfterOnset},
	{"age since onset", "%.4f", OfASH(func(a *ASHScore) float64 { return a.AgeOnly.AfterOnset })},
	{"onset at", "%.0f%%", func(s Score) float64 {
		if s.ASH == nil {
			return math.NaN()
		}
		return 100 * s.ASH.FPT
	}},
}

var indicatorColumns = []column{
	{"hi trend", "%.2f", func(s Score) float64 { return s.HI.Trendability }},
	{"hi Rob", "%.2f", func(s Score) float64 { return s.HI.Rob }},
	{"RMS trend", "%.2f", func(s Score) float64 { return s.RMS.Trendability }},
	{"hi_encoder Mon", "%.2f", func(s Score) float64 { return s.HIEncoder.Mon }},
	{"Corr", "%.2f", func(s Score) float64 { return s.HIEncoder.Corr }},
	{"Rob", "%.2f", func(s Score) float64 { return s.HIEncoder.Rob }},
	{"CM", "%.2f", func(s Score) float64 { return s.HIEncoder.CM }},
}

// Tables returns the report's figures. A table that would be empty is left out.
func (r *Report) Tables() []Table {
	const missed = "An onset in the last 2% of a life counts as missed, and gives no MSE."
	tables := []Table{
		alarmTable("Alarms", r.Lives),
		hoursTable("rul_hours: running hours left", r.Lives),
		tabulate("rul_hiwsan: share of the whole life left", "", r.Lives, hiwsanColumns),
		tabulate("rul_ash: share of the life after onset left", missed, r.Lives, ashColumns),
		tabulate("Health indicators", "", r.Lives, indicatorColumns),
		alarmTable("Alarms, resampled to 2 kHz", r.Slow),
		hoursTable("rul_hours, resampled to 2 kHz", r.Slow),
		tabulate("rul_hiwsan, resampled to 2 kHz", "", r.Slow, hiwsanColumns),
		tabulate("rul_ash, resampled to 2 kHz", missed, r.Slow, ashColumns),
	}
	if c := r.Challenge; c != nil {
		t := Table{Title: fmt.Sprintf("PHM 2012 challenge: score %.3f", c.Score), Header: []string{"life", "seconds left", "true", "accuracy", "age only"},
			Note: "The challenge has 11 predictions; its winner scored about 0.31."}
		for _, p := range c.Predictions {
			t.Rows = append(t.Rows, []string{flagged(p.Name, p.Seen), fmt.Sprintf("%.0f", p.Seconds), fmt.Sprintf("%.0f", p.TrueSeconds),
				fmt.Sprintf("%.3f", p.Accuracy), fmt.Sprintf("%.3f", p.AgeOnlyScore)})
		}
		tables = append(tables, t)
	}
	return slices.DeleteFunc(tables, func(t Table) bool { return len(t.Rows) == 0 })
}

func flagged(name, seen string) string {
	switch seen {
	case "labelled":
		return name + " [TRAINED ON]"
	case "unlabelled":
		return name + " [ADAPTED TO]"
	}
	return name
}

func tabulate(title, note string, scores []Score, columns []column) Table {
	t := Table{Title: title, Header: []string{"life"}, Note: note}
	for _, c := range columns {
		t.Header = append(t.Header, c.name)
	}
	addRow := func(name string, of ...Score) {
		row := []string{name}
		for _, c := range columns {
			row = append(row, c.cell(of...))
		}
		if slices.ContainsFunc(row[1:], func(cell string) bool { return cell != "-" }) {
			t.Rows = append(t.Rows, row)
		}
	}
	for _, s := range scores {
		addRow(flagged(s.Name, s.Seen), s)
	}
	if len(t.Rows) > 1 {
		addRow("mean of the unseen", unseen(scores)...)
	}
	return t
}

// unseen leaves out the lives that training saw, which would flatter a mean.
func unseen(scores []Score) []Score {
	return slices.DeleteFunc(slices.Clone(scores), func(s Score) bool { return s.Seen != "" })
}
