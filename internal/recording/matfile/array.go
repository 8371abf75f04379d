package matfile

import "encoding/binary"

// numberTypes has the data types of numbers and of character codes. They need not be
// those of the array's class: MATLAB stores whole doubles as integers.
var numberTypes = map[uint32]numberType{
	1: numberOf[int8](), 2: numberOf[uint8](), 3: numberOf[int16](), 4: numberOf[uint16](),
	5: numberOf[int32](), 6: numberOf[uint32](), 7: numberOf[float32](), 9: numberOf[float64](),
	12: numberOf[int64](), 13: numberOf[uint64](), typeUTF16: numberOf[uint16](), typeUTF32: numberOf[uint32](),
}

type numberType struct {
	width  int
	decode func(code []byte, order binary.ByteOrder) float64
}

func numberOf[T int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64 | float32 | float64]() numberType {
	return numberType{binary.Size(T(0)), func(code []byte, order binary.ByteOrder) float64 {
		var value T
		_, _ = binary.Decode(code, order, &value) // the array's size has been checked
		return float64(value)
	}}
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
		dst[i] = number.decode(a.data[(first+i*stride)*number.width:], a.order)
	}
}
