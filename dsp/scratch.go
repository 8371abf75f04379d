package dsp

import (
	"slices"
	"sync"
	"unsafe"
)

// scratch is room for one transform's input and output. All estimators borrow
// from one pool, which keeps it in the cache, and spares each its own.
type scratch struct{ in, out []complex128 }

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// borrowScratch returns n values of each, which hold anything.
func borrowScratch(n int) *scratch {
	s := scratches.Get().(*scratch)
	s.in = slices.Grow(s.in[:0], n)[:n]
	s.out = slices.Grow(s.out[:0], n)[:n]
	return s
}

func (s *scratch) release() { scratches.Put(s) }

// samples views the input as twice as many real values.
func (s *scratch) samples() []float64 {
	return unsafe.Slice((*float64)(unsafe.Pointer(&s.in[0])), 2*len(s.in))
}
