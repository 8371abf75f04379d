package learn

import (
	"cmp"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"gonum.org/v1/gonum/floats"

	"edged/infer/modelinput"
	"edged/internal/training/life"
)

const (
	ashBatch = 32
	// ashRate lets the few steps fit the context too.
	ashRate = 3 * learningRate
	// A runaway is too short to be learned from even draws, so endMoments of them
	// come from the last endShare of the wear, and most densely from its very end.
	endMoments, endShare = 0.2, 0.1
	// ashLongVariants is the share of examples from lives of any length.
	ashLongVariants = 0.5
	maxStartGainLog = 1.0
	maxWearGainLog  = 1.4
	maxRiseGainLog  = 0.5
)

// ashParts returns pre-training and transfer. A bundle that is adapted has had the first.
func (s Settings) ashParts(adapting bool, targets int) (pretraining, transfer part) {
	pretraining, transfer = part{"ASH model", s.ASHSteps, 9}, part{"ASH transfer", (s.ASHSteps + 3) / 4, 13}
	if adapting {
		pretraining.steps = 0
	}
	if targets == 0 {
		transfer.steps = 0
	}
	return pretraining, transfer
}

// curve is a life's HI, as modelinput.Root scales it.
type curve struct {
	roots []float64
	// rises and evidence hold the level's rise and the evidence of damage at each.
	rises    []float64
	evidence []modelinput.Evidence
	// onset is the index of the onset, and len(roots) if there is none.
	onset            int
	initial, toOnset []float64
	slow             *curve
}

func newCurve(l *life.Life) *curve {
	c := &curve{evidence: observedEvidence(l)}
	var pool modelinput.Pool
	for _, p := range l.Observed() {
		pool.Add(p.Observation)
		c.rises = append(c.rises, pool.Rise)
		c.roots = append(c.roots, modelinput.Root(p.Observation.HI))
		if !l.OnsetReached(p) {
			c.onset++
		}
	}
	c.initial = modelinput.Spread(c.roots[:min(modelinput.Window, len(c.roots))])
	c.toOnset = modelinput.Spread(c.roots[:min(c.onset+1, len(c.roots))])
	if l.Slow != nil && HasOnset(l.Slow) {
		c.slow = newCurve(l.Slow)
	}
	return c
}

// HasOnset reports whether a life goes on after an onset, and so has ASH labels.
func HasOnset(l *life.Life) bool { return l.OnsetHours != nil && *l.OnsetHours < l.Hours }

// recent is the paper's window: the last values up to an index.
func (c *curve) recent(index int) []float64 {
	window := make([]float64, modelinput.Window)
	for i := range window {
		window[i] = c.roots[max(index+1-modelinput.Window+i, 0)]
	}
	return window
}

// paperInput is the input at an index, as section 4.2 has it.
func (c *curve) paperInput(index int) modelinput.ASHInput {
	toOnset := c.recent(min(c.onset, index))
	input := modelinput.NewASHInput(c.initial, toOnset, c.recent(index), 1, 0, modelinput.Evidence{})
	clear(input.Context)
	return input
}

// drawLabelled returns a moment after an onset, with its label (section 4.1). A
// blend of two lives' wear is spliced onto another's start, with yet others' length and level.
func (n *ash) drawLabelled(curves []*curve) (modelinput.ASHInput, float32) {
	start := pick(n.rng, curves)
	wear := pick(n.rng, curves)
	timing := pick(n.rng, curves)
	level := pick(n.rng, curves)
	passed := n.rng.Float64()
	if n.settings.Paper {
		return wear.paperInput(wear.indexAt(passed)), float32(1 - passed)
	}
	if n.rng.Float64() < endMoments {
		passed = 1 - endShare*(1-passed)*(1-passed)
	}
	if n.rng.Float64() < slowVariants {
		start = cmp.Or(start.slow, start)
		wear = cmp.Or(wear.slow, wear)
		level = cmp.Or(level.slow, level)
	}
	length := float64(len(timing.roots)-timing.onset) * n.spread(maxStretchLog)
	if n.rng.Float64() < ashLongVariants {
		length = float64(n.drawLongLife())
	}
	startGain := n.spread(maxStartGainLog)
	wearGain := n.spread(maxWearGainLog)
	blend := n.rng.Float64()
	initial := scaled(start.initial, startGain)
	toOnset := scaled(start.toOnset, startGain)
	current := scaled(wear.growth(passed), wearGain*(1-blend))
	floats.AddScaled(current, wearGain*blend, pick(n.rng, curves).growth(passed))
	floats.AddConst(toOnset[len(toOnset)-1], current)
	at := level.indexAt(passed)
	gain := n.spread(maxRiseGainLog)
	rise := gain * level.rises[at]
	evidence := varied(level.evidence[at], float32(gain))
	return modelinput.NewASHInput(initial, toOnset, current, 1+passed*length, rise, evidence), float32(1 - passed)
}

// indexAt returns where a share of the time after the onset has passed.
func (c *curve) indexAt(passed float64) int {
	return min(c.onset+int(passed*float64(len(c.roots)-c.onset)), len(c.roots)-1)
}

// growth returns the window from the onset up to there, less its first value.
func (c *curve) growth(passed float64) []float64 {
	window := modelinput.Spread(c.roots[c.onset : c.indexAt(passed)+1])
	floats.AddConst(-window[0], window)
	return window
}

func scaled(values []float64, gain float64) []float64 {
	return floats.ScaleTo(make([]float64, len(values)), gain, values)
}

// drawUnlabelled returns any moment of a target. Before an onset, the system HI
// is that of the history so far.
func (n *ash) drawUnlabelled(curves []*curve) modelinput.ASHInput {
	c := pick(n.rng, curves)
	last, first := n.rng.IntN(len(c.roots)), 0
	if n.settings.Paper {
		return c.paperInput(last)
	}
	if last >= c.onset {
		first = c.onset
	}
	current := modelinput.Spread(c.roots[first : last+1])
	return modelinput.NewASHInput(c.initial, c.toOnset, current, float64(last+1-first), c.rises[last], c.evidence[last])
}

// train pre-trains on the lives with an onset. With targets, it then alternates
// that with teaching the encoder their system HI, which needs no end of life.
func (n *ash) train(labelled, unlabelled []*life.Life, adapting bool) error {
	var sources, targets []*curve
	for _, l := range labelled {
		if HasOnset(l) {
			sources = append(sources, newCurve(l))
		}
	}
	for _, l := range unlabelled {
		targets = append(targets, newCurve(l))
	}
	supervised := objective{
		loss: func(inputs []*graph.Node) *graph.Node {
			left, system := n.predict(inputs[0], inputs[1], inputs[2], trainable)
			return graph.Add(regression(left, inputs[3], !n.settings.Paper), regression(system, inputs[1], false))
		},
		draw: func() []*tensors.Tensor {
			inputs := make([]modelinput.ASHInput, ashBatch)
			labels := make([]float32, ashBatch)
			for i := range inputs {
				inputs[i], labels[i] = n.drawLabelled(sources)
			}
			return append(n.stack(inputs...), tensor(labels, ashBatch, 1))
		},
	}
	unsupervised := objective{
		loss: func(inputs []*graph.Node) *graph.Node {
			_, system := n.encode(inputs[0], trainable)
			return regression(system, inputs[1], false)
		},
		draw: func() []*tensors.Tensor {
			inputs := make([]modelinput.ASHInput, ashBatch)
			for i := range inputs {
				inputs[i] = n.drawUnlabelled(targets)
			}
			return n.stack(inputs...)
		},
	}
	if !n.settings.Paper {
		n.rate = ashRate
	}
	pretraining, transfer := n.settings.ashParts(adapting, len(targets))
	if err := n.optimise(pretraining, supervised); err != nil {
		return err
	}
	n.rate = adaptingRate
	return n.optimise(transfer, supervised, unsupervised)
}
