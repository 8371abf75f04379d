package learn

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"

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
	w.variables = append(w.variables, w.store.VariableWithValue("/"+name, tensor(values, rows, columns)))
	return w.variables[len(w.variables)-1]
}

// newConstant returns a row that is kept with the weights, and that training leaves alone.
func (w *weights) newConstant(name string, length int) *model.Variable {
	w.variables = append(w.variables,
		w.store.VariableWithValue("/"+name, tensor(make([]float32, length), 1, length)).SetTrainable(false))
	return w.variables[len(w.variables)-1]
}

// apply maps rows to rows.
func (d dense) apply(x *graph.Node) *graph.Node {
	return graph.Add(graph.MatMul(x, d.weights.NodeValue(x)), d.bias.NodeValue(x))
}

// export writes a graph that uses these variables, and whose inputs are rows of the given lengths, to dir.
// fill is nil if it has no holes.
func (w *weights) export(
	dir, file string, exec *model.Exec, fill filler, variables []*model.Variable, signature infer.Signature, lengths ...int,
) (infer.Model, error) {
	defer exec.Finalize()
	var inputs []shapes.Shape
	for _, length := range lengths {
		inputs = append(inputs, shapes.Make(dtypes.Float32, 1, length))
	}
	data, err := w.marshal(exec, fill, inputs, signature)
	if err != nil {
		return infer.Model{}, fmt.Errorf("exporting %s: %w", file, err)
	}
	// GoMLX writes variables without their names, so each is found by its bytes.
	m := infer.Model{File: file, SHA256: infer.Checksum(data), Weights: map[string]int{}}
	for _, v := range variables {
		raw, _ := binary.Append(nil, binary.LittleEndian,
			tensors.MustCopyFlatData[float32](v.MustValue())) // fails only for other types
		m.Weights[v.Path()] = bytes.Index(data, raw)
		if m.Weights[v.Path()] < 0 {
			return m, fmt.Errorf("exporting %s: %s is not in it", file, v.Path())
		}
	}
	return m, os.WriteFile(filepath.Join(dir, file), data, 0o644)
}

func (w *weights) marshal(
	exec *model.Exec, fill filler, inputs []shapes.Shape, signature infer.Signature,
) ([]byte, error) {
	var saved bytes.Buffer
	if err := onnx.Save(w.backend, exec, &saved, inputs, signature.Inputs, signature.Outputs); err != nil {
		return nil, err
	}
	var m protos.ModelProto
	if err := proto.Unmarshal(saved.Bytes(), &m); err != nil {
		return nil, err
	}
	if fill != nil {
		fillHoles(m.Graph, signature, fill)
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
	for _, v := range variables {
		at, known := m.Weights[v.Path()]
		values := make([]float32, v.Shape().Size())
		if !known || at < 0 || at > len(data)-4*len(values) {
			return fmt.Errorf("%s in %s is another network: its manifest does not say where %s lies",
				m.File, dir, v.Path())
		}
		_, _ = binary.Decode(data[at:], binary.LittleEndian, values) // it fits
		if err := v.SetValue(tensor(values, v.Shape().Dimensions...)); err != nil {
			return err
		}
	}
	return nil
}
