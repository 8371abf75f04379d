package learn

import (
	"fmt"
	"slices"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/layers/activation"
	"github.com/gomlx/gomlx/ml/model"

	"edged/infer"
)

// The sizes of tables 5 and 9.
const (
	hiddenWidth    = 64
	encodingWidth  = infer.EncodingWidth
	predictorWidth = 128
	blocks         = 7
	taps           = 3
)

// hiwsan is the encoder and the predictor. A step's input ends with the age and the
// evidence, which go past the encoder: the HI must not grow with age alone.
type hiwsan struct {
	*trainer
	// inputWidth is the part of an input that the encoder takes, and bypassWidth the rest.
	inputWidth, bypassWidth int

	embed          dense
	convolutions   []convolution
	layers         []infer.Layer
	projection     dense // the last block's residual, which changes width
	hidden, output dense
	// centre and scale standardise what the predictor gets. They are measured, not trained.
	centre, scale *model.Variable

	whole *model.Exec
}

func newHIWSAN(t *trainer, inputWidth, evidence int) *hiwsan {
	n := &hiwsan{trainer: t, inputWidth: inputWidth, bypassWidth: 1 + evidence}
	n.embed = t.newDense("embed", inputWidth, hiddenWidth)
	for block := range blocks {
		out, dilation := hiddenWidth, 1<<block
		if block == blocks-1 {
			out = encodingWidth
		}
		if t.settings.NoDilation {
			dilation = 1
		}
		for _, in := range []int{hiddenWidth, out} {
			n.layers = append(n.layers, infer.Layer{Width: in, Dilation: dilation})
			n.convolutions = append(n.convolutions, t.newConvolution(fmt.Sprint("convolution", len(n.layers)), in, out))
		}
	}
	if !t.settings.NoDilation {
		n.projection = t.newDense("projection", hiddenWidth, encodingWidth)
	}
	n.centre = t.newConstant("centre", n.predictorInputs())
	n.scale = t.newConstant("scale", n.predictorInputs())
	n.hidden = t.newDense("hidden", n.predictorInputs(), predictorWidth)
	n.output = t.newDense("output", predictorWidth, 1)
	n.whole = model.MustNewExec(t.backend, t.store,
		func(_ *model.Scope, x, mask *graph.Node) (*graph.Node, *graph.Node) {
			encoding := n.encode(x, n.shifted(1, mask))
			return encoding, n.predict(encoding)
		})
	return n
}

func (n *hiwsan) stepWidth() int       { return n.inputWidth + n.bypassWidth }
func (n *hiwsan) predictorInputs() int { return encodingWidth + n.bypassWidth }

// convolution weighs a layer's input at three moments, a dilation apart.
type convolution struct{ earlier, last, bias *model.Variable }

func (w *weights) newConvolution(name string, in, out int) convolution {
	part := func(part string, rows int) *model.Variable { return w.newUniform(name+"/"+part, rows, out, taps*in) }
	return convolution{part("earlier", (taps-1)*in), part("last", in), part("bias", 1)}
}

// A convolver applies a layer's convolution. Training and streaming differ in nothing else.
type convolver func(layer int, x *graph.Node) *graph.Node

// shifted makes that one matrix product, on rows that hold a batch of whole sequences, one after another. Rows
// where the mask is 0 count as padding. The last tap is the present, except in the
// paper's form, where it is the future.
func (n *hiwsan) shifted(batch int, mask *graph.Node) convolver {
	return func(i int, x *graph.Node) *graph.Node {
		layer, c, rows := n.layers[i], n.convolutions[i], x.Shape().Dim(0)
		steps := rows / batch
		x = graph.Reshape(graph.Mul(x, mask), batch, steps, layer.Width)
		padding := graph.BroadcastToDims(graph.ScalarZero(x.Graph(), x.DType()), batch, layer.Dilation, layer.Width)
		parts := []*graph.Node{padding, padding, x}
		if n.settings.Paper {
			parts = []*graph.Node{padding, x, padding}
		}
		padded := graph.Concatenate(parts, 1)
		for tap := range parts {
			parts[tap] = graph.SliceAxis(padded, 1, graph.AxisRange(tap*layer.Dilation, tap*layer.Dilation+steps))
		}
		weights := graph.Concatenate([]*graph.Node{c.earlier.NodeValue(x), c.last.NodeValue(x)}, 0)
		return graph.Add(graph.MatMul(graph.Reshape(graph.Concatenate(parts, 2), rows, taps*layer.Width), weights),
			c.bias.NodeValue(x))
	}
}

func columns(x *graph.Node, from, to int) *graph.Node {
	return graph.SliceAxis(x, x.Rank()-1, graph.AxisRange(from, to))
}

// encode maps rows of inputs to rows of representations, each followed by what bypasses the encoder.
func (n *hiwsan) encode(input *graph.Node, convolve convolver) *graph.Node {
	x := n.embed.apply(columns(input, 0, n.inputWidth))
	for block := range blocks {
		residual := x
		for i := 2 * block; i < 2*block+2; i++ {
			x = convolve(i, activation.GeluApproximate(x))
		}
		switch {
		case n.settings.NoDilation:
		case block == blocks-1:
			x = graph.Add(x, n.projection.apply(residual))
		default:
			x = graph.Add(x, residual)
		}
	}
	return graph.Concatenate([]*graph.Node{x, columns(input, n.inputWidth, n.stepWidth())}, 1)
}

// predict maps such rows to the fraction of life left. The sigmoid is ours: it keeps
// a share between 0 and 1 on machines unlike any in training.
func (n *hiwsan) predict(encoding *graph.Node) *graph.Node {
	encoding = graph.Mul(graph.Sub(encoding, n.centre.NodeValue(encoding)), n.scale.NodeValue(encoding))
	left := n.output.apply(activation.Relu(n.hidden.apply(encoding)))
	if n.settings.Paper {
		return left
	}
	return graph.Sigmoid(left)
}

// run passes a whole sequence through, and returns each step's encoding and fraction of life left.
func (n *hiwsan) run(inputs [][]float32) (encodings [][]float32, left []float32, err error) {
	// Each length compiles a graph, so there are few of them.
	const granule = 96
	rows := (len(inputs) + granule - 1) / granule * granule
	flat := make([]float32, rows*n.stepWidth())
	mask := make([]float32, rows)
	for i, input := range inputs {
		copy(flat[i*n.stepWidth():][:n.stepWidth()], input)
		mask[i] = 1
	}
	outputs, err := call(n.whole, tensor(flat, rows, n.stepWidth()), tensor(mask, rows, 1))
	if err != nil {
		return nil, nil, err
	}
	return slices.Collect(slices.Chunk(outputs[0], n.predictorInputs()))[:len(inputs)], outputs[1][:len(inputs)], nil
}
