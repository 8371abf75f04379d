package monitor

import (
	"encoding/json"
	"flag"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"edged/infer"
	"edged/infer/modelinput"
	"edged/internal/hours"
	"edged/internal/testkit"
)

var newSteps = flag.Bool("new-steps", false, "record the output of the recipe's steps that have a new name")

// A bundle that was trained on other inputs gives wrong answers without a sign. So each
// step of the recipe has its output on one simulated life recorded, under its name.
func TestAStepOfTheRecipeThatChangesGetsANewName(t *testing.T) {
	const path, every = "testdata/recipe.json", 125
	all := features(t, testkit.Rig(1, 500))
	b, names := bearingFor(all[0], nil), strings.Split(infer.Recipe, "/")
	got := map[string][]float64{}
	for i, f := range all {
		out, m := b.Assess(f), &b.State.Memory
		if i%every != every-1 {
			continue
		}
		pooled, evidence := modelinput.Convert[float64](m.Pool.Input()), m.Growth.NetworkInput(1)
		terms, logLasted := hours.Damage{FailureLevel: 2, FailureSpread: 1}.Terms(hours.Evidence{Growth: m.Growth})
		var onset, spread []float64
		if b.State.OnsetHours != nil {
			in := m.Trace.Input(m.Pool.Rise, evidence)
			onset = []float64{*b.State.OnsetHours}
			spread = []float64{sum(in.HI), sum(in.System), sum(in.Context[:modelinput.ContextWidth])}
		}
		o := out.Observation
		for step, values := range [][]float64{
			{1e6 * floats.Sum(f.Channels[0].PSD), 1e6 * f.Channels[0].PSD[8]},
			{o.HI, o.LogLevelRatio},
			onset,
			{o.Level, floats.Sum(o.Bands[:]), pooled[0], pooled[modelinput.Bands-1]},
			pooled[modelinput.Bands:],
			spread,
			slices.Concat(modelinput.Convert[float64](evidence[:]), terms[:], []float64{logLasted}),
		} {
			got[names[step]] = append(got[names[step]], values...)
		}
	}

	var known map[string][]float64
	testkit.Check(t, json.Unmarshal([]byte(testkit.ReadFile(t, path)), &known))
	for _, name := range names {
		if known[name] == nil && *newSteps {
			known[name] = got[name]
			text, err := json.MarshalIndent(known, "", " ")
			testkit.Check(t, err)
			testkit.WriteFile(t, path, string(text)+"\n")
		}
		if len(got[name]) == 0 || !floats.EqualApprox(got[name], known[name], 1e-5) {
			t.Errorf("%s gives %v, and gave %v: rename it in infer.Recipe, and run this with -new-steps",
				name, got[name], known[name])
		}
	}
}

func sum(values []float32) float64 { return floats.Sum(modelinput.Convert[float64](values)) }
