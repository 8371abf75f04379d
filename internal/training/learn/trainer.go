// Package learn trains both models on GoMLX and writes model bundles.
//
// Numbers of equations, tables and algorithms refer to Sensors 25(15):4536, 2025,
// for HIWSAN, and section numbers to Sensors 25(12):3662, 2025, for the ASH model.
package learn

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gomlx/compute"
	onnxbackend "github.com/gomlx/compute-onnx"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/ml/model"
	"github.com/gomlx/gomlx/ml/train/optimizer"

	"edged/infer"
)

const (
	learningRate = 1e-3
	// adaptingRate keeps what a bundle has learned from lives that are no longer at hand.
	adaptingRate = learningRate / 5
	// lossPoints is how many means of its loss are kept for each part.
	lossPoints = 50
)

// trainer trains one model, on one thread: the result then does not depend on
// the number of cores, and two models can share them.
type trainer struct {
	*weights
	ctx      context.Context
	settings Settings
	rng      *rand.Rand
	rate     float64
	done     func(cost int)
	losses   map[string][]float32
}

var backendStart sync.Mutex

// newBackend starts GoMLX on the same ONNX Runtime library that infer uses.
func newBackend(library string) (compute.Backend, error) {
	backendStart.Lock()
	defer backendStart.Unlock()
	if err := infer.LoadRuntime(library); err != nil {
		return nil, err
	}
	// The backend's own option for the path cannot hold a comma.
	if err := os.Setenv("ONNXRUNTIME_SHARED_LIBRARY_PATH", library); err != nil {
		return nil, err
	}
	onnxbackend.EnableAutoInstall(false)
	return onnxbackend.New("cpu,intra_op_num_threads=1")
}

// newTrainer takes a number for the model, so that each has its own random draws.
func newTrainer(
	ctx context.Context, library string, settings Settings, number uint64, done func(int),
) (*trainer, error) {
	backend, err := newBackend(library)
	if err != nil {
		return nil, err
	}
	rng := rand.New(rand.NewPCG(settings.Seed, number))
	return &trainer{&weights{backend, model.NewStore(), rng, nil}, ctx, settings, rng, learningRate, done,
		map[string][]float32{}}, nil
}

// part is one stage of training. Its cost is that of a step, in about milliseconds.
type part struct {
	name        string
	steps, cost int
}

// objective is a loss, and what draws its inputs.
type objective struct {
	loss func([]*graph.Node) *graph.Node
	draw func() []*tensors.Tensor
}

// optimise runs Adam on the variables that each loss uses, one objective after
// the other in each step. It keeps the course of the first one's loss.
func (t *trainer) optimise(p part, objectives ...objective) error {
	var execs []*model.Exec
	for i, o := range objectives {
		adam := optimizer.Adam().Scope(fmt.Sprint("adam_", p.name, i)).Done()
		exec, err := model.NewExec(t.backend, t.store, func(scope *model.Scope, inputs []*graph.Node) *graph.Node {
			rate, value := inputs[len(inputs)-1], o.loss(inputs)
			optimizer.LearningRateVar(scope, rate.DType(), learningRate).SetNodeValue(rate)
			adam.UpdateGraph(scope, value.Graph(), value)
			return value
		})
		if err != nil {
			return err
		}
		defer exec.Finalize()
		execs = append(execs, exec)
	}
	batches, stop := drawAhead(p.steps, objectives)
	defer stop()
	var course []float32
	for step := range p.steps {
		for i, exec := range execs {
			outputs, err := call(exec, append(<-batches, tensors.FromScalar(t.rateAt(step, p.steps)))...)
			if err != nil {
				return fmt.Errorf("training the %s: %w", p.name, err)
			}
			if value := float64(outputs[0][0]); math.IsNaN(value) || math.IsInf(value, 0) {
				return fmt.Errorf("training the %s diverged at step %d: try another --seed", p.name, step+1)
			} else if i == 0 {
				course = append(course, outputs[0][0])
			}
		}
		t.done(p.cost)
		if t.ctx.Err() != nil {
			return t.ctx.Err()
		}
	}
	for chunk := range slices.Chunk(course, p.steps/(lossPoints+1)+1) {
		var mean float32
		for _, value := range chunk {
			mean += value / float32(len(chunk))
		}
		t.losses[p.name] = append(t.losses[p.name], mean)
	}
	return nil
}

// drawAhead draws each step's inputs while the step before is running. Nothing
// else may draw until stop has returned.
func drawAhead(steps int, objectives []objective) (batches <-chan []*tensors.Tensor, stop func()) {
	drawn, stopped := make(chan []*tensors.Tensor, 1), new(atomic.Bool)
	go func() {
		defer close(drawn)
		for i := 0; i < steps*len(objectives) && !stopped.Load(); i++ {
			drawn <- objectives[i%len(objectives)].draw()
		}
	}()
	return drawn, func() {
		stopped.Store(true)
		for range drawn {
			continue
		}
	}
}

// rateAt lets the learning rate fall along a half cosine, or in the paper's steps.
func (t *trainer) rateAt(step, steps int) float32 {
	if t.settings.StepDecay {
		return float32(t.rate * math.Pow10(-4*step/steps))
	}
	return float32(t.rate * (1 + math.Cos(math.Pi*float64(step)/float64(steps))) / 2)
}

// spread returns a factor whose logarithm is uniform up to a limit either way.
func (t *trainer) spread(limit float64) float64 { return math.Exp(limit * (2*t.rng.Float64() - 1)) }

func pick[T any](rng *rand.Rand, all []T) T { return all[rng.IntN(len(all))] }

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

func tensor(values []float32, dimensions ...int) *tensors.Tensor {
	return tensors.FromFlatDataAndDimensions(values, dimensions...)
}
