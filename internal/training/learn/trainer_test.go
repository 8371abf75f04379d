package learn

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/ml/model"

	"edged/infer"
	"edged/infer/modelinput"
	"edged/internal/modelbundle"
	"edged/internal/monitor"
	"edged/internal/testkit"
	"edged/internal/training/life"
)

var quick = Settings{Seed: 1, Variants: 24, EncoderSteps: 5, PredictorSteps: 150, ASHSteps: 60, Lambda: 0.1}

func simulatedLife(t *testing.T, seed uint64, snapshots int) *life.Life {
	t.Helper()
	bearing := monitor.Settings{Name: "rig"}
	l, err := life.FromSource(t.Context(), testkit.Rig(seed, snapshots), bearing, life.Study{Raw: true}, func() {})
	testkit.Check(t, err)
	return l
}

func testTrainer(t *testing.T, settings Settings) *trainer {
	trainer, err := newTrainer(t.Context(), testkit.Library(), settings, 0, func(int) {})
	testkit.Check(t, err)
	t.Cleanup(trainer.release)
	return trainer
}

func fit(t *testing.T, job Job) (dir string, bundle *modelbundle.Bundle) {
	t.Helper()
	dir, job.Library = filepath.Join(t.TempDir(), "bundle"), testkit.Library()
	testkit.Check(t, Fit(t.Context(), job, dir))
	bundle, err := modelbundle.Open(dir)
	testkit.Check(t, err)
	t.Cleanup(bundle.Close)
	return dir, bundle
}

func TestStreamingEqualsTheWholeSequence(t *testing.T) {
	const tolerance = 1e-4
	testkit.Check(t, infer.LoadRuntime(testkit.Library()))
	bundle, err := modelbundle.Open(testkit.Models())
	testkit.Check(t, err)
	defer bundle.Close()
	n := newHIWSAN(testTrainer(t, quick), modelinput.AgeAt, modelinput.EvidenceWidth)
	testkit.Check(t, n.load(testkit.Models(), bundle.Manifest.HIWSAN))

	// Longer than the encoder's 509 steps, so that every ring wraps.
	var inputs [][]float32
	for courses := []*course{newCourse(simulatedLife(t, 1, 700))}; len(inputs) < 600; {
		inputs = append(inputs, n.drawSource(courses).inputs...)
	}
	encodings, whole, err := n.run(inputs)
	testkit.Check(t, err)
	stream, worst := bundle.NewStream(), 0.0
	distance := distanceFromFirst(encodings)
	for i := range encodings {
		_, err := stream.Step(inputs[len(inputs)-1-i], false) // must leave no trace
		testkit.Check(t, err)
		got, err := stream.Step(inputs[i], true)
		testkit.Check(t, err)
		worst = max(worst, math.Abs(float64(got.RUL-whole[i])), math.Abs(got.Distance-distance(i)))
	}
	if spread := slices.Max(whole) - slices.Min(whole); !(worst <= tolerance) || spread < 0.3 {
		t.Errorf("%d steps differ by at most %.1e, on outputs that span %.2f", len(inputs), worst, spread)
	}
}

func TestAMaskedCropEqualsTheCropAlone(t *testing.T) {
	const start, end = 50, 120
	for _, paper := range []bool{false, true} {
		n := newHIWSAN(testTrainer(t, Settings{Experiment: Experiment{Paper: paper}}), modelinput.AgeAt, 0)
		inputs := infer.ProbeInputs(0)
		mask := slices.Concat(make([]float32, start), slices.Repeat([]float32{1}, end-start),
			make([]float32, len(inputs)-end))
		masked, err := call(n.whole, tensor(slices.Concat(inputs...), len(inputs), modelinput.Width),
			tensor(mask, len(mask), 1))
		testkit.Check(t, err)
		alone, _, err := n.run(inputs[start:end])
		testkit.Check(t, err)
		for i, want := range slices.Concat(alone...) {
			if got := masked[0][start*(encodingWidth+1)+i]; math.Abs(float64(got-want)) > 1e-5 {
				t.Fatalf("value %d: got %g, want %g", i, got, want)
			}
		}
		shorter, _, err := n.run(inputs[start : end-1])
		testkit.Check(t, err)
		if readsTheFuture := !slices.Equal(shorter[end-start-2], alone[end-start-2]); readsTheFuture != paper {
			t.Errorf("the paper's form: %v; reads the future: %v", paper, readsTheFuture)
		}
	}
}

func TestThePapersEncoderHasItsParameterCount(t *testing.T) {
	n, count := newHIWSAN(testTrainer(t, Settings{Experiment: Experiment{Paper: true}}), 32768, 0), 0
	for _, v := range n.variables {
		if !slices.Contains([]*model.Variable{n.centre, n.scale, n.hidden.weights, n.hidden.bias, n.output.weights,
			n.output.bias}, v) {
			count += v.Shape().Size()
		}
	}
	if count != 2_635_520 {
		t.Errorf("%d parameters", count)
	}
}

func TestTheLSTMFollowsItsEquations(t *testing.T) {
	trainer := testTrainer(t, quick)
	l, inputs := trainer.newLSTM("test", 1), []float32{0.5, -1, 2}
	outputs, err := call(model.MustNewExec(trainer.backend, trainer.store,
		func(_ *model.Scope, x *graph.Node) *graph.Node { return unrolled(l, x, 1) }), tensor(inputs, 3, 1))
	testkit.Check(t, err)
	values := func(v *model.Variable) []float64 {
		return modelinput.Convert[float64](tensors.MustCopyFlatData[float32](v.MustValue()))
	}
	in, inBias, recurrent, recurrentBias := values(l.input.weights), values(l.input.bias), values(l.recurrent.weights),
		values(l.recurrent.bias)
	var hidden, cell [ashWidth]float64
	for step, x := range inputs {
		before := hidden
		gate := func(number, unit int) float64 {
			at := number*ashWidth + unit
			sum := float64(x)*in[at] + inBias[at] + recurrentBias[at]
			for i, h := range before {
				sum += h * recurrent[i*4*ashWidth+at]
			}
			return sum
		}
		sigmoid := func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }
		for unit := range ashWidth {
			cell[unit] = sigmoid(gate(0, unit))*cell[unit] + sigmoid(gate(1, unit))*math.Tanh(gate(2, unit))
			hidden[unit] = sigmoid(gate(3, unit)) * math.Tanh(cell[unit])
			if got := float64(outputs[0][step*ashWidth+unit]); math.Abs(got-hidden[unit]) > 1e-5 {
				t.Fatalf("step %d, unit %d: got %g, want %g", step, unit, got, hidden[unit])
			}
		}
	}
}

func TestSweepTransferLearnsATargetsSystemHI(t *testing.T) {
	source, target := simulatedLife(t, 1, 600), simulatedLife(t, 2, 600).BeforeOnset()
	for _, p := range target.Observed() {
		p.Observation.HI += 0.5
	}
	errorOn := func(unlabelled ...*life.Life) float32 {
		n := newASH(testTrainer(t, quick), modelinput.DamageWidth)
		testkit.Check(t, n.train([]*life.Life{source}, unlabelled, false))
		loss, err := call(model.MustNewExec(n.backend, n.store,
			func(_ *model.Scope, hi, system, _ *graph.Node) *graph.Node {
				_, predicted := n.encode(hi, trainable)
				return regression(predicted, system, false)
			}), n.stack(n.drawUnlabelled([]*curve{newCurve(target)}))...)
		testkit.Check(t, err)
		return loss[0][0]
	}
	if without, with := errorOn(), errorOn(target); !(with < without) {
		t.Errorf("its error is %g without the transfer, and %g with it", without, with)
	}
}

func TestFitLearnsAndRepeats(t *testing.T) {
	job := Job{Settings: quick, Labelled: []*life.Life{simulatedLife(t, 1, 500), simulatedLife(t, 2, 1500)}}
	dir, bundle := fit(t, job)
	again, _ := fit(t, job)
	manifest := infer.ManifestFile
	if testkit.ReadFile(t, filepath.Join(dir, manifest)) != testkit.ReadFile(t, filepath.Join(again, manifest)) {
		t.Error("one seed gave two bundles")
	}
	job.Settings.Seed++
	if _, other := fit(t, job); other.ID() == bundle.ID() {
		t.Error("two seeds gave one bundle")
	}
	testkit.WantError(t, CheckOut(dir), "not empty")

	unseen := simulatedLife(t, 4, 900)
	forecasts, err := unseen.Forecasts(t.Context(), bundle, 0)
	testkit.Check(t, err)
	early, worn, late := forecasts[100], forecasts[620], forecasts[len(forecasts)-1]
	if *early.RULHIWSAN < 0.6 || *late.RULHIWSAN > 0.3 || *early.RULASH != 1 || *late.RULASH > *worn.RULASH-0.1 ||
		*late.HIEncoder < 2**early.HIEncoder {
		t.Errorf("rul_hiwsan %g to %g, rul_ash %g, %g, %g, hi_encoder %g to %g",
			*early.RULHIWSAN, *late.RULHIWSAN, *early.RULASH, *worn.RULASH, *late.RULASH, *early.HIEncoder,
			*late.HIEncoder)
	}
}

func TestSweepAdaptingToASoundBearingDoesNotCondemnIt(t *testing.T) {
	target := simulatedLife(t, 5, 3000)
	sound := target.BeforeOnset()
	truth := float32(target.Left(sound.Hours))
	job := Job{Settings: Defaults(), Base: testkit.Models(), Labelled: []*life.Life{simulatedLife(t, 1, 3000)},
		Unlabelled: []*life.Life{sound}}
	job.Settings.Variants, job.Settings.ASHSteps, job.Settings.Lambda = 32, 0, 0.1
	leftAtItsEnd := func() float32 {
		_, bundle := fit(t, job)
		forecasts, err := sound.Forecasts(t.Context(), bundle, 0)
		testkit.Check(t, err)
		record, err := RecordOf(bundle)
		if err != nil || record.Saw(sound.Info) != "unlabelled" || len(record.Labelled) != 22 {
			t.Errorf("the record is %+v: %v", record, err)
		}
		return *forecasts[len(forecasts)-1].RULHIWSAN
	}
	unfinished := leftAtItsEnd()
	sound.Failed = true // as the paper takes its targets to be
	if whole := leftAtItsEnd(); unfinished < truth-0.07 || whole > unfinished-0.1 {
		t.Errorf("%g of its life is left, and it reads %g; taken for a whole life, %g", truth, unfinished, whole)
	}
}

func TestAnInterruptedOrRefusedFitLeavesNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	dir, refusal := t.TempDir(), errors.New("refused")
	job := Job{Settings: Settings{Variants: 2, PredictorSteps: 2}, Library: testkit.Library(),
		Labelled: []*life.Life{simulatedLife(t, 1, 300)}}
	job.Approve = func(*modelbundle.Bundle) error { return refusal }
	refused := Fit(ctx, job, filepath.Join(dir, "bundle"))
	job.Progress = func(string, int) func(int) { return func(int) { cancel() } }
	interrupted := Fit(ctx, job, filepath.Join(dir, "bundle"))
	left, _ := os.ReadDir(dir)
	if !errors.Is(refused, refusal) || !errors.Is(interrupted, context.Canceled) || len(left) > 0 {
		t.Errorf("ended with %v and %v, and left %v", refused, interrupted, left)
	}
}
