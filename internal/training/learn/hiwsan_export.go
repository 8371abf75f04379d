package learn

import (
	"errors"
	"slices"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"

	"edged/infer"
)

// step and recall are the graphs that a gateway runs; see infer.HIWSANSignature. The step
// has a hole for each layer's part of the past, in the form that fillSplit takes.
func (n *hiwsan) step(inputs []*graph.Node) []*graph.Node {
	input, past, parts := inputs[0], inputs[1], inputs[2:]
	var present []*graph.Node
	var widths []int64
	encoding := n.encode(input, func(i int, x *graph.Node) *graph.Node {
		present = append(present, x)
		widths = append(widths, int64(parts[i].Shape().Dim(1)))
		return graph.Add(graph.MatMul(x, n.convolutions[i].last.NodeValue(x)), parts[i])
	})
	return []*graph.Node{n.predict(encoding), graph.Concatenate(present, 1), columns(encoding, 0, encodingWidth), past,
		graph.Const(past.Graph(), widths)}
}

func (n *hiwsan) recall(inputs []*graph.Node) []*graph.Node {
	earlier := inputs[0]
	var parts []*graph.Node
	to := 0
	for i, c := range n.convolutions {
		from := to
		to += (taps - 1) * n.layers[i].Width
		parts = append(parts, dense{c.earlier, c.bias}.apply(columns(earlier, from, to)))
	}
	return []*graph.Node{graph.Concatenate(parts, 1)}
}

// variablesByGraph returns those of the step and those of the recall.
func (n *hiwsan) variablesByGraph() (step, recall []*model.Variable) {
	for _, c := range n.convolutions {
		recall = append(recall, c.earlier, c.bias)
	}
	return slices.DeleteFunc(slices.Clone(n.variables), func(v *model.Variable) bool {
		return slices.Contains(recall, v)
	}), recall
}

func (n *hiwsan) export(dir string, distanceScale float64) (*infer.HIWSAN, error) {
	evidence := n.bypassWidth - 1
	_, probe, err := n.run(infer.ProbeInputs(evidence))
	if err != nil {
		return nil, err
	}
	ofStep, ofRecall := n.variablesByGraph()
	lengths := []int{n.stepWidth(), infer.PastWidth(n.layers)}
	for _, c := range n.convolutions {
		lengths = append(lengths, c.bias.Shape().Size())
	}
	step, stepErr := n.weights.export(dir, onnxGraph{
		file: "hiwsan.onnx", signature: infer.HIWSANSignature,
		build: n.step, lengths: lengths, fill: fillSplit, variables: ofStep,
	})
	recall, recallErr := n.weights.export(dir, onnxGraph{
		file: "hiwsan-recall.onnx", signature: infer.RecallSignature,
		build: n.recall, lengths: []int{(taps - 1) * infer.StateWidth(n.layers)}, variables: ofRecall,
	})
	step.Probe, step.Evidence = probe[len(probe)-1], evidence
	return &infer.HIWSAN{Model: step, Recall: recall, Layers: n.layers, DistanceScale: distanceScale},
		errors.Join(stepErr, recallErr)
}

func (n *hiwsan) load(dir string, m *infer.HIWSAN) error {
	ofStep, ofRecall := n.variablesByGraph()
	return errors.Join(load(dir, m.Model, ofStep), load(dir, m.Recall, ofRecall))
}
