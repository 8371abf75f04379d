package learn

import (
	"slices"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"edged/internal/modelinput"
)

const (
	// Every view ends at the last row of a window of this many steps, and a
	// mask blanks the rows before its start. Crops of any length then share one
	// compiled graph for each overlap.
	cropWindow = 192
	cropPairs  = 2
	// Crops end within this many steps of a life's end, which is over 99% of it.
	cropReach = 160
)

var cropOverlaps = []int{16, 32, 64}

// pretrain is stage 1 (Algorithm 1): it teaches the encoder to tell steps apart,
// whatever context it saw them in.
func (t *trainer) pretrain(sequences []sequence) error {
	loss := func(inputs []*graph.Node) *graph.Node {
		views, mask, overlap := inputs[0], inputs[1], inputs[2].Shape().Dim(0)
		encodings := graph.Reshape(t.net.encode(views, shifted(2*cropPairs, mask)), 2*cropPairs, cropWindow, encodingWidth)
		shared := graph.SliceAxis(encodings, 1, graph.AxisRangeToEnd(cropWindow-overlap))
		pair := graph.Split(shared, 0, 2)
		return hierarchicalContrast(pair[0], pair[1])
	}
	return t.optimise("encoder", t.settings.EncoderSteps, loss, func() []*tensors.Tensor { return t.drawCrops(sequences) })
}

// drawCrops returns the views, their mask, and a tensor as long as their overlap.
// The paper also extends one view to the right, which a causal encoder never sees.
func (t *trainer) drawCrops(sequences []sequence) []*tensors.Tensor {
	const rows = 2 * cropPairs * cropWindow
	views, mask := make([]float32, rows*modelinput.Width), make([]float32, rows)
	overlap := cropOverlaps[t.rng.IntN(len(cropOverlaps))]
	for pair := range cropPairs {
		inputs := sequences[t.rng.IntN(len(sequences))].inputs
		end := len(inputs) - t.rng.IntN(min(len(inputs)-overlap, cropReach))
		extended := overlap + 1 + t.rng.IntN(min(end, cropWindow)-overlap)
		for view, length := range []int{extended, overlap} {
			first := (view*cropPairs+pair+1)*cropWindow - length
			copy(views[first*modelinput.Width:], slices.Concat(inputs[end-length:end]...))
			for row := range length {
				mask[first+row] = 1
			}
		}
	}
	return []*tensors.Tensor{
		tensors.FromFlatDataAndDimensions(views, rows, modelinput.Width),
		tensors.FromFlatDataAndDimensions(mask, rows, 1),
		tensors.FromValue(make([]float32, overlap)),
	}
}
