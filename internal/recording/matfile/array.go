package matfile

import (
	"encoding/binary"
	"math"
)

// Data types of numbers. They need not be those of the array's class: MATLAB stores whole doubles as integers.
const (
	typeInt8   = 1
	typeUint8  = 2
	typeInt16  = 3
	typeUint16 = 4
	typeInt32  = 5
	typeUint32 = 6
	typeSingle = 7
	typeDouble = 9
	typeInt64  = 12
	typeUint64 = 13
)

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
func (a Array) width() int {
	switch a.kind {
	case typeInt8, typeUint8:
		return 1
	case typeInt16, typeUint16, typeUTF16:
		return 2
	case typeInt32, typeUint32, typeSingle, typeUTF32:
		return 4
	case typeDouble, typeInt64, typeUint64:
		return 8
	}
	return 0
}

// Values fills dst with the numbers from index first on, a stride apart. They are stored column by column.
func (a Array) Values(dst []float64, first, stride int) {
	width := a.width()
	for i := range dst {
		switch code := a.data[(first+i*stride)*width:]; a.kind {
		case typeDouble:
			dst[i] = math.Float64frombits(a.order.Uint64(code))
		case typeSingle:
			dst[i] = float64(math.Float32frombits(a.order.Uint32(code)))
		case typeInt8:
			dst[i] = float64(int8(code[0]))
		case typeUint8:
			dst[i] = float64(code[0])
		case typeInt16:
			dst[i] = float64(int16(a.order.Uint16(code)))
		case typeUint16, typeUTF16:
			dst[i] = float64(a.order.Uint16(code))
		case typeInt32:
			dst[i] = float64(int32(a.order.Uint32(code)))
		case typeUint32, typeUTF32:
			dst[i] = float64(a.order.Uint32(code))
		case typeInt64:
			dst[i] = float64(int64(a.order.Uint64(code)))
		case typeUint64:
			dst[i] = float64(a.order.Uint64(code))
		}
	}
}
