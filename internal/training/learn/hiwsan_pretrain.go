package learn

import (
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
)

// cropping lays out pairs of views. Each view is a window of rows in which the
// overlap ends at row reach, and a mask blanks the rows outside its crop. Crops of
// any length then share one compiled graph for each overlap.
type cropping struct {
	pairs, reach int
	// ahead is how far a view may go on past the overlap. A causal encoder would never see that.
	ahead    int
	overlaps []int
}

func (n *hiwsan) cropping() cropping {
	if n.settings.Paper {
		return cropping{1, 384, 128, []int{64, 128, 256}}
	}
	return cropping{2, 128, 0, []int{16, 32, 64}}
}

// pretrain is stage 1 (Algorithm 1): it teaches the encoder to tell steps apart,
// whatever context it saw them in.
func (n *hiwsan) pretrain(p part, sequences []sequence) error {
	c, loss := n.cropping(), hierarchicalContrast
	if n.settings.NoHierarchy {
		loss = contrast
	}
	return n.optimise(p, objective{
		loss: func(inputs []*graph.Node) *graph.Node {
			views, mask, overlap := inputs[0], inputs[1], inputs[2].Shape().Dim(0)
			encodings := columns(n.encode(views, n.shifted(2*c.pairs, mask)), 0, encodingWidth)
			encodings = graph.Reshape(encodings, 2*c.pairs, c.reach+c.ahead, encodingWidth)
			pair := graph.Split(graph.SliceAxis(encodings, 1, graph.AxisRange(c.reach-overlap, c.reach)), 0, 2)
			return loss(pair[0], pair[1])
		},
		draw: func() []*tensors.Tensor { return n.drawCrops(c, sequences) },
	})
}

// drawCrops returns the views, their mask, and a tensor as long as their overlap.
// One view starts before the overlap, and the other may end after it.
func (n *hiwsan) drawCrops(c cropping, sequences []sequence) []*tensors.Tensor {
	width, window := n.stepWidth(), c.reach+c.ahead
	views := make([]float32, 2*c.pairs*window*width)
	mask := make([]float32, 2*c.pairs*window)
	overlap := pick(n.rng, c.overlaps)
	for pair := range c.pairs {
		seq := pick(n.rng, sequences)
		// A moment of the life, since most steps lie in its first hundredth.
		end := max(seq.stepAt(n.rng.Float64())+1, overlap)
		crops := [2][2]int{{end - overlap - 1 - n.rng.IntN(c.reach-overlap), end},
			{end - overlap, end + n.rng.IntN(c.ahead+1)}}
		for view, crop := range crops {
			if n.settings.NoSampling {
				crop = [2]int{end - c.reach, end + c.ahead}
			}
			for step := max(crop[0], 0); step < min(crop[1], len(seq.inputs)); step++ {
				row := (view*c.pairs+pair)*window + c.reach + step - end
				copy(views[row*width:][:width], seq.inputs[step])
				mask[row] = 1
			}
		}
	}
	return []*tensors.Tensor{tensor(views, len(mask), width), tensor(mask, len(mask), 1),
		tensor(make([]float32, overlap), overlap)}
}
