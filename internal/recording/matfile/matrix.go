package matfile

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// Classes of an array, and the flags beside them.
const (
	classCell   = 1
	classStruct = 2
	classChar   = 4
	classDouble = 6
	classUint64 = 15
	// classOpaque is a table, a string or another object, in a form that MathWorks does not publish.
	classOpaque = 17

	flagLogical = 0x200
	flagComplex = 0x800
)

// maxTextBytes is far longer than a name or a unit.
const maxTextBytes = 1024

var errTooMany = fmt.Errorf("it holds over %d arrays, or nests them over %d deep: save only the signal and its rate",
	maxArrays, maxDepth)

// addMatrix adds an array, or all that a struct or a cell array holds. A variable's path is its own name.
func (p *parser) addMatrix(e element, path string, depth int) error {
	p.met++
	switch {
	case p.met > maxArrays || depth > maxDepth:
		return errTooMany
	case e.kind != typeMatrix || len(path) > maxPathBytes:
		return errDamaged
	case len(e.data) == 0: // an empty cell or field
		return nil
	}
	parts, err := p.elements(e.data)
	if err != nil {
		return err
	}
	if len(parts) < 3 || len(parts[0].data) < 4 {
		return errDamaged
	}
	flags := p.order.Uint32(parts[0].data)
	class, name := flags&0xFF, parts[2].data
	if class == classOpaque { // it has no dimensions
		name = parts[1].data
	}
	if depth == 0 {
		path = string(name[:min(len(name), maxPathBytes)])
	}
	if path == "" { // MATLAB's own store of objects
		return nil
	}
	isNumeric := class >= classDouble && class <= classUint64
	if !isNumeric && class != classCell && class != classStruct && class != classChar {
		p.arrays = append(p.arrays, Array{Path: path, Unread: "an object, such as a table, or a sparse matrix"})
		return nil
	}
	dims, count, err := p.dimensions(parts[1])
	if err != nil || count == 0 {
		return err
	}
	switch class {
	case classCell:
		return p.addCells(parts[3:], path, depth)
	case classStruct:
		return p.addFields(parts[3:], count, path, depth)
	}
	if len(parts) < 4 {
		return errDamaged
	}
	a := Array{Path: path, order: p.order, element: parts[3]}
	longer := slices.DeleteFunc(slices.Clone(dims), func(n int) bool { return n == 1 })
	switch {
	case class == classChar:
		a.Texts = a.texts(dims[0])
		p.met += len(a.Texts)
	case a.width() == 0 || len(a.data)/a.width() != count:
		return errDamaged
	case flags&(flagComplex|flagLogical) != 0 || len(longer) > 2:
		a.Unread = "complex, logical, or of three dimensions or more"
	case len(longer) == 2:
		a.Rows, a.Columns = longer[0], longer[1]
	default:
		a.Rows, a.Columns = count, 1
	}
	p.arrays = append(p.arrays, a)
	return nil
}

// dimensions returns an array's lengths, and their product.
func (p *parser) dimensions(e element) (dims []int, count int, err error) {
	const mostDimensions = 64
	if len(e.data) < 8 || len(e.data)%4 != 0 || len(e.data) > 4*mostDimensions {
		return nil, 0, errDamaged
	}
	product := int64(1)
	for length := range slices.Chunk(e.data, 4) {
		n := int64(p.order.Uint32(length))
		product *= n
		if product > MaxBytes {
			return nil, 0, errDamaged
		}
		dims = append(dims, int(n))
	}
	return dims, int(product), nil
}

func (p *parser) addCells(cells []element, path string, depth int) error {
	for i, cell := range cells {
		if err := p.addMatrix(cell, fmt.Sprintf("%s{%d}", path, i+1), depth+1); err != nil {
			return err
		}
	}
	return nil
}

// addFields takes the length of a field's name, all the names, and then each struct's values.
func (p *parser) addFields(parts []element, structs int, path string, depth int) error {
	if len(parts) < 2 || len(parts[0].data) != 4 {
		return errDamaged
	}
	length := int64(p.order.Uint32(parts[0].data))
	names := parts[1].data
	values := parts[2:]
	fields := int64(len(names)) / max(length, 1)
	if int64(len(values)) != fields*int64(structs) {
		return errDamaged
	}
	for i, value := range values {
		name, _, _ := bytes.Cut(names[int64(i)%fields*length:][:length], []byte{0})
		owner := path
		if structs > 1 {
			owner = fmt.Sprintf("%s(%d)", path, int64(i)/fields+1)
		}
		if err := p.addMatrix(value, owner+"."+string(name), depth+1); err != nil {
			return err
		}
	}
	return nil
}

// texts returns the rows of a character array, which is stored column by column.
func (a Array) texts(rows int) []string {
	if len(a.data) > maxTextBytes {
		return nil
	}
	characters := []rune(string(a.data))
	if a.kind != typeUTF8 && a.width() > 0 {
		codes := make([]float64, len(a.data)/a.width())
		a.Values(codes, 0, 1)
		characters = characters[:0]
		for _, code := range codes {
			characters = append(characters, rune(code))
		}
	}
	texts := make([]string, min(rows, len(characters)))
	for i, c := range characters {
		texts[i%rows] += string(c)
	}
	for i := range texts {
		texts[i] = strings.TrimSpace(texts[i])
	}
	return texts
}
