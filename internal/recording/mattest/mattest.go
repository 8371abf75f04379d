// Package mattest writes MATLAB level 5 files for tests.
package mattest

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"reflect"
	"unicode/utf16"
)

// Field is a variable, or a field of a struct. Its value is a float64, a string, a slice
// of numbers, a Matrix, a Cell, a Struct or a []Struct.
type Field struct {
	Name  string
	Value any
}

// Struct holds its fields in order.
type Struct []Field

// Cell is a cell array of one row.
type Cell []any

// Matrix holds a slice of numbers, column by column.
type Matrix struct {
	Rows, Columns int
	Values        any
}

// Of returns a Struct, given each field's name and then its value.
func Of(pairs ...any) (s Struct) {
	for i := 0; i < len(pairs); i += 2 {
		s = append(s, Field{pairs[i].(string), pairs[i+1]})
	}
	return s
}

// File says how variables are stored.
type File struct{ BigEndian, Compressed bool }

// numberCodes holds the array class and the data type of each kind of number.
var numberCodes = map[reflect.Kind][2]uint32{
	reflect.Float64: {6, 9}, reflect.Float32: {7, 7}, reflect.Int8: {8, 1}, reflect.Uint8: {9, 2},
	reflect.Int16: {10, 3}, reflect.Uint16: {11, 4}, reflect.Int32: {12, 5}, reflect.Uint32: {13, 6},
	reflect.Int64: {14, 12}, reflect.Uint64: {15, 13},
}

// Encode returns the whole file.
func (f File) Encode(variables Struct) string {
	data := f.append(fmt.Appendf(nil, "%-124s", "MATLAB 5.0 MAT-file"), []uint16{0x0100, 'M'<<8 | 'I'})
	for _, v := range variables {
		matrix := f.matrix(v.Name, v.Value)
		if f.Compressed {
			matrix = f.Compress(matrix)
		}
		data = append(data, matrix...)
	}
	return string(data)
}

// Compress wraps an element in a compressed one.
func (f File) Compress(element []byte) []byte {
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	_, _ = w.Write(element) // to memory
	_ = w.Close()
	return append(f.append(nil, []uint32{15, uint32(packed.Len())}), packed.Bytes()...)
}

func (f File) append(to []byte, values any) []byte {
	var order binary.ByteOrder = binary.LittleEndian
	if f.BigEndian {
		order = binary.BigEndian
	}
	to, err := binary.Append(to, order, values)
	if err != nil {
		panic(err)
	}
	return to
}

func (f File) element(kind uint32, values any) []byte {
	data := f.append(nil, values)
	tag := []uint32{kind, uint32(len(data))}
	if len(data) > 0 && len(data) <= 4 {
		tag = []uint32{uint32(len(data))<<16 | kind}
	}
	all := append(f.append(nil, tag), data...)
	return append(all, make([]byte, -len(all)&7)...)
}

func (f File) matrix(name string, value any) []byte {
	var class uint32
	var rows, columns int
	var body []byte
	switch v := value.(type) {
	case float64:
		return f.matrix(name, []float64{v})
	case Struct:
		return f.matrix(name, []Struct{v})
	case string:
		characters := utf16.Encode([]rune(v))
		class, rows, columns, body = 4, 1, len(characters), f.element(4, characters)
	case Matrix:
		codes := numberCodes[reflect.TypeOf(v.Values).Elem().Kind()]
		class = codes[0]
		rows = v.Rows
		columns = v.Columns
		body = f.element(codes[1], v.Values)
	case Cell:
		class, rows, columns = 1, 1, len(v)
		for _, each := range v {
			body = append(body, f.matrix("", each)...)
		}
	case []Struct:
		class, rows, columns, body = 2, 1, len(v), f.fields(v)
	default:
		return f.matrix(name, Matrix{reflect.ValueOf(v).Len(), 1, v})
	}
	flags := f.element(6, []uint32{class, 0})
	dims := f.element(5, []int32{int32(rows), int32(columns)})
	return f.element(14, bytes.Join([][]byte{flags, dims, f.element(1, []byte(name)), body}, nil))
}

func (f File) fields(structs []Struct) []byte {
	const nameBytes = 32
	names := make([]byte, nameBytes*len(structs[0]))
	for i, field := range structs[0] {
		copy(names[i*nameBytes:], field.Name)
	}
	body := append(f.element(5, int32(nameBytes)), f.element(1, names)...)
	for _, s := range structs {
		for _, field := range s {
			body = append(body, f.matrix("", field.Value)...)
		}
	}
	return body
}
