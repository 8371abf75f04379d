package learn

import (
	"sort"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
)

// A batch of stage 2 has pairs of a source and a target life, with this many
// moments drawn from each.
const (
	alignPairs   = 16
	alignMoments = 32
)

// encoded is a sequence after the frozen encoder and the HI generator.
type encoded struct {
	encodings [][]float32
	left      []float64
	hi        []float64
	subdomain []int
}

func (t *trainer) encodeAll(sequences []sequence) ([]encoded, error) {
	all := make([]encoded, len(sequences))
	for i, seq := range sequences {
		encodings, _, err := t.net.run(seq.inputs)
		if err != nil {
			return nil, err
		}
		hi := wassersteinHI(encodings)
		all[i] = encoded{encodings, seq.left, hi, splitSubdomains(hi)}
	}
	return all, t.ctx.Err()
}

// align is stage 2 (Algorithm 2): it fits the predictor to the sources' labels,
// while the HI-weighted LMMD draws its output on the targets towards theirs.
func (t *trainer) align(sources, targets []encoded) error {
	loss := func(inputs []*graph.Node) *graph.Node {
		encodings, labels, weights := inputs[0], inputs[1], inputs[2]
		predictions := graph.Reshape(t.net.predict(encodings), alignPairs, 2*alignMoments)
		errors := graph.Sub(graph.SliceAxis(predictions, 1, graph.AxisRange(0, alignMoments)), labels)
		return graph.Add(graph.ReduceAllMean(graph.Square(errors)), graph.MulScalar(lmmd(predictions, weights), t.settings.Lambda))
	}
	return t.optimise("predictor", t.settings.PredictorSteps, loss, func() []*tensors.Tensor { return t.drawMoments(sources, targets) })
}

func (t *trainer) drawMoments(sources, targets []encoded) []*tensors.Tensor {
	encodings := make([]float32, 0, alignPairs*2*alignMoments*encodingWidth)
	var labels, weights []float32
	for range alignPairs {
		source, target := sources[t.rng.IntN(len(sources))], targets[t.rng.IntN(len(targets))]
		sourceSteps, targetSteps := t.drawSteps(source), t.drawSteps(target)
		for _, step := range sourceSteps {
			encodings = append(encodings, source.encodings[step]...)
			labels = append(labels, float32(source.left[step]))
		}
		for _, step := range targetSteps {
			encodings = append(encodings, target.encodings[step]...)
		}
		for subdomain := range subdomains {
			weights = source.appendWeights(weights, sourceSteps, subdomain, +1)
			weights = target.appendWeights(weights, targetSteps, subdomain, -1)
		}
	}
	return []*tensors.Tensor{
		tensors.FromFlatDataAndDimensions(encodings, alignPairs*2*alignMoments, encodingWidth),
		tensors.FromFlatDataAndDimensions(labels, alignPairs, alignMoments),
		tensors.FromFlatDataAndDimensions(weights, alignPairs, subdomains, 2*alignMoments),
	}
}

// drawSteps draws moments evenly over running time, and so late steps, which
// last longer, more often.
func (t *trainer) drawSteps(e encoded) []int {
	steps := make([]int, alignMoments)
	for i := range steps {
		left := 1 - (float64(i)+t.rng.Float64())/alignMoments
		steps[i] = sort.Search(len(e.left)-1, func(step int) bool { return e.left[step] <= left })
	}
	return steps
}

// appendWeights appends one domain's weights for lmmd.
func (e encoded) appendWeights(weights []float32, steps []int, subdomain int, sign float64) []float32 {
	members := 0.0
	for _, step := range steps {
		if e.subdomain[step] == subdomain {
			members++
		}
	}
	for _, step := range steps {
		weight := 0.0
		if e.subdomain[step] == subdomain {
			weight = sign * e.hi[step] / members
		}
		weights = append(weights, float32(weight))
	}
	return weights
}
