package learn

import (
	"math"

	"github.com/gomlx/gomlx/core/graph"
)

const headWidth = ashWidth / ashHeads

// attention is a transformer's sublayer, with the residual and the norm.
type attention struct{ query, key, value, output dense }

func (w *weights) newAttention(name string) attention {
	square := func(part string) dense { return w.newDense(name+"/"+part, ashWidth, ashWidth) }
	return attention{square("query"), square("key"), square("value"), square("output")}
}

// A mixer gives each of x's tokens its heads' mixtures of the memory's values.
type mixer func(a attention, x, memory *graph.Node, batch int) *graph.Node

func (a attention) apply(x, memory *graph.Node, batch int, mix mixer) *graph.Node {
	return normalise(graph.Add(x, a.output.apply(mix(a, x, memory, batch))))
}

// shares takes heads that are indexed by example, head, token and feature.
func shares(queries, keys *graph.Node) *graph.Node {
	// With the batch's axes first, these become MatMul and not the far slower Einsum.
	return graph.Softmax(graph.DivScalar(graph.Einsum("bhqd,bhkd->bhqk", queries, keys), math.Sqrt(headWidth)), 3)
}

// mixRows is the mixer for any batch.
func mixRows(a attention, x, memory *graph.Node, batch int) *graph.Node {
	heads := func(d dense, x *graph.Node) *graph.Node {
		return graph.Transpose(graph.Reshape(d.apply(x), batch, -1, ashHeads, headWidth), 1, 2)
	}
	mixed := graph.Einsum("bhqk,bhkd->bhqd", shares(heads(a.query, x), heads(a.key, memory)), heads(a.value, memory))
	return graph.Reshape(graph.Transpose(mixed, 1, 2), -1, ashWidth)
}

// mixColumns is the faster mixer for one example. With a column for each token, each
// head's rows lie together, so that only whole matrices are transposed.
func mixColumns(a attention, x, memory *graph.Node, _ int) *graph.Node {
	turned := func(x *graph.Node) *graph.Node { return graph.Transpose(x, x.Rank()-2, x.Rank()-1) }
	heads := func(d dense, x *graph.Node) *graph.Node {
		product := graph.MatMul(turned(d.weights.NodeValue(x)), turned(x))
		return graph.Reshape(graph.Add(product, turned(d.bias.NodeValue(x))), 1, ashHeads, headWidth, -1)
	}
	mixed := graph.Einsum("bhdk,bhqk->bhdq", heads(a.value, memory),
		shares(turned(heads(a.query, x)), turned(heads(a.key, memory))))
	return turned(graph.Reshape(mixed, ashWidth, -1))
}
