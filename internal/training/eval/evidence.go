package eval

import (
	"fmt"
	"io"
	"strings"
)

// PrintEvidence writes the table as cmd/evidence takes it, named by its title.
func (t Table) PrintEvidence(out io.Writer) {
	fmt.Fprintf(out, "\n<!-- table %s -->\n| %s |\n", t.Title, strings.Join(t.Header, " | "))
	fmt.Fprintln(out, strings.Repeat("|---", len(t.Header))+"|")
	for _, row := range t.Rows {
		fmt.Fprintf(out, "| %s |\n", strings.Join(row, " | "))
	}
	fmt.Fprintln(out, "<!-- end -->")
}

// RULEvidence returns the means of rul_hours over the unseen lives.
func (r *Report) RULEvidence() Table {
	t := Table{Title: "rul-real", Header: []string{"Real lives"}}
	for _, c := range hoursColumns(wholeLife) {
		t.Header = append(t.Header, c.name)
	}
	addRow := func(name string, p phase, scores []Score) {
		row := []string{name}
		for _, c := range hoursColumns(p) {
			row = append(row, c.cell(unseen(scores)...))
		}
		t.Rows = append(t.Rows, row)
	}
	addRow("Whole life", wholeLife, r.Lives)
	addRow("Damage phase", unaidedPhase, r.Lives)
	addRow("Whole life, 2 kHz", wholeLife, r.Slow)
	addRow("Damage phase, 2 kHz", unaidedPhase, r.Slow)
	return t
}

// NetworkEvidence returns the means of both networks' errors over the unseen lives.
func (r *Report) NetworkEvidence() Table {
	t := Table{Title: "networks", Header: []string{"Real lives", "Full rate", "2 kHz", "Age only"}}
	addRow := func(name string, model, ageOnly measure) {
		cell := func(of measure, scores []Score) string { return meanColumn("", "%.3f", of).cell(unseen(scores)...) }
		t.Rows = append(t.Rows, []string{name, cell(model, r.Lives), cell(model, r.Slow), cell(ageOnly, r.Lives)})
	}
	addRow("`rul_hiwsan` MAE, with an expected life", informedMAE, informedAgeMAE)
	addRow("`rul_hiwsan` MAE, without", hiwsanMAE, ageMAE)
	addRow("`rul_ash` MSE", ashMSE, ashAgeMSE)
	return t
}
