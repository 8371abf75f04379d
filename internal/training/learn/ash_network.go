package learn

import (
	"slices"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/ml/layers/activation"
	"github.com/gomlx/gomlx/ml/model"
	"github.com/gomlx/gomlx/ml/nn"

	"edged/infer"
	"edged/infer/modelinput"
)

// The paper gives no sizes.
const (
	ashWidth = 32
	ashHeads = 4
	// ashPatch points of a window make one token. With a token for each, as in the
	// paper, training takes twenty times as long.
	ashPatch = 10
)

// ash is the network of section 4.2. Its tensors are rows of tokens, one example
// after another.
type ash struct {
	*trainer
	tokens, contextWidth int

	encoderLSTM, decoderLSTM               lstm
	encoderSelf, decoderSelf, decoderCross attention
	encoderFeed, decoderFeed               feedForward
	systemHead, hidden, output             dense
}

func newASH(t *trainer, evidence int) *ash {
	patch := ashPatch
	if t.settings.Paper {
		patch = 1
	}
	contextWidth := modelinput.ContextWidth + evidence
	return &ash{
		trainer: t, tokens: modelinput.Window / patch, contextWidth: contextWidth,
		encoderLSTM: t.newLSTM("encoder/lstm", patch*modelinput.Views),
		encoderSelf: t.newAttention("encoder/self"), encoderFeed: t.newFeedForward("encoder/feed"),
		systemHead:  t.newDense("system", ashWidth, patch*modelinput.SystemViews),
		decoderLSTM: t.newLSTM("decoder/lstm", patch*2*modelinput.SystemViews),
		decoderSelf: t.newAttention("decoder/self"), decoderCross: t.newAttention("decoder/cross"),
		decoderFeed: t.newFeedForward("decoder/feed"),
		hidden:      t.newDense("hidden", ashWidth+contextWidth, ashWidth), output: t.newDense("output", ashWidth, 1),
	}
}

// A form is a way to work the network out. Training and a gateway differ in nothing else.
type form struct {
	run recurrence
	mix mixer
}

var trainable = form{unrolled, mixRows}

// encode takes a row of HI for each example, and returns the tokens and the system HI that they predict.
func (n *ash) encode(hi *graph.Node, f form) (memory, system *graph.Node) {
	batch := hi.Shape().Dim(0)
	if !n.settings.Paper {
		// How far the HI has grown carries over to other bearings; where it stood does not.
		points := graph.Reshape(hi, batch, modelinput.Window, modelinput.Views)
		hi = graph.Sub(points, graph.SliceAxis(points, 1, graph.AxisRange(0, 1)))
	}
	x := f.run(n.encoderLSTM, graph.Reshape(hi, batch*n.tokens, -1), batch)
	memory = n.encoderFeed.apply(n.encoderSelf.apply(x, x, batch, f.mix))
	return memory, graph.Reshape(n.systemHead.apply(memory), batch, -1)
}

// predict returns the fraction of the life after onset that is left, and the predicted
// system HI.
func (n *ash) predict(hi, system, context *graph.Node, f form) (left, predicted *graph.Node) {
	batch := hi.Shape().Dim(0)
	memory, predicted := n.encode(hi, f)
	points := func(x *graph.Node) *graph.Node { return graph.Reshape(x, -1, modelinput.SystemViews) }
	both := graph.Concatenate([]*graph.Node{points(predicted), points(system)}, 1)
	x := f.run(n.decoderLSTM, graph.Reshape(both, batch*n.tokens, -1), batch)
	x = n.decoderFeed.apply(n.decoderCross.apply(n.decoderSelf.apply(x, x, batch, f.mix), memory, batch, f.mix))
	summary := graph.ReduceMean(graph.Reshape(x, batch, n.tokens, ashWidth), 1)
	if n.settings.AgeOnly {
		summary = graph.MulScalar(summary, 0)
	}
	context = graph.Mul(context, graph.Const(context.Graph(), [][]float32{n.contextScales()}))
	hidden := activation.Relu(n.hidden.apply(graph.Concatenate([]*graph.Node{summary, context}, 1)))
	return graph.Sigmoid(n.output.apply(hidden)), predicted
}

// contextScales lets its few columns be heard beside the decoder's.
func (n *ash) contextScales() []float32 {
	const scale, evidenceScale = 2, 6
	scales := slices.Repeat([]float32{evidenceScale}, n.contextWidth)
	copy(scales, slices.Repeat([]float32{scale}, modelinput.ContextWidth))
	if n.settings.AgeOnly {
		clear(scales[1:])
	}
	return scales
}

func (n *ash) left(_ *model.Scope, hi, system, context *graph.Node) *graph.Node {
	left, _ := n.predict(hi, system, context, trainable)
	return left
}

// withHoles is left for one example, in the form that fillLSTMs takes.
func (n *ash) withHoles(inputs []*graph.Node) []*graph.Node {
	var operands []*graph.Node
	results := inputs[len(infer.ASHSignature.Inputs):]
	hole := func(l lstm, x *graph.Node, _ int) (result *graph.Node) {
		operands = append(operands, l.operands(x)...)
		result = results[0]
		results = results[1:]
		return graph.Reshape(result, -1, ashWidth)
	}
	left, _ := n.predict(inputs[0], inputs[1], inputs[2], form{hole, mixColumns})
	return append([]*graph.Node{left}, operands...)
}

func (n *ash) stack(inputs ...modelinput.ASHInput) []*tensors.Tensor {
	var hi, system, context []float32
	for _, in := range inputs {
		hi = append(hi, in.HI...)
		system = append(system, in.System...)
		context = append(context, in.Context[:n.contextWidth]...)
	}
	return []*tensors.Tensor{
		tensor(hi, len(inputs), len(inputs[0].HI)),
		tensor(system, len(inputs), len(inputs[0].System)),
		tensor(context, len(inputs), n.contextWidth),
	}
}

func (n *ash) export(dir string) (*infer.Model, error) {
	evidence := n.contextWidth - modelinput.ContextWidth
	input := infer.ProbeASHInput(evidence)
	exec := model.MustNewExec(n.backend, n.store, n.left)
	defer exec.Finalize()
	probe, err := call(exec, n.stack(input)...)
	if err != nil {
		return nil, err
	}
	hole := n.tokens * ashWidth
	m, err := n.weights.export(dir, onnxGraph{
		file: "ash.onnx", signature: infer.ASHSignature, build: n.withHoles, fill: fillLSTMs, variables: n.variables,
		lengths: []int{len(input.HI), len(input.System), len(input.Context), hole, hole},
	})
	m.Probe, m.Evidence = probe[0][0], evidence
	return &m, err
}

// feedForward is a transformer's sublayer, with the residual and the norm.
type feedForward struct{ widen, narrow dense }

func (w *weights) newFeedForward(name string) feedForward {
	return feedForward{w.newDense(name+"/widen", ashWidth, 2*ashWidth),
		w.newDense(name+"/narrow", 2*ashWidth, ashWidth)}
}

func (f feedForward) apply(x *graph.Node) *graph.Node {
	return normalise(graph.Add(x, f.narrow.apply(activation.Relu(f.widen.apply(x)))))
}

// normalise is a layer norm without a gain of its own, which the next layer has.
func normalise(x *graph.Node) *graph.Node { return nn.LayerNorm(x, []int{1}, 1e-5, nil, nil, nil) }
