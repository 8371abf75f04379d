package reproduce

import (
	"fmt"
	"slices"
	"strings"

	"edged/internal/training/eval"
	"edged/internal/training/metrics"
)

// indicatorRow is the mean quality of some of a trial's results, beside a paper's.
type indicatorRow struct {
	name  string
	trial *trial
	// only picks one result; nil takes all.
	only    *int
	scaling metrics.Scaling
	paper   string
}

// cmColumn is the place of the CM among the cells.
const cmColumn = 4

func (r indicatorRow) cells() []string {
	results := r.trial.results
	if r.only != nil {
		results = results[*r.only:][:1]
	}
	var mean [4]float64
	for _, each := range results {
		q := each.Scalings[r.scaling]
		for i, value := range []float64{q.Mon, q.Corr, q.Rob, q.CM} {
			mean[i] += value / float64(len(results))
		}
	}
	cells := []string{r.name}
	for _, value := range mean {
		cells = append(cells, fmt.Sprintf("%.3f", value))
	}
	return append(cells, r.paper)
}

func indicatorTable(title, note string, rows []indicatorRow) eval.Table {
	t := eval.Table{Title: title, Note: note, Header: []string{"hi_encoder", "Mon", "Corr", "Rob", "CM", "paper"}}
	for _, row := range rows {
		if row.trial != nil {
			t.Rows = append(t.Rows, row.cells())
		}
	}
	return t
}

// indicatorTrial trains on a data set's Bearing1_1, as the paper does.
func (l *lab) indicatorTrial(dataSet string, tests []string, changed change) *trial {
	t := trial{Settings: l.settings(false, 0), Labelled: named(dataSet, "1_1"), Tests: named(dataSet, tests...)}
	t.Settings.PredictorSteps = 1 // the HI does not depend on it
	changed(&t)
	return l.plan(t)
}

func (l *lab) encoderAblations(dataSet string, tests []string) []indicatorRow {
	row := func(name, paper string, changed change) indicatorRow {
		return indicatorRow{name, l.indicatorTrial(dataSet, tests, changed), nil, metrics.MinMax, paper}
	}
	return []indicatorRow{
		row("A: no random sampling", "0.293, 0.799, 0.675, 0.560", func(t *trial) { t.Settings.NoSampling = true }),
		row("B: plain convolutions", "0.459, 0.809, 0.715, 0.640", func(t *trial) { t.Settings.NoDilation = true }),
		row("C: one level of contrast", "0.391, 0.804, 0.687, 0.607", func(t *trial) { t.Settings.NoHierarchy = true }),
		row("D: whole", "0.708, 0.860, 0.724, 0.761", unchanged),
	}
}

func (l *lab) noiseLevels(dataSet, test string) (rows []indicatorRow) {
	noises := []float64{0.5, 1, 1.5, 2}
	t := l.indicatorTrial(dataSet, []string{test}, func(t *trial) { t.NoisesG = noises })
	paper := []string{"0.669, 0.751, 0.796, 0.732", "0.694, 0.673, 0.698, 0.689", "0.350, 0.573, 0.718, 0.527",
		"0.312, 0.516, 0.709, 0.493", "0.198, 0.498, 0.725, 0.446"}
	for i, noise := range slices.Concat([]float64{0}, noises) {
		rows = append(rows, indicatorRow{fmt.Sprintf("noise of %g g", noise), t, &i, metrics.MinMax, paper[i]})
	}
	return rows
}

func planIndicators(l *lab) func() []eval.Table {
	const notComparable = "NOT COMPARABLE: the paper's figures are from XJTU-SY."
	const paper = "0.459, 0.783, 0.756, 0.635"
	tests := []string{"1_3", "2_2", "3_3"}
	whole := l.indicatorTrial("PRONOSTIA", tests, unchanged)
	general := []indicatorRow{
		{"min-max", whole, nil, metrics.MinMax, paper}, {"sigmoid", whole, nil, metrics.Sigmoid, "-"},
		{"exponential", whole, nil, metrics.Exponential, "-"},
		{"min-max, raw and two-sided", l.indicatorTrial("PRONOSTIA", tests, asHIWSANsPaper), nil, metrics.MinMax,
			paper},
	}
	ablations := l.encoderAblations("PRONOSTIA", tests)
	noise := l.noiseLevels("PRONOSTIA", "1_3")
	xjtuTests, noisy := []string{"1_2", "1_3", "1_5"}, "1_3"
	if len(l.bearings.among(named("XJTU-SY", xjtuTests...)...)) < len(xjtuTests) {
		xjtuTests, noisy = xjtuTests[:1], xjtuTests[0]
	}
	const papers = "The paper's table 6 is the mean of 1_2, 1_3 and 1_5, and its table 15 is of 1_3."
	xjtuAblations := l.encoderAblations("XJTU-SY", xjtuTests)
	xjtuNoise := l.noiseLevels("XJTU-SY", noisy)
	return func() []eval.Table {
		for _, row := range append(xjtuAblations, xjtuNoise[len(xjtuNoise)-1]) {
			if row.trial != nil {
				cells := row.cells()
				quoted := strings.Split(row.paper, ", ")
				l.headline("CM, "+row.name, cells[cmColumn], quoted[len(quoted)-1], "-")
			}
		}
		return []eval.Table{
			indicatorTable("HIWSAN's HI (table 8): mean of PRONOSTIA 1_3, 2_2 and 3_3, one seed",
				"CM of other methods, quoted: MCAN-HI 0.563, MSMHA-HI 0.575.", general),
			indicatorTable("The encoder's ablations (table 6) on those PRONOSTIA bearings, one seed", notComparable,
				ablations),
			indicatorTable("Added noise (table 15) on PRONOSTIA 1_3, one seed", notComparable, noise),
			indicatorTable("The encoder's ablations (table 6) on XJTU-SY "+strings.Join(xjtuTests, ", ")+", one seed",
				papers, xjtuAblations),
			indicatorTable("Added noise (table 15) on XJTU-SY "+noisy+", one seed", papers, xjtuNoise),
		}
	}
}
