package reproduce

import (
	"slices"

	"edged/internal/training/eval"
)

var (
	// papersSix are the PRONOSTIA bearings of the ASH paper, and eight those that both papers use.
	papersSix = named("PRONOSTIA", "1_1", "1_2", "2_1", "2_2", "3_1", "3_2")
	eight     = slices.Concat(papersSix, named("PRONOSTIA", "1_3", "3_3"))
	// eleven are the lives that the default bundle's networks are trained on.
	eleven = slices.Concat(eight, []string{"IMS 2"}, named("XJTU-SY", "1_1", "1_2"))
)

// folds leaves each of the tests out in turn, and trains on the others of the pool that are at hand.
func (l *lab) folds(ash bool, tests, pool []string, seeds int, changed change) grid {
	return l.newGrid(len(tests), seeds, func(test, seed int) trial {
		others := slices.DeleteFunc(l.bearings.among(pool...), func(name string) bool { return name == tests[test] })
		if len(others) == 0 {
			return trial{}
		}
		t := trial{Settings: l.settings(ash, seed), Labelled: others, Tests: tests[test : test+1]}
		changed(&t)
		return t
	})
}

// adapted adapts each fold's bundle to its test's history before the onset, as `train adapt` would.
func (l *lab) adapted(folds grid, seeds int) grid {
	return l.newGrid(len(folds), seeds, func(test, seed int) trial {
		if len(folds[test]) == 0 {
			return trial{}
		}
		t := *folds[test][seed]
		t.Base = folds[test][seed]
		return t
	})
}

func firstSeed(g grid) (first grid) {
	for _, row := range g {
		first = append(first, row[:min(len(row), 1)])
	}
	return first
}

func planLeaveOneOut(l *lab) func() []eval.Table {
	ageOnly := func(t *trial) { t.Settings.AgeOnly, t.Settings.EncoderSteps = true, 0 }
	g := l.folds(false, eleven, eleven, l.seeds(), unchanged)
	byAge := l.folds(false, eleven, eleven, l.seeds(), ageOnly)
	byBenchAge := l.folds(false, eleven, eleven, 1, func(t *trial) {
		ageOnly(t)
		t.Settings.NoLongLives = true
	})
	adapted := l.adapted(g, 1)
	afterOnset := func(r result) float64 { return r.MAEAfterOnset }
	return func() []eval.Table {
		errors := eval.Table{
			Title: "rul_hiwsan, leaving one out: MAE, causal, through the exported ONNX",
			Header: []string{"life", "model", "trained on age alone", "the same, bench lengths only", "age only",
				"model at 2 kHz"},
		}
		informed := eval.Table{
			Title:  "rul_hiwsan with the expected life, leaving one out: MAE",
			Header: []string{"life", "model", "model at 2 kHz", "trained on age alone", "life distribution"},
		}
		adapting := eval.Table{
			Title:  "rul_hiwsan, adapted to the life before its onset: MAE after the onset, one seed",
			Header: []string{"life", "adapted", "not adapted"},
		}
		for _, row := range g.spans(eleven, len(eleven)) {
			errors.Rows = append(errors.Rows,
				[]string{row.name, row.of(g).cell(3, mae), row.of(byAge).cell(3, mae), row.of(byBenchAge).cell(3, mae),
					row.of(g).cell(3, ageOnlyMAE), row.of(g).cell(3, atGatewayRate(mae))})
			informed.Rows = append(informed.Rows, []string{
				row.name, row.of(g).cell(3, informedMAE), row.of(g).cell(3, atGatewayRate(informedMAE)),
				row.of(byAge).cell(3, informedMAE), row.of(g).cell(3, informedAgeMAE),
			})
			adapting.Rows = append(adapting.Rows,
				[]string{row.name, row.of(adapted).cell(3, afterOnset), row.of(firstSeed(g)).cell(3, afterOnset)})
		}
		return []eval.Table{errors, informed, adapting}
	}
}
