package eval

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"edged/internal/training/metrics"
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
	hiwsanMAE      = ofHIWSAN(func(h *HIWSANScore) float64 { return h.MAE })
	ageMAE         = ofHIWSAN(func(h *HIWSANScore) float64 { return h.AgeOnly.MAE })
	informedMAE    = ofHIWSAN(func(h *HIWSANScore) float64 { return MAEOf(h.Informed) })
	informedAgeMAE = ofHIWSAN(func(h *HIWSANScore) float64 { return MAEOf(h.InformedAgeOnly) })
	ashMSE         = OfASH(func(a *ASHScore) float64 { return a.MSE })
	ashAgeMSE      = OfASH(func(a *ASHScore) float64 { return a.AgeOnly.MSE })
	ashAfterOnset  = OfASH(func(a *ASHScore) float64 { return a.AfterOnset })
)

// MAEOf returns NaN for nil.
func MAEOf(e *metrics.Errors) float64 {
	if e == nil {
		return math.NaN()
	}
	return e.MAE
}

func mean(scores []Score, of measure) float64 {
	sum, count := 0.0, 0.0
	for _, s := range scores {
		if value := of(s); !math.IsNaN(value) {
			sum, count = sum+value, count+1
		}
	}
	return sum / count
}

// A column sums up some scores, and gives NaN if none has its figure.
type column struct {
	name, format string
	of           func([]Score) float64
}

func meanColumn(name, format string, of measure) column {
	return column{name, format, func(scores []Score) float64 { return mean(scores, of) }}
}

func (c column) cell(scores ...Score) string {
	value := c.of(scores)
	if math.IsNaN(value) {
		return "-"
	}
	return fmt.Sprintf(c.format, value)
}

var hiwsanColumns = []column{
	meanColumn("MAE", "%.3f", hiwsanMAE),
	meanColumn("age only", "%.3f", ageMAE),
	meanColumn("always 0.5", "%.3f", ofHIWSAN(func(h *HIWSANScore) float64 { return h.Constant.MAE })),
	meanColumn("RMSE", "%.3f", ofHIWSAN(func(h *HIWSANScore) float64 { return h.RMSE })),
	meanColumn("Score", "%.3f", ofHIWSAN(func(h *HIWSANScore) float64 { return h.Score })),
	meanColumn("MAE with the expected life", "%.3f", informedMAE),
	meanColumn("age only", "%.3f", informedAgeMAE),
}

var ashColumns = []column{
	meanColumn("MSE", "%.4f", ashMSE),
	meanColumn("age since onset", "%.4f", ashAgeMSE),
	meanColumn("0.5 after onset", "%.4f", OfASH(func(a *ASHScore) float64 { return a.Constant.MSE })),
	meanColumn("MSE after onset", "%.4f", ashAfterOnset),
	meanColumn("age since onset", "%.4f", OfASH(func(a *ASHScore) float64 { return a.AgeOnly.AfterOnset })),
	meanColumn("onset at", "%.0f%%", func(s Score) float64 {
		if s.ASH == nil {
			return math.NaN()
		}
		return 100 * s.ASH.FPT
	}),
	{"at the end (median)", "%.2f", func(scores []Score) float64 {
		var lasts []float64
		for _, s := range scores {
			if s.ASH != nil {
				lasts = append(lasts, s.ASH.Last)
			}
		}
		return metrics.Median(lasts)
	}},
}

var indicatorColumns = []column{
	meanColumn("hi trend", "%.2f", func(s Score) float64 { return s.HI.Trendability }),
	meanColumn("hi Rob", "%.2f", func(s Score) float64 { return s.HI.Rob }),
	meanColumn("RMS trend", "%.2f", func(s Score) float64 { return s.RMS.Trendability }),
	meanColumn("hi_encoder Mon", "%.2f", func(s Score) float64 { return s.HIEncoder.Mon }),
	meanColumn("Corr", "%.2f", func(s Score) float64 { return s.HIEncoder.Corr }),
	meanColumn("Rob", "%.2f", func(s Score) float64 { return s.HIEncoder.Rob }),
	meanColumn("CM", "%.2f", func(s Score) float64 { return s.HIEncoder.CM }),
}

// Tables returns the report's figures. A table that would be empty is left out.
func (r *Report) Tables() []Table {
	const missed = "An onset in the last 2% of a life counts as missed, and gives no MSE."
	const slow = ", resampled to 2 kHz"
	withSpectra := slices.DeleteFunc(slices.Clone(r.Lives), func(s Score) bool { return s.Trend })
	tables := []Table{
		hoursTable("", wholeLife, r.Lives),
		hoursTable("", damagePhase, r.Lives),
		hoursTable("", unaidedPhase, r.Lives),
		alarmTable("Alarms", r.Lives),
		tabulate("rul_hiwsan: fraction of the whole life left", "", r.Lives, hiwsanColumns),
		tabulate("rul_ash: fraction of the life after onset left", missed, r.Lives, ashColumns),
		tabulate("Health indicators", "", withSpectra, indicatorColumns),
		hoursTable(slow, wholeLife, r.Slow),
		hoursTable(slow, unaidedPhase, r.Slow),
		alarmTable("Alarms"+slow, r.Slow),
		tabulate("rul_hiwsan"+slow, "", r.Slow, hiwsanColumns),
		tabulate("rul_ash"+slow, missed, r.Slow, ashColumns),
	}
	if c := r.Challenge; c != nil {
		t := Table{Title: fmt.Sprintf("PHM 2012 challenge: score %.3f", c.Score),
			Header: []string{"life", "seconds left", "true", "accuracy", "age only"},
			Note:   "The challenge has 11 predictions; its winner scored about 0.31."}
		for _, p := range c.Predictions {
			t.Rows = append(t.Rows,
				[]string{flagged(p.Name, p.Seen), fmt.Sprintf("%.0f", p.Seconds), fmt.Sprintf("%.0f", p.TrueSeconds),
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
