package learn

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"github.com/gomlx/compute"
	protos "github.com/gomlx/compute-onnx/support/protos"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/ml/model"
	"github.com/gomlx/gomlx/ml/model/onnx"
	"google.golang.org/protobuf/proto"

	"edged/infer"
)

// weights holds a network's variables, and moves them to and from an ONNX file.
type weights struct {
	backend   compute.Backend
	store     *model.Store
	seeder    *rand.Rand
	variables []*model.Variable
}

func (w *weights) release() {
	w.store.Finalize()
	w.backend.Finalize()
}

type dense struct{ weights, bias *model.Variable }

func (w *weights) newDense(name string, in, out int) dense {
	return dense{w.newUniform(name+"/weights", in, out, in), w.newUniform(name+"/bias", 1, out, in)}
}

func (w *weights) newUniform(name string, rows, columns, fanIn int) *model.Variable {
	values := make([]float32, rows*columns)
	for i := range values {
		values[i] = float32((2*w.seeder.Float64() - 1) / math.Sqrt(float64(fanIn)))
	}
	return w.newVariable(name, tensor(values, rows, columns))
}

// newConstant returns a row that is kept with the weights, and that training leaves alone.
func (w *weights) newConstant(name string, length int) *model.Variable {
	return w.newVariable(name, tensor(make([]float32, length), 1, length)).SetTrainable(false)
}

func (w *weights) newVariable(name string, value *tensors.Tensor) *model.Variable {
	v := w.store.VariableWithValue("/"+name, value)
	w.variables = append(w.variables, v)
	return v
}

// apply maps rows to rows.
func (d dense) apply(x *graph.Node) *graph.Node {
	return graph.Add(graph.MatMul(x, d.weights.NodeValue(x)), d.bias.NodeValue(x))
}

// onnxGraph is one file of a bundle.
type onnxGraph struct {
	file      string
	signature infer.Signature
	// build takes rows of the given lengths.
	build   func(inputs []*graph.Node) []*graph.Node
	lengths []int
	// fill is nil if the graph has no holes.
	fill filler
	// variables are those that it uses.
	variables []*model.Variable
}

// export writes a graph to dir.
func (w *weights) export(dir string, g onnxGraph) (infer.Model, error) {
	data, err := w.marshal(g)
	if err != nil {
		return infer.Model{}, fmt.Errorf("exporting %s: %w", g.file, err)
	}
	initializers, err := readInitializers(data)
	if err != nil {
		return infer.Model{}, fmt.Errorf("exporting %s: %w", g.file, err)
	}
	m := infer.Model{File: g.file, SHA256: infer.Checksum(data), Weights: map[string]int{}}
	for _, v := range g.variables {
		// GoMLX keeps no variable's name. Of equal tensors, any will do.
		want := tensors.MustCopyFlatData[float32](v.MustValue())
		at := slices.IndexFunc(initializers, func(in initializer) bool {
			values, fits := in.floats(v.Shape().Dimensions)
			return fits && slices.Equal(values, want)
		})
		if at < 0 {
			return m, fmt.Errorf("exporting %s: %s is not in it", g.file, v.Path())
		}
		m.Weights[v.Path()] = initializers[at].offset
	}
	return m, os.WriteFile(filepath.Join(dir, g.file), data, 0o644)
}

func (w *weights) marshal(g onnxGraph) ([]byte, error) {
	exec, err := model.NewExec(w.backend, w.store, func(_ *model.Scope, inputs []*graph.Node) []*graph.Node {
		return g.build(inputs)
	})
	if err != nil {
		return nil, err
	}
	defer exec.Finalize()
	var inputs []shapes.Shape
	for _, length := range g.lengths {
		inputs = append(inputs, shapes.Make(dtypes.Float32, 1, length))
	}
	var saved bytes.Buffer
	if err := onnx.Save(w.backend, exec, &saved, inputs, g.signature.Inputs, g.signature.Outputs); err != nil {
		return nil, err
	}
	var m protos.ModelProto
	if err := proto.Unmarshal(saved.Bytes(), &m); err != nil {
		return nil, err
	}
	m.Graph.Name = g.file // GoMLX names it after a Go function, which must not sway the checksum
	if g.fill != nil {
		fillHoles(m.Graph, g.signature, g.fill)
	}
	return proto.Marshal(&m)
}

// load takes variables from a model that export wrote.
func load(dir string, m infer.Model, variables []*model.Variable) error {
	path, err := m.Path(dir)
	if err != nil {
		return err
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	initializers, err := readInitializers(data)
	if err != nil {
		return fmt.Errorf("%s in %s is no ONNX file: %w", m.File, dir, err)
	}
	for _, v := range variables {
		// No tensor lies at 0, which is the offset of a variable that the manifest lacks.
		values, fits := initializerAt(initializers, m.Weights[v.Path()]).floats(v.Shape().Dimensions)
		if !fits {
			return fmt.Errorf("%s in %s is another network: its manifest does not say where %s lies",
				m.File, dir, v.Path())
		}
		if err := v.SetValue(tensor(values, v.Shape().Dimensions...)); err != nil {
			return err
		}
	}
	return nil
}
