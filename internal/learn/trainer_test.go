package learn

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/ml/model"

	"edged/infer"
	"edged/internal/modelinput"
	"edged/internal/testkit"
)

var quick = Settings{Seed: 1, Variants: 6, EncoderSteps: 15, PredictorSteps: 150, Lambda: 0.01}

func silent(string, int) func() { return func() {} }

func simulatedLife(t *testing.T, seed uint64, snapshots int) *Life {
	t.Helper()
	life, err := ReadLife(t.Context(), "rig", testkit.Rig(seed, snapshots), func() {})
	testkit.Check(t, err)
	return life
}

func TestStreamingEqualsTheWholeSequence(t *testing.T) {
	const tolerance = 1e-4
	life := simulatedLife(t, 1, 700)
	trainer := newTrainer(t.Context(), testBackend(t), quick, silent)
	testkit.Check(t, trainer.train([]*Life{life}, nil))
	dir := t.TempDir()
	_, err := trainer.net.export(dir)
	testkit.Check(t, err)
	bundle, err := infer.Open(dir)
	testkit.Check(t, err)
	defer bundle.Close()

	// Longer than the encoder's 509 steps, so that every ring wraps.
	var inputs [][]float32
	for len(inputs) < 600 {
		inputs = append(inputs, drawVariant(life, trainer.rng).inputs...)
	}
	_, whole, err := trainer.net.run(inputs)
	testkit.Check(t, err)
	stream, worst := bundle.NewStream(), 0.0
	for i, input := range inputs {
		_, err := stream.Step(inputs[len(inputs)-1-i], false) // must leave no trace
		testkit.Check(t, err)
		got, err := stream.Step(input, true)
		testkit.Check(t, err)
		worst = max(worst, math.Abs(float64(got-whole[i])))
	}
	spread := slices.Max(whole) - slices.Min(whole)
	t.Logf("%d steps differ by at most %.1e, on outputs that span %.2f", len(inputs), worst, spread)
	if !(worst <= tolerance) || spread < 0.3 {
		t.Fail()
	}
}

func TestAMaskedCropEqualsTheCropAlone(t *testing.T) {
	net := newNetwork(testBackend(t), rand.New(rand.NewPCG(1, 0)))
	inputs, mask := infer.ProbeInputs(), make([]float32, len(infer.ProbeInputs()))
	const start = 50
	for i := start; i < len(mask); i++ {
		mask[i] = 1
	}
	masked, err := call(
		model.MustNewExec(net.backend, net.store, func(_ *model.Scope, x, mask *graph.Node) *graph.Node { return net.encode(x, shifted(1, mask)) }),
		tensors.FromFlatDataAndDimensions(slices.Concat(inputs...), len(inputs), modelinput.Width),
		tensors.FromFlatDataAndDimensions(mask, len(mask), 1))
	testkit.Check(t, err)
	alone, _, err := net.run(inputs[start:])
	testkit.Check(t, err)
	for i, want := range slices.Concat(alone...) {
		if got := masked[0][start*encodingWidth+i]; math.Abs(float64(got-want)) > 1e-5 {
			t.Fatalf("value %d: got %g, want %g", i, got, want)
		}
	}
}

func TestFitLearnsAndRepeats(t *testing.T) {
	job := Job{
		Settings: quick, Library: testkit.Library(), Progress: silent,
		Labelled:   []*Life{simulatedLife(t, 1, 400), simulatedLife(t, 2, 2500)},
		Unlabelled: []*Life{simulatedLife(t, 3, 500)},
		HeldOut:    []*Life{simulatedLife(t, 4, 900)},
	}
	var manifests []string
	for range 2 {
		job.Out = filepath.Join(t.TempDir(), "bundle")
		record, err := Fit(t.Context(), job)
		testkit.Check(t, err)
		if s := record.HeldOut[0]; !(s.MAE < 0.8*s.AgeOnlyMAE) || math.Abs(s.ConstantMAE-0.25) > 0.001 {
			t.Errorf("MAE %g, age only %g, constant %g", s.MAE, s.AgeOnlyMAE, s.ConstantMAE)
		}
		manifests = append(manifests, testkit.ReadFile(t, filepath.Join(job.Out, infer.ManifestFile)))
	}
	if manifests[0] != manifests[1] {
		t.Error("one seed gave two bundles")
	}
	testkit.WantError(t, CheckOut(job.Out), "not empty")

	job.HeldOut = []*Life{simulatedLife(t, 3, 600)}
	_, err := Fit(t.Context(), job)
	testkit.WantError(t, err, "training would see it")
}

func TestAnInterruptedFitLeavesNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	dir := t.TempDir()
	_, err := Fit(ctx, Job{
		Settings: quick, Library: testkit.Library(), Out: filepath.Join(dir, "bundle"),
		Labelled: []*Life{simulatedLife(t, 1, 300)},
		Progress: func(string, int) func() { return cancel },
	})
	if left, _ := os.ReadDir(dir); !errors.Is(err, context.Canceled) || len(left) > 0 {
		t.Errorf("ended with %v and left %v", err, left)
	}
}

func TestAgeOnlyBaseline(t *testing.T) {
	lives := []*Life{{Hours: 1}, {Hours: 4}, {Hours: 8}}
	for hours, want := range map[float64]float64{0.5: 0.875, 2: 0.625, 9: 0} {
		if got := leftByAge(hours, lives); got != want {
			t.Errorf("at %g h: got %g, want %g", hours, got, want)
		}
	}
}
