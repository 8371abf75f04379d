package mcp3x08

import (
	"slices"
	"testing"

	"periph.io/x/conn/v3/spi"

	"edged/acquire"
)

// answering gives out its bytes, a transfer at a time.
type answering struct {
	spi.Conn
	bytes []byte
}

func (a *answering) Tx(_, in []byte) error {
	a.bytes = a.bytes[copy(in, a.bytes):]
	return nil
}

// FuzzFrame checks that a frame is either taken whole or counted as missed, and that
// the bits that the chip does not drive change nothing.
func FuzzFrame(f *testing.F) {
	f.Add([]byte{0xFF, 0xEF, 0xFF, 0, 0x08, 0}, true)
	f.Add([]byte{0, 0x03, 0x21, 0, 0x04, 0}, false)
	f.Fuzz(func(t *testing.T, data []byte, twelveBits bool) {
		bits, replies := 10, make([]byte, 6)
		copy(replies, data)
		if twelveBits {
			bits = 12
		}
		var want []float64
		for reply := range slices.Chunk(replies, 3) {
			if high := reply[1] << (15 - bits) >> (15 - bits); high>>(bits-8) == 0 {
				want = append(want, 4*(256*float64(high)+float64(reply[2]))/float64(int(1)<<bits))
			}
		}
		missed := 0
		if len(want) < 2 {
			want, missed = nil, 1
		}

		d := New(nil, Opts{Bits: bits, ReferenceV: 4})
		d.inputs, d.conn = []int{0, 7}, &answering{bytes: replies}
		var b acquire.Block
		b.Empty(2, 1)
		err := d.sample(&b)
		if err != nil || !slices.Equal(slices.Concat(b.Samples...), want) || d.missed != missed ||
			b.Link.CRCErrors != missed {
			t.Fatalf("% X gave %v and %d missed, want %v: %v", replies, b.Samples, d.missed, want, err)
		}
	})
}
