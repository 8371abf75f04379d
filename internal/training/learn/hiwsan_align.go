package learn

import (
	"errors"
	"math"
	"runtime"
	"slices"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"golang.org/x/sync/errgroup"

	"edged/dsp"
	"edged/infer/modelinput"
)

// A batch of stage 2 has labelled moments from any of the sources, and pairs of a
// source and a target, with moments drawn evenly from each.
const (
	labelledMoments = 384
	alignPairs      = 8
	alignMoments    = 24
)

// risePenalty, times λ, keeps the LMMD from spreading a target's answers in the wrong order.
const risePenalty = 3

// encoded is a sequence after the frozen encoder.
type encoded struct {
	sequence
	encodings [][]float32
	distance  func(step int) float64
}

// encodeAll uses every core, since no result depends on another.
func (n *hiwsan) encodeAll(sequences []sequence) ([]encoded, error) {
	all := make([]encoded, len(sequences))
	group, ctx := errgroup.WithContext(n.ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, seq := range sequences {
		group.Go(func() error {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			encodings, _, err := n.run(seq.inputs)
			if err == nil {
				all[i] = encoded{seq, encodings, distanceFromFirst(encodings)}
				n.done(encodingCost)
			}
			return err
		})
	}
	return all, group.Wait()
}

// distanceFromFirst returns equation 2 for any step. Few are ever asked for, but those often.
func distanceFromFirst(encodings [][]float32) func(step int) float64 {
	sorted := func(step int) []float32 {
		values := slices.Clone(encodings[step][:encodingWidth])
		slices.Sort(values)
		return values
	}
	first, known := sorted(0), map[int]float64{}
	return func(step int) float64 {
		if _, done := known[step]; !done {
			known[step] = dsp.Wasserstein(first, sorted(step))
		}
		return known[step]
	}
}

// standardise centres the predictor's inputs on the sources' moments. One scale
// serves all of the encoding, so that its weak directions stay weak.
func (n *hiwsan) standardise(sources []encoded) error {
	// The age and the evidence are a few columns among hundreds, and need a larger scale to be heard.
	const moments, encodingRMS, bypassScale = 4096, 0.1, 3
	centre, squares := make([]float32, n.predictorInputs()), 0.0
	for range moments {
		e := pick(n.rng, sources)
		encoding := e.encodings[e.stepAt(n.rng.Float64())]
		for i, value := range encoding[:encodingWidth] {
			centre[i] += value / moments
			squares += float64(value) * float64(value) / moments
		}
	}
	for _, mean := range centre {
		squares -= float64(mean) * float64(mean)
	}
	scale := slices.Repeat([]float32{float32(encodingRMS / math.Sqrt(max(squares, 1e-9)/encodingWidth))}, len(centre))
	for i := encodingWidth; i < len(scale); i++ {
		scale[i] = bypassScale
	}
	if n.settings.AgeOnly {
		clear(scale[:encodingWidth])
		clear(scale[encodingWidth+1:][:modelinput.DamageWidth])
	}
	return errors.Join(n.centre.SetValue(tensor(centre, 1, len(centre))),
		n.scale.SetValue(tensor(scale, 1, len(scale))))
}

// align is stage 2 (Algorithm 2): it fits the predictor to the sources' labels,
// while the HI-weighted LMMD draws its output on the targets towards theirs.
func (n *hiwsan) align(p part, sources, targets []encoded) error {
	aligning := len(targets) > 0 && n.settings.Lambda > 0
	return n.optimise(p, objective{
		loss: func(inputs []*graph.Node) *graph.Node {
			loss := regression(n.predict(inputs[0]), inputs[1], !n.settings.Paper)
			if !aligning {
				return loss
			}
			predictions := graph.Reshape(n.predict(inputs[2]), alignPairs, 2*alignMoments)
			if !n.settings.Paper {
				// If both sides could move, the LMMD would be least for one constant answer.
				source := graph.StopGradient(columns(predictions, 0, alignMoments))
				target := columns(predictions, alignMoments, 2*alignMoments)
				predictions = graph.Concatenate([]*graph.Node{source, target}, 1)
				loss = graph.Add(loss, graph.MulScalar(rises(target), risePenalty*n.settings.Lambda))
			}
			return graph.Add(loss, graph.MulScalar(lmmd(predictions, inputs[3]), n.settings.Lambda))
		},
		draw: func() []*tensors.Tensor {
			if !aligning {
				return n.drawLabelled(sources)
			}
			return append(n.drawLabelled(sources), n.drawPairs(sources, targets)...)
		},
	})
}

func (n *hiwsan) drawLabelled(sources []encoded) []*tensors.Tensor {
	encodings := make([]float32, 0, labelledMoments*n.predictorInputs())
	labels := make([]float32, labelledMoments)
	for i := range labels {
		e := pick(n.rng, sources)
		step := e.stepAt(n.rng.Float64())
		encodings = append(encodings, e.encodings[step]...)
		labels[i] = float32(1 - e.passed[step])
	}
	return []*tensors.Tensor{tensor(encodings, labelledMoments, n.predictorInputs()),
		tensor(labels, labelledMoments, 1)}
}

func (n *hiwsan) drawPairs(sources, targets []encoded) []*tensors.Tensor {
	encodings := make([]float32, 0, alignPairs*2*alignMoments*n.predictorInputs())
	var weights []float32
	for range alignPairs {
		source := pick(n.rng, sources)
		target := pick(n.rng, targets)
		var hi [2][]float64
		for side, e := range []encoded{source, target} {
			upTo := 1.0
			if side == 0 {
				upTo = source.passedAsFarAs(target.sequence)
			}
			var distances []float64
			for moment := range alignMoments {
				step := e.stepAt(upTo * (float64(moment) + n.rng.Float64()) / alignMoments)
				encodings = append(encodings, e.encodings[step]...)
				distances = append(distances, e.distance(step))
			}
			hi[side] = n.settings.Scaling.Apply(distances)
		}
		weights = appendWeights(weights, hi[0], hi[1], n.settings.NoHI)
	}
	return []*tensors.Tensor{
		tensor(encodings, alignPairs*2*alignMoments, n.predictorInputs()),
		tensor(weights, alignPairs, subdomains, 2*alignMoments),
	}
}

// passedAsFarAs returns how much of a source it takes to wear as far as a target
// has. Aligned with whole lives, a healthy bearing would be taught that it is dying.
func (s sequence) passedAsFarAs(target sequence) float64 {
	if !target.unfinished {
		return 1
	}
	reached := target.inputs[len(target.inputs)-1][modelinput.HIAt]
	step := slices.IndexFunc(s.inputs, func(input []float32) bool { return input[modelinput.HIAt] > reached })
	if step >= 0 {
		return s.passed[step]
	}
	return 1
}
