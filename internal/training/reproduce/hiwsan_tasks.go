package reproduce

import (
	"fmt"

	"edged/internal/training/eval"
	"edged/internal/training/metrics"
)

// taskSet is the transfer tasks of tables 10 or 13, and the paper's results for each.
type taskSet struct {
	dataSet, letter string
	// bearings holds the labelled, the unlabelled and the test bearing.
	bearings         [][3]string
	mae, rmse, score []float64
}

var pronostiaTasks = taskSet{"PRONOSTIA", "A",
	[][3]string{{"1_1", "2_1", "2_2"}, {"1_1", "3_1", "3_3"}, {"2_1", "1_1", "1_3"}, {"2_1", "3_1", "3_3"},
		{"3_1", "1_1", "1_3"}, {"3_1", "2_1", "2_2"}},
	[]float64{0.0797, 0.0908, 0.0824, 0.0708, 0.0766, 0.0726},
	[]float64{0.0957, 0.1239, 0.1036, 0.0891, 0.1006, 0.0856},
	[]float64{0.4640, 0.5256, 0.5053, 0.5414, 0.4839, 0.5582},
}

var xjtuTasks = taskSet{"XJTU-SY", "B",
	[][3]string{{"1_1", "2_1", "2_3"}, {"1_1", "3_3", "3_1"}, {"2_1", "1_3", "1_1"}, {"2_1", "3_3", "3_1"},
		{"3_1", "1_3", "1_1"}, {"3_1", "2_3", "2_1"}},
	[]float64{0.1382, 0.0863, 0.1090, 0.1377, 0.1114, 0.1311},
	[]float64{0.1725, 0.1017, 0.1327, 0.1703, 0.1320, 0.1586},
	[]float64{0.3887, 0.4821, 0.4440, 0.3863, 0.4295, 0.3927},
}

// wholeLifeLambda is ten times the default, which is for targets that are still running.
const wholeLifeLambda = 0.1

func mae(r result) float64            { return r.HIWSAN.MAE }
func rmse(r result) float64           { return r.HIWSAN.RMSE }
func phmScore(r result) float64       { return r.HIWSAN.Score }
func informedMAE(r result) float64    { return eval.MAEOf(r.HIWSAN.Informed) }
func informedAgeMAE(r result) float64 { return eval.MAEOf(r.HIWSAN.InformedAgeOnly) }
func ageOnlyMAE(r result) float64     { return r.HIWSAN.AgeOnly.MAE }

// A change turns a trial of the default recipe into an experiment.
type change func(*trial)

func unchanged(*trial) {}

// asHIWSANsPaper is the paper's own raw, two-sided form, with its λ.
func asHIWSANsPaper(t *trial) { t.Settings.Paper, t.Study.Raw, t.Settings.Lambda = true, true, 0.01 }

func (s taskSet) grid(l *lab, seeds int, changed change) grid {
	return l.newGrid(len(s.bearings), seeds, func(task, seed int) trial {
		names := named(s.dataSet, s.bearings[task][:]...)
		t := trial{Settings: l.settings(false, seed), Labelled: names[:1], Unlabelled: names[1:2], Tests: names[2:]}
		t.Settings.Lambda = wholeLifeLambda
		changed(&t)
		return t
	})
}

func (s taskSet) spans(g grid) []span {
	var names []string
	for task := range s.bearings {
		names = append(names, fmt.Sprint(s.letter, task+1))
	}
	return g.spans(names, len(names))
}

func (s taskSet) plan(l *lab, title, note string) func() []eval.Table {
	g := s.grid(l, l.seeds(), unchanged)
	return func() []eval.Table {
		t := eval.Table{Title: title, Note: note,
			Header: []string{"task", "MAE", "paper", "age only", "RMSE", "paper", "Score", "paper"}}
		for _, row := range s.spans(g) {
			of := row.of(g)
			t.Rows = append(t.Rows, []string{
				row.name, of.cell(3, mae), row.quote(g, 3, s.mae), of.cell(3, ageOnlyMAE),
				of.cell(3, rmse), row.quote(g, 3, s.rmse), of.cell(3, phmScore), row.quote(g, 3, s.score),
			})
		}
		if all := (span{to: len(g)}); !g.empty() {
			name := "HIWSAN, tasks " + s.letter
			l.headline(name+": MAE", g.cell(3, mae), all.quote(g, 3, s.mae), g.cell(3, ageOnlyMAE))
			l.headline(name+": Score", g.cell(3, phmScore), all.quote(g, 3, s.score), "-")
		}
		return []eval.Table{t}
	}
}

func planTasks(l *lab) func() []eval.Table {
	return pronostiaTasks.plan(l, "HIWSAN, tasks A1 to A6 (table 11): causal, through the exported ONNX",
		"Mean MAE of other methods, quoted from table 12: TCNN 0.196, WD-WDANN 0.187, MADA 0.114, MCDA 0.109, "+
			"DSAN-WM 0.105, GSAN 0.094.")
}

func planXJTU(l *lab) func() []eval.Table {
	tasks := xjtuTasks.plan(l, "HIWSAN, tasks B1 to B6 on XJTU-SY (table 14): causal, through the exported ONNX",
		"Mean MAE of other methods, quoted from table 14: DSAN-WM 0.182, GSAN 0.157.")
	pair := named("XJTU-SY", "1_1", "1_2")
	g := l.folds(false, pair, pair, l.seeds(), unchanged)
	return func() []eval.Table {
		t := eval.Table{
			Title:  "HIWSAN on XJTU-SY 1_1 and 1_2, each trained on the other: MAE, with no adaptation",
			Header: []string{"life", "model", "at 2 kHz", "age only"},
		}
		for _, row := range g.spans(pair, len(pair)) {
			of := row.of(g)
			t.Rows = append(t.Rows, []string{
				row.name, of.cell(3, mae), of.cell(3, atGatewayRate(mae)), of.cell(3, ageOnlyMAE),
			})
		}
		l.headline("HIWSAN, XJTU-SY pair: MAE", g.cell(3, mae), "-", g.cell(3, ageOnlyMAE))
		return append(tasks(), t)
	}
}

// variant is a row of a table that compares recipes on tasks A1 to A6.
type variant struct {
	name, paper string
	changed     change
}

func planVariants(l *lab, title string, variants []variant) func() []eval.Table {
	var grids []grid
	for _, v := range variants {
		grids = append(grids, pronostiaTasks.grid(l, 1, v.changed))
	}
	return func() []eval.Table {
		t := eval.Table{Title: title, Header: []string{"model", "A1", "A2", "A3", "A4", "A5", "A6", "MAE", "RMSE",
			"Score", "paper's MAE, RMSE, Score"}}
		for i, g := range grids {
			row := []string{variants[i].name}
			for task := range g {
				row = append(row, g[task:task+1].cell(3, mae))
			}
			if !g.empty() {
				t.Rows = append(t.Rows,
					append(row, g.cell(3, mae), g.cell(3, rmse), g.cell(3, phmScore), variants[i].paper))
			}
		}
		return []eval.Table{t}
	}
}

func planAblations(l *lab) func() []eval.Table {
	return planVariants(l, "HIWSAN's ablations (table 11) and scalings, one seed", []variant{
		{"A: no adaptation", "0.250, 0.298, 0.232", func(t *trial) { t.Settings.Lambda = 0 }},
		{"B: no HI", "0.147, 0.183, 0.364", func(t *trial) { t.Settings.NoHI = true }},
		{"C: plain convolutions", "0.124, 0.147, 0.389", func(t *trial) { t.Settings.NoDilation = true }},
		{"D: whole", "0.079, 0.100, 0.513", unchanged},
		{"D, raw and two-sided as in the paper", "0.079, 0.100, 0.513", asHIWSANsPaper},
		{"D, no pre-training", "-", func(t *trial) { t.Settings.EncoderSteps = 0 }},
		{"D, sigmoid scaling", "-", func(t *trial) { t.Settings.Scaling = metrics.Sigmoid }},
		{"D, exponential scaling", "-", func(t *trial) { t.Settings.Scaling = metrics.Exponential }},
	})
}

func planLambda(l *lab) func() []eval.Table {
	var variants []variant
	for _, lambda := range []float64{0.001, 0.005, 0.01, 0.05, 0.1} {
		paper := map[bool]string{true: "its best", false: "worse"}[lambda == 0.01]
		variants = append(variants, variant{fmt.Sprint("λ = ", lambda), paper, func(t *trial) {
			t.Settings.Lambda = lambda
		}})
	}
	return planVariants(l, "HIWSAN's λ (figure 8), one seed", variants)
}
