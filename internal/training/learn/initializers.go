package learn

import (
	"encoding/binary"
	"fmt"
	"slices"

	protos "github.com/gomlx/compute-onnx/support/protos"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
)

// Field numbers in onnx.proto.
const (
	modelGraphField       protowire.Number = 7
	graphInitializerField protowire.Number = 5
	tensorRawDataField    protowire.Number = 9
)

// initializer is a constant tensor in an ONNX file.
type initializer struct {
	*protos.TensorProto
	// offset is that of its raw data in the file. A manifest names it by that.
	offset int
}

// floats returns its values, if it is a float32 tensor of these dimensions.
func (in initializer) floats(dimensions []int) (values []float32, fits bool) {
	sameLength := func(a int64, b int) bool { return a == int64(b) }
	if in.GetDataType() != int32(protos.TensorProto_FLOAT) || !slices.EqualFunc(in.Dims, dimensions, sameLength) {
		return nil, false
	}
	values = make([]float32, shapes.Make(dtypes.Float32, dimensions...).Size())
	_, err := binary.Decode(in.RawData, binary.LittleEndian, values)
	return values, err == nil
}

// initializerAt returns the zero value if none lies at the offset.
func initializerAt(all []initializer, offset int) initializer {
	for _, in := range all {
		if in.offset == offset {
			return in
		}
	}
	return initializer{}
}

// readInitializers returns those of an ONNX file that have raw data.
func readInitializers(file []byte) (all []initializer, err error) {
	err = eachField(field{file, 0}, modelGraphField, func(graph field) error {
		return eachField(graph, graphInitializerField, func(encoded field) error {
			tensor := new(protos.TensorProto)
			if err := proto.Unmarshal(encoded.data, tensor); err != nil {
				return err
			}
			return eachField(encoded, tensorRawDataField, func(raw field) error {
				all = append(all, initializer{tensor, raw.offset})
				return nil
			})
		})
	})
	return all, err
}

// field is a length-delimited protobuf value, with its offset in the file, which proto.Unmarshal does not keep.
type field struct {
	data   []byte
	offset int
}

// eachField visits the length-delimited fields of a message that have this number.
func eachField(message field, wanted protowire.Number, visit func(field) error) error {
	for at := 0; at < len(message.data); {
		rest := message.data[at:]
		number, kind, length := protowire.ConsumeField(rest)
		if length < 0 {
			return fmt.Errorf("at byte %d: %w", message.offset+at, protowire.ParseError(length))
		}
		at += length
		if number != wanted || kind != protowire.BytesType {
			continue
		}
		_, _, tagLength := protowire.ConsumeTag(rest)
		value, _ := protowire.ConsumeBytes(rest[tagLength:])
		if err := visit(field{value, message.offset + at - len(value)}); err != nil {
			return err
		}
	}
	return nil
}
