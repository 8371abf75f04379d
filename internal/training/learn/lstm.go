package learn

import "github.com/gomlx/gomlx/core/graph"

// The order of an lstm's gates in its weights.
const (
	forgetGate = iota
	inputGate
	cellGate
	outputGate
	gates
)

// lstm stands in for the transformer's embedding and positions.
type lstm struct{ input, recurrent dense }

func (w *weights) newLSTM(name string, in int) lstm {
	return lstm{w.newDense(name+"/input", in, gates*ashWidth), w.newDense(name+"/recurrent", ashWidth, gates*ashWidth)}
}

// A recurrence runs an lstm over rows of tokens, one example after another.
type recurrence func(l lstm, x *graph.Node, batch int) *graph.Node

// unrolled is the recurrence that has a gradient.
func unrolled(l lstm, x *graph.Node, batch int) *graph.Node {
	// A slice's gradient is as large as the whole, so it is x that is sliced and not its wider product.
	weights := graph.Concatenate([]*graph.Node{l.input.weights.NodeValue(x), l.recurrent.weights.NodeValue(x)}, 0)
	bias := graph.Add(l.input.bias.NodeValue(x), l.recurrent.bias.NodeValue(x))
	hidden := graph.BroadcastToDims(graph.ScalarZero(x.Graph(), x.DType()), batch, ashWidth)
	cell := hidden
	var outputs []*graph.Node
	for _, input := range graph.Split(graph.Reshape(x, batch, -1), 1, x.Shape().Dim(0)/batch) {
		gate := graph.Split(graph.Add(graph.MatMul(graph.Concatenate([]*graph.Node{input, hidden}, 1), weights), bias),
			1, gates)
		cell = graph.Add(graph.Mul(graph.Sigmoid(gate[forgetGate]), cell),
			graph.Mul(graph.Sigmoid(gate[inputGate]), graph.Tanh(gate[cellGate])))
		hidden = graph.Mul(graph.Sigmoid(gate[outputGate]), graph.Tanh(cell))
		outputs = append(outputs, hidden)
	}
	return graph.Reshape(graph.Concatenate(outputs, 1), -1, ashWidth)
}

// operands returns X, W, R and B of ONNX's LSTM operator, for one example. ONNX
// Runtime works out the last three when it loads them.
func (l lstm) operands(x *graph.Node) []*graph.Node {
	reordered := func(values *graph.Node) *graph.Node {
		gate := graph.Split(values, 1, gates)
		return graph.Concatenate([]*graph.Node{gate[inputGate], gate[outputGate], gate[forgetGate], gate[cellGate]}, 1)
	}
	matrix := func(d dense) *graph.Node {
		return graph.InsertAxes(graph.Transpose(reordered(d.weights.NodeValue(x)), 0, 1), 0)
	}
	biases := []*graph.Node{reordered(l.input.bias.NodeValue(x)), reordered(l.recurrent.bias.NodeValue(x))}
	return []*graph.Node{graph.InsertAxes(x, 1), matrix(l.input), matrix(l.recurrent), graph.Concatenate(biases, 1)}
}
