package matfile

import (
	"encoding/binary"
	"math"
)

// numberTypes has the data types of numbers and of character codes. They need not be
// those of the array's class: MATLAB stores whole doubles as integers.
var numberTypes = map[uint32]numberType{
	1: integer[int8](), 2: integer[uint8](), 3: integer[int16](), 4: integer[uint16](),
	5: integer[int32](), 6: integer[uint32](), 12: integer[int64](), 13: integer[uint64](),
	typeUTF16: integer[uint16](), typeUTF32: integer[uint32](),
	7: {4, func(bits uint64) float64 { return float64(math.Float32frombits(uint32(bits))) }},
	9: {8, math.Float64frombits},
}

type numberType struct {
	width    int
	fromBits func(uint64) float64
}

func integer[T int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64]() numberType {
	return numberType{binary.Size(T(0)), func(bits uint64) float64 { return float64(T(bits)) }}
}

// Array is a real matrix, a text, or something that is not read.
type Array struct {
	// Path is how MATLAB would name it, as in "run.channels(2).data" or "units{1}".
	Path string
	// Rows and Columns are 0 unless it holds numbers. A vector is one column.
	Rows, Columns int
	// Texts holds the rows of a character array.
	Texts []string
	// Unread says what it is, if it is neither.
	Unread string

	element
	order binary.ByteOrder
}

// width is the size of one value, or 0 for an unknown type.
func (a Array) width() int { return numberTypes[a.kind].width }

// Values fills dst with the numbers from index first on, a stride apart. They are stored column by column.
func (a Array) Values(dst []float64, first, stride int) {
	number := numberTypes[a.kind]
	for i := range dst {
		code := a.data[(first+i*stride)*number.width:]
		switch number.width {
		case 1:
			dst[i] = number.fromBits(uint64(code[0]))
		case 2:
			dst[i] = number.fromBits(uint64(a.order.Uint16(code)))
		case 4:
			dst[i] = number.fromBits(uint64(a.order.Uint32(code)))
		default:
			dst[i] = number.fromBits(a.order.Uint64(code))
		}
	}
}
