// Package matfile reads the numbers and the texts in a MATLAB level 5 file, which is what
// save writes with -v6 or -v7, and SciPy with savemat. It follows MathWorks' "MAT-File Format".
package matfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/klauspost/compress/zlib"
)

// Limits of a file.
const (
	// MaxBytes holds for the file, and for its variables once they are expanded.
	MaxBytes = 1 << 30
	// maxArrays counts every field, cell and row of text.
	maxArrays = 20_000
	maxDepth  = 16
	// maxPathBytes is far more than MATLAB's names of 63 characters need.
	maxPathBytes = 2048
	// maxExpansion is the most that deflate can achieve.
	maxExpansion = 1032
)

const (
	headerBytes = 128
	tagBytes    = 8
)

// Data types of an element, other than those of numbers.
const (
	typeMatrix     = 14
	typeCompressed = 15
	typeUTF8       = 16
	typeUTF16      = 17
	typeUTF32      = 18
)

var (
	errDamaged  = errors.New("the file is cut off or damaged")
	errTooLarge = fmt.Errorf("it holds over %d GiB, which is the limit: save fewer variables, or a WAV", MaxBytes>>30)
)

// IsLevel5 reports whether a file starts as one does: its header ends in the version and the byte order.
func IsLevel5(head []byte) bool {
	if len(head) < headerBytes {
		return false
	}
	mark := string(head[headerBytes-4 : headerBytes])
	return mark == "\x00\x01IM" || mark == "\x01\x00MI"
}

// Read returns a file's arrays in their order, with those in structs and cells among them.
func Read(path string) ([]Array, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if info.Size() > MaxBytes {
		return nil, fmt.Errorf("%s: %w", path, errTooLarge)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	arrays, err := parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return arrays, nil
}

// parser gathers the arrays of one file.
type parser struct {
	order  binary.ByteOrder
	arrays []Array
	// met counts structs and cells too.
	met int
}

// element is a tag's type, and the data that it announces.
type element struct {
	kind uint32
	data []byte
}

func parse(data []byte) ([]Array, error) {
	if !IsLevel5(data) {
		return nil, errors.New("it is not a MATLAB level 5 file")
	}
	p := parser{order: binary.LittleEndian}
	if data[headerBytes-1] == 'I' {
		p.order = binary.BigEndian
	}
	variables, err := p.elements(data[headerBytes:])
	if err != nil {
		return nil, err
	}
	if err := p.checkSize(variables); err != nil {
		return nil, err
	}
	for _, v := range variables {
		if v.kind == typeCompressed {
			v, err = p.expand(v.data)
			if err != nil {
				return nil, err
			}
		}
		if err := p.addMatrix(v, "", 0); err != nil {
			return nil, err
		}
	}
	return p.arrays, nil
}

// elements splits data that holds one element after another.
func (p *parser) elements(data []byte) (all []element, err error) {
	for len(data) > 0 {
		if len(data) < tagBytes {
			return nil, errDamaged
		}
		if len(all) > maxArrays {
			return nil, errTooMany
		}
		kind := p.order.Uint32(data)
		size := int64(p.order.Uint32(data[4:]))
		start := int64(tagBytes)
		// Up to four bytes of data may share the tag's eight.
		if kind>>16 != 0 {
			kind, size, start = kind&0xFFFF, int64(kind>>16), tagBytes/2
		}
		end := start + size
		if end > int64(len(data)) {
			return nil, errDamaged
		}
		all = append(all, element{kind, data[start:end]})
		if kind != typeCompressed {
			end = min((end+7)&^7, int64(len(data)))
		}
		data = data[end:]
	}
	return all, nil
}

// checkSize adds up what the variables' own tags announce, before any is expanded.
func (p *parser) checkSize(variables []element) error {
	total := int64(0)
	for _, v := range variables {
		size := int64(len(v.data))
		if v.kind == typeCompressed {
			var err error
			_, _, size, err = p.inflate(v.data)
			if err != nil {
				return err
			}
		}
		total += size
		if total > MaxBytes {
			return errTooLarge
		}
	}
	return nil
}

// inflate reads the tag of the element in a compressed one, and returns the rest to be read.
func (p *parser) inflate(compressed []byte) (rest io.Reader, kind uint32, size int64, err error) {
	rest, err = zlib.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return nil, 0, 0, errDamaged
	}
	var tag struct{ Kind, Size uint32 }
	if binary.Read(rest, p.order, &tag) != nil {
		return nil, 0, 0, errDamaged
	}
	return rest, tag.Kind, int64(tag.Size), nil
}

func (p *parser) expand(compressed []byte) (element, error) {
	rest, kind, size, err := p.inflate(compressed)
	if err != nil || size > maxExpansion*int64(len(compressed)) {
		return element{}, errDamaged
	}
	data := make([]byte, size)
	if _, err := io.ReadFull(rest, data); err != nil {
		return element{}, errDamaged
	}
	// Only reading to the end, past any padding, tests the checksum.
	if _, err := io.CopyN(io.Discard, rest, tagBytes); !errors.Is(err, io.EOF) {
		return element{}, errDamaged
	}
	return element{kind, data}, nil
}
