// Package learn trains HIWSAN on GoMLX and writes model bundles.
//
// Equation, table and algorithm numbers refer to Sensors 25(15):4536, 2025.
package learn

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"

	"github.com/gomlx/compute"
	onnxbackend "github.com/gomlx/compute-onnx"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/ml/model"
	"github.com/gomlx/gomlx/ml/train/optimizer"

	"edged/infer"
)

// Settings are the choices of one training run.
type Settings struct {
	Seed           uint64  `json:"seed"            default:"1"    help:"Seed of the weights and of every random draw."`
	Variants       int     `json:"variants"        default:"64"   help:"Stretched and distorted variants of each life."`
	EncoderSteps   int     `json:"encoder_steps"   default:"300"  help:"Steps of stage 1, the contrastive pre-training."`
	PredictorSteps int     `json:"predictor_steps" default:"1000" help:"Steps of stage 2, the predictor and its alignment."`
	Lambda         float64 `json:"lambda"          default:"0.01" help:"Weight of the LMMD in stage 2."`
}

// maxVariants keeps the representations of one life under 500 MB.
const maxVariants = 1000

// Validate returns an error that names the first bad setting.
func (s Settings) Validate() error {
	switch {
	case s.Variants < 1 || s.Variants > maxVariants:
		return fmt.Errorf("--variants %d: must be from 1 to %d", s.Variants, maxVariants)
	case s.EncoderSteps < 1:
		return fmt.Errorf("--encoder-steps %d: must be at least 1", s.EncoderSteps)
	case s.PredictorSteps < 1:
		return fmt.Errorf("--predictor-steps %d: must be at least 1", s.PredictorSteps)
	case !(s.Lambda >= 0 && s.Lambda <= 100):
		return fmt.Errorf("--lambda %g: must be from 0 to 100", s.Lambda)
	}
	return nil
}

// Progress starts a task of total steps, and returns what to call after each.
type Progress func(task string, total int) (tick func())

const learningRate = 1e-3

type trainer struct {
	ctx      context.Context
	settings Settings
	progress Progress
	rng      *rand.Rand
	net      *network
}

// newBackend starts GoMLX on the same ONNX Runtime library that infer uses.
func newBackend(library string) (compute.Backend, error) {
	if err := infer.LoadRuntime(library); err != nil {
		return nil, err
	}
	// The backend's own option for the path cannot hold a comma.
	if err := os.Setenv("ONNXRUNTIME_SHARED_LIBRARY_PATH", library); err != nil {
		return nil, err
	}
	onnxbackend.EnableAutoInstall(false)
	return onnxbackend.New("cpu")
}

func newTrainer(ctx context.Context, backend compute.Backend, settings Settings, progress Progress) *trainer {
	rng := rand.New(rand.NewPCG(settings.Seed, 0))
	return &trainer{ctx, settings, progress, rng, newNetwork(backend, rng)}
}

// train runs both stages. Without unlabelled lives, the labelled ones are each
// other's targets.
func (t *trainer) train(labelled, unlabelled []*Life) error {
	lives := slices.Concat(labelled, unlabelled)
	tick := t.progress("making variants", len(lives)*t.settings.Variants)
	var sequences []sequence
	for _, life := range lives {
		for range t.settings.Variants {
			if err := t.ctx.Err(); err != nil {
				return err
			}
			sequences = append(sequences, drawVariant(life, t.rng))
			tick()
		}
	}
	if err := t.pretrain(sequences); err != nil {
		return err
	}
	all, err := t.encodeAll(sequences)
	if err != nil {
		return err
	}
	sources, targets := all[:len(labelled)*t.settings.Variants], all[len(labelled)*t.settings.Variants:]
	if len(targets) == 0 {
		targets = sources
	}
	return t.align(sources, targets)
}

// optimise runs Adam on the variables that loss uses, with a learning rate that
// falls along a half cosine.
func (t *trainer) optimise(part string, steps int, loss func([]*graph.Node) *graph.Node, draw func() []*tensors.Tensor) error {
	adam := optimizer.Adam().Scope("adam_" + part).Done()
	exec, err := model.NewExec(t.net.backend, t.net.store, func(scope *model.Scope, inputs []*graph.Node) *graph.Node {
		rate, value := inputs[len(inputs)-1], loss(inputs)
		optimizer.LearningRateVar(scope, rate.DType(), learningRate).SetNodeValue(rate)
		adam.UpdateGraph(scope, value.Graph(), value)
		return value
	})
	if err != nil {
		return err
	}
	defer exec.Finalize()

	tick := t.progress("training the "+part, steps)
	for step := range steps {
		if err := t.ctx.Err(); err != nil {
			return err
		}
		rate := learningRate * (1 + math.Cos(math.Pi*float64(step)/float64(steps))) / 2
		outputs, err := call(exec, append(draw(), tensors.FromScalar(float32(rate)))...)
		if err != nil {
			return fmt.Errorf("training the %s: %w", part, err)
		}
		if value := float64(outputs[0][0]); math.IsNaN(value) || math.IsInf(value, 0) {
			return fmt.Errorf("training the %s diverged at step %d: try another --seed", part, step+1)
		}
		tick()
	}
	return nil
}
