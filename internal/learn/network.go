package learn

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/ml/layers/activation"
	"github.com/gomlx/gomlx/ml/model"

	"edged/infer"
	"edged/internal/modelinput"
)

// The sizes of the paper's tables 5 and 9.
const (
	hiddenWidth    = 64
	encodingWidth  = 320
	predictorWidth = 128
	blocks         = 7
	taps           = 3
)

// network is HIWSAN's encoder and predictor. The encoder is causal: the paper
// pads both sides, which would read the future.
type network struct {
	backend compute.Backend
	store   *model.Store

	embed          dense
	convolutions   []dense
	layers         []infer.Layer
	projection     dense // the last block's residual, which changes width
	hidden, output dense

	whole *model.Exec
}

type dense struct{ weights, bias *model.Variable }

func newNetwork(backend compute.Backend, rng *rand.Rand) *network {
	n := &network{backend: backend, store: model.NewStore()}
	newDense := func(name string, in, out int) dense {
		uniform := func(part string, shape ...int) *model.Variable {
			values := make([]float32, shape[0]*shape[1])
			for i := range values {
				values[i] = float32((2*rng.Float64() - 1) / math.Sqrt(float64(in)))
			}
			return n.store.VariableWithValue("/"+name+"/"+part, tensors.FromFlatDataAndDimensions(values, shape...))
		}
		return dense{uniform("weights", in, out), uniform("bias", 1, out)}
	}
	n.embed = newDense("embed", modelinput.Width, hiddenWidth)
	for block := range blocks {
		out := hiddenWidth
		if block == blocks-1 {
			out = encodingWidth
		}
		for _, in := range []int{hiddenWidth, out} {
			n.layers = append(n.layers, infer.Layer{Width: in, Dilation: 1 << block})
			n.convolutions = append(n.convolutions, newDense(fmt.Sprint("convolution", len(n.layers)), taps*in, out))
		}
	}
	n.projection = newDense("projection", hiddenWidth, encodingWidth)
	n.hidden = newDense("hidden", encodingWidth, predictorWidth)
	n.output = newDense("output", predictorWidth, 1)
	n.whole = model.MustNewExec(backend, n.store, func(_ *model.Scope, x *graph.Node) (*graph.Node, *graph.Node) {
		encoding := n.encode(x, shifted(1, nil))
		return encoding, n.predict(encoding)
	})
	return n
}

func (d dense) apply(x *graph.Node) *graph.Node {
	return graph.Add(graph.MatMul(x, d.weights.NodeValue(x)), d.bias.NodeValue(x))
}

// A tapper lays a layer's input from two dilations ago, one ago and now side by
// side, which makes a convolution one matrix product. Training and streaming
// differ in nothing else.
type tapper func(x *graph.Node, layer infer.Layer) *graph.Node

// shifted taps rows that hold a batch of whole sequences, one after another.
// Rows where a non-nil mask is 0 count as padding.
func shifted(batch int, mask *graph.Node) tapper {
	return func(x *graph.Node, layer infer.Layer) *graph.Node {
		if mask != nil {
			x = graph.Mul(x, mask)
		}
		rows := x.Shape().Dim(0)
		steps := rows / batch
		x = graph.Reshape(x, batch, steps, layer.Width)
		padding := graph.BroadcastToDims(graph.ScalarZero(x.Graph(), x.DType()), batch, 2*layer.Dilation, layer.Width)
		padded := graph.Concatenate([]*graph.Node{padding, x}, 1)
		older := graph.SliceAxis(padded, 1, graph.AxisRange(0, steps))
		old := graph.SliceAxis(padded, 1, graph.AxisRange(layer.Dilation, layer.Dilation+steps))
		return graph.Reshape(graph.Concatenate([]*graph.Node{older, old, x}, 2), rows, taps*layer.Width)
	}
}

// encode maps rows of inputs to rows of representations.
func (n *network) encode(x *graph.Node, tap tapper) *graph.Node {
	x = n.embed.apply(x)
	for block := range blocks {
		residual := x
		if block == blocks-1 {
			residual = n.projection.apply(x)
		}
		for i := 2 * block; i < 2*block+2; i++ {
			x = n.convolutions[i].apply(tap(activation.GeluApproximate(x), n.layers[i]))
		}
		x = graph.Add(x, residual)
	}
	return x
}

// predict maps rows of representations to the share of life left. The sigmoid
// is ours: it keeps a share between 0 and 1 on machines unlike any in training.
func (n *network) predict(encoding *graph.Node) *graph.Node {
	return graph.Sigmoid(n.output.apply(activation.Relu(n.hidden.apply(encoding))))
}

// step is the graph that a gateway runs; see infer.InputNames.
func (n *network) step(_ *model.Scope, input, past *graph.Node) (rul, present *graph.Node) {
	var inputs []*graph.Node
	from := 0
	encoding := n.encode(input, func(x *graph.Node, layer infer.Layer) *graph.Node {
		inputs = append(inputs, x)
		earlier := graph.SliceAxis(past, 1, graph.AxisRange(from, from+2*layer.Width))
		from += 2 * layer.Width
		return graph.Concatenate([]*graph.Node{earlier, x}, 1)
	})
	return n.predict(encoding), graph.Concatenate(inputs, 1)
}

// run passes a whole sequence through, and returns each step's representation
// and share of life left.
func (n *network) run(inputs [][]float32) (encodings [][]float32, left []float32, err error) {
	// Each length compiles a graph. Steps added at the end change none before them.
	const granule = 128
	rows := (len(inputs) + granule - 1) / granule * granule
	flat := make([]float32, rows*modelinput.Width)
	copy(flat, slices.Concat(inputs...))
	outputs, err := call(n.whole, tensors.FromFlatDataAndDimensions(flat, rows, modelinput.Width))
	if err != nil {
		return nil, nil, err
	}
	return slices.Collect(slices.Chunk(outputs[0], encodingWidth))[:len(inputs)], outputs[1][:len(inputs)], nil
}

// call runs a graph and frees its tensors, whose memory the collector cannot see.
func call(exec *model.Exec, inputs ...*tensors.Tensor) ([][]float32, error) {
	args := make([]any, len(inputs))
	for i, input := range inputs {
		args[i] = input
	}
	outputs, err := exec.Call(args...)
	if err != nil {
		return nil, err
	}
	values := make([][]float32, len(outputs))
	for i, output := range outputs {
		values[i] = tensors.MustCopyFlatData[float32](output)
	}
	for _, tensor := range slices.Concat(inputs, outputs) {
		tensor.MustFinalizeAll()
	}
	return values, nil
}
