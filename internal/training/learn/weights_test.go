package learn

import (
	"slices"
	"testing"

	"github.com/gomlx/gomlx/core/tensors"

	"edged/infer/modelinput"
	"edged/internal/testkit"
)

func TestExportedWeightsLoadAgain(t *testing.T) {
	newNetwork := func(seed uint64) *hiwsan {
		return newHIWSAN(testTrainer(t, Settings{Seed: seed}), modelinput.AgeAt, modelinput.EvidenceWidth)
	}
	dir, saved, loaded := t.TempDir(), newNetwork(1), newNetwork(2)
	manifest, err := saved.export(dir, 1)
	testkit.Check(t, err)
	testkit.Check(t, loaded.load(dir, manifest))
	for i, v := range saved.variables {
		got := tensors.MustCopyFlatData[float32](loaded.variables[i].MustValue())
		if !slices.Equal(got, tensors.MustCopyFlatData[float32](v.MustValue())) {
			t.Errorf("%s differs", v.Path())
		}
	}

	bias := saved.output.bias.Path()
	for _, offset := range []int{-1, manifest.Weights[bias] + 4, manifest.Weights[saved.output.weights.Path()]} {
		manifest.Weights[bias] = offset
		testkit.WantError(t, loaded.load(dir, manifest), "another network", bias)
	}
}
