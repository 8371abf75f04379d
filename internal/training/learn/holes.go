package learn

import (
	"fmt"

	protos "github.com/gomlx/compute-onnx/support/protos"

	"edged/infer"
)

// A filler gives the operators that GoMLX cannot write, for a graph that has holes for them:
// the inputs past its signature's are their results, and the outputs past it their operands.
type filler func(results, operands []*protos.ValueInfoProto) []*protos.NodeProto

func fillHoles(g *protos.GraphProto, signature infer.Signature, fill filler) {
	inputs, outputs := len(signature.Inputs), len(signature.Outputs)
	g.Node = append(g.Node, fill(g.Input[inputs:], g.Output[outputs:])...)
	g.Input, g.Output = g.Input[:inputs], g.Output[:outputs]
	sortNodes(g)
}

// fillLSTMs makes each result from an lstm's four operands.
func fillLSTMs(results, operands []*protos.ValueInfoProto) (nodes []*protos.NodeProto) {
	for i := range results {
		nodes = append(nodes, &protos.NodeProto{
			Name: fmt.Sprint("lstm", i), OpType: "LSTM", Input: names(operands[4*i:][:4]),
			Output:    names(results[i:][:1]),
			Attribute: []*protos.AttributeProto{{Name: "hidden_size", Type: protos.AttributeProto_INT, I: ashWidth}},
		})
	}
	return nodes
}

// fillSplit cuts a row into all the results, which is quicker than a slice for each.
// The second operand holds their widths.
func fillSplit(results, operands []*protos.ValueInfoProto) []*protos.NodeProto {
	return []*protos.NodeProto{{
		Name: "split", OpType: "Split", Input: names(operands), Output: names(results),
		Attribute: []*protos.AttributeProto{{Name: "axis", Type: protos.AttributeProto_INT, I: 1}},
	}}
}

func names(values []*protos.ValueInfoProto) (names []string) {
	for _, value := range values {
		names = append(names, value.Name)
	}
	return names
}

// sortNodes puts each node after those that it needs, as the format demands.
func sortNodes(g *protos.GraphProto) {
	makers := map[string]*protos.NodeProto{}
	for _, node := range g.Node {
		for _, output := range node.Output {
			makers[output] = node
		}
	}
	g.Node = nil
	var add func(value string)
	add = func(value string) {
		if node := makers[value]; node != nil {
			for _, output := range node.Output {
				delete(makers, output)
			}
			for _, input := range node.Input {
				add(input)
			}
			g.Node = append(g.Node, node)
		}
	}
	for _, output := range g.Output {
		add(output.Name)
	}
}
