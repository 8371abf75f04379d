package reproduce

import (
	"math"
	"slices"

	"edged/health"
	"edged/internal/training/eval"
	"edged/internal/training/life"
)

// The bearings of the ASH paper's tables, and its figures for each but the last.
var (
	ashBearings = slices.Concat(papersSix, []string{"IMS 1-1", "IMS 1-2", "IMS 2", "IMS 3"})

	paperTrend          = []float64{0.98, 0.94, 0.82, 0.95, 0.84, 0.97, 0.93, 0.96, 0.83}
	paperRMSTrend       = []float64{0.33, 0.22, 0.63, 0.58, 0.34, 0.27, 0.46, 0.46, 0.46}
	paperRob            = []float64{0.99, 0.99, 0.98, 0.99, 0.89, 0.98, 0.99, 0.99, 0.98}
	paperRMSRob         = []float64{0.96, 0.93, 0.98, 0.99, 0.99, 0.99, 0.99, 0.99, 0.99}
	paperMSE            = []float64{0.0091, 0.0085, 0.0097, 0.0082, 0.0040, 0.0067, 0.0011, 0.0012, 0.0023}
	paperUncorrectedMSE = []float64{0.0518, 0.1131, 0.0857, 0.0486, 0.0347, 0.0648, 0.0421, 0.0276, 0.0372}
)

func ofASH(pick func(*eval.ASHScore) float64) measure {
	of := eval.OfASH(pick)
	return func(r result) float64 { return of(r.Score) }
}

var (
	mse              = ofASH(func(a *eval.ASHScore) float64 { return a.MSE })
	mseAfterOnset    = ofASH(func(a *eval.ASHScore) float64 { return a.AfterOnset })
	ageMSE           = ofASH(func(a *eval.ASHScore) float64 { return a.AgeOnly.MSE })
	ageMSEAfterOnset = ofASH(func(a *eval.ASHScore) float64 { return a.AgeOnly.AfterOnset })
)

func hiTrend(r result) float64  { return r.HI.Trendability }
func rmsTrend(r result) float64 { return r.RMS.Trendability }
func hiRob(r result) float64    { return r.HI.Rob }
func rmsRob(r result) float64   { return r.RMS.Rob }

func fpt(r result) float64 {
	if r.ASH == nil {
		return math.NaN()
	}
	return 100 * r.ASH.FPT
}

func planASH(l *lab) func() []eval.Table {
	indicators := func(formula health.Formula) grid {
		return l.newGrid(len(ashBearings), 1, func(c, _ int) trial {
			return trial{Study: life.Study{Formula: formula}, Tests: ashBearings[c : c+1]}
		})
	}
	held := indicators(health.RunningMax)
	unheld := indicators(health.Unbounded)
	uncorrected := indicators(health.Uncorrected)
	folds := func(seeds int, changed change) grid {
		pool := slices.Concat(eleven, []string{"IMS 1-1", "IMS 1-2", "IMS 3"})
		return l.folds(true, ashBearings, pool, seeds, changed)
	}
	pretrained := folds(l.seeds(), unchanged)
	byAge := folds(1, func(t *trial) { t.Settings.AgeOnly = true })
	whole := l.adapted(pretrained, l.seeds())
	without := l.adapted(folds(1, func(t *trial) { t.Study.Formula = health.Uncorrected }), 1)
	literal := folds(1, func(t *trial) {
		t.Settings.Paper, t.Study = true, life.Study{Formula: health.Unbounded, PaperOnset: true}
		switch { // its 400 LSTM steps are slow to compile, and slow to run
		case l.Schedule == "default":
			t.Settings.ASHSteps /= 4
		case l.Schedule == "quick" && t.Tests[0] != ashBearings[0]:
			t.Tests = nil
		}
	})

	indicatorTable := func(title string, ofHI, ofRMS measure, paper, paperRMS []float64) eval.Table {
		t := eval.Table{Title: title,
			Header: []string{"life", "hi", "paper", "the paper's sum, not held", "without the term", "RMS", "paper"}}
		for _, row := range held.spans(ashBearings, len(papersSix)) {
			t.Rows = append(t.Rows, []string{row.name, row.of(held).cell(2, ofHI), row.quote(held, 2, paper),
				row.of(unheld).cell(2, ofHI), row.of(uncorrected).cell(2, ofHI), row.of(held).cell(2, ofRMS),
				row.quote(held, 2, paperRMS)})
		}
		return t
	}
	return func() []eval.Table {
		const missed = "An FPT past 98% counts as missed: it shows no MSE, and is not in the mean."
		main := eval.Table{
			Title: "rul_ash, leaving one out (table 5): MSE, causal, through the exported ONNX",
			Header: []string{"life", "FPT %", "with transfer", "paper", "no transfer", "age since onset",
				"trained on it alone", "after onset alone", "age since onset", "no transfer, at 2 kHz", "FPT %",
				"age since onset"},
			Note: missed + " Mean MSE on the six of other methods, quoted: [43] 0.248, [44] 0.260.",
		}
		others := eval.Table{
			Title: "rul_ash without the anti-self-healing term, and in the paper's own form (table 5): MSE, one seed",
			Header: []string{"life", "FPT %", "without the term", "paper", "after onset alone", "FPT %",
				"the paper's form", "after onset alone"},
			Note: missed,
		}
		for _, row := range whole.spans(ashBearings, len(papersSix)) {
			g, base := row.of(whole), row.of(pretrained)
			main.Rows = append(main.Rows, []string{
				row.name, g.cell(1, fpt), g.cell(4, mse), row.quote(whole, 4, paperMSE), base.cell(4, mse),
				g.cell(4, ageMSE), row.of(byAge).cell(4, mse), g.cell(4, mseAfterOnset), g.cell(4, ageMSEAfterOnset),
				base.cell(4, atGatewayRate(mse)), base.cell(1, atGatewayRate(fpt)), base.cell(4, atGatewayRate(ageMSE)),
			})
			others.Rows = append(others.Rows, []string{row.name, row.of(without).cell(1, fpt),
				row.of(without).cell(4, mse), row.quote(whole, 4, paperUncorrectedMSE),
				row.of(without).cell(4, mseAfterOnset), row.of(literal).cell(1, fpt), row.of(literal).cell(4, mse),
				row.of(literal).cell(4, mseAfterOnset)})
		}
		six := span{to: len(papersSix)}
		if g, base := six.of(whole), six.of(pretrained); !g.empty() {
			l.headline("ASH: MSE", g.cell(4, mse), six.quote(whole, 4, paperMSE), g.cell(4, ageMSE))
			l.headline("ASH, no transfer: MSE", base.cell(4, mse), "-", base.cell(4, ageMSE))
			l.headline("The same, after the onset", base.cell(4, mseAfterOnset), "-", base.cell(4, ageMSEAfterOnset))
			l.headline("ASH-HI: robustness", six.of(held).cell(2, hiRob), six.quote(held, 2, paperRob), "-")
		}
		return []eval.Table{
			indicatorTable("ASH-HI's trendability (table 3)", hiTrend, rmsTrend, paperTrend, paperRMSTrend),
			indicatorTable("ASH-HI's robustness (table 4)", hiRob, rmsRob, paperRob, paperRMSRob),
			main, others,
		}
	}
}
