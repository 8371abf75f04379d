package recording

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"strconv"
)

// Numbers are found and read eight bytes at a time, in one word, because a branch for each byte is
// mispredicted at every sign. With fastfloat and plain splitting, a replay takes 16% to 29% more CPU,
// and it has none to spare if it is to be twice as fast as the tuned Python peer.
const (
	wordBytes = 8
	eachByte  = 0x0101010101010101
	topBits   = 0x80 * eachByte
)

// signLength is 1 for a minus, and otherwise 0.
func signLength(first byte) uint64 { return (uint64(first^'-') - 1) >> 63 }

// parseNumber reads a number with either decimal mark.
func parseNumber(cell []byte) (float64, error) {
	var value [1]float64
	if parseShort(value[:], cell[:cap(cell)], []int32{-1, int32(len(cell))}, 0) == 1 {
		return value[0], nil
	}
	if comma := slices.Index(cell, ','); comma >= 0 {
		cell = append(make([]byte, 0, 32), cell...) // on the stack, for a number's length
		cell[comma] = '.'
	}
	return strconv.ParseFloat(string(cell), 64)
}

// decimal says how to read a word whose decimal mark is in a given byte.
type decimal struct {
	// Setting the bit in which the two marks differ, and then flipping point, leaves a mark's byte 0.
	either, point uint64
	// Adding excess sets the top bit of a byte that is no digit, or no mark.
	excess uint64
	// whole covers the digits before the mark.
	whole uint64
	// divisors holds the power of ten, and its negative.
	divisors [2]float64
}

// decimals goes by the mark's byte. The last is for a word without one.
var decimals = func() (decimals [wordBytes + 1]decimal) {
	for at := range decimals {
		mark, divisor := uint64(1)<<(8*at), math.Pow10(max(wordBytes-1-at, 0))
		decimals[at] = decimal{
			either: ('.' ^ ',') * mark, point: ('.' ^ '0') * mark, excess: (0x80-10)*eachByte + 9*mark,
			whole: max(mark, 1) - 1, divisors: [2]float64{divisor, -divisor},
		}
	}
	return decimals
}()

// parseShort reads the cells that lie between two stops at each stride, for as long as they
// are decimals of up to eight bytes after their sign, and returns their count. Each is just
// what strconv gives, because both operands of its division are exact.
func parseShort(dst []float64, text []byte, stops []int32, stride uint) int {
	text, stop := slices.Clip(text), uint(0)
	for i := range dst {
		start, end := uint(uint32(stops[stop]+1)), uint(uint32(stops[stop+1]))
		stop += stride
		if start+wordBytes+1 > uint(len(text)) {
			return i
		}
		cell := (*[wordBytes + 1]byte)(text[start : start+wordBytes+1])
		minus := signLength(cell[0])
		length := uint64(end-start) - minus
		if length-1 >= wordBytes {
			return i
		}
		// The last digit goes to the top byte, with zeros before the first.
		word := (binary.LittleEndian.Uint64(cell[minus:minus+wordBytes]) ^ '0'*eachByte) << (-8 * int64(length) & 63)
		// Bit 4 is now clear in a digit, and set in either decimal mark.
		form := &decimals[bits.TrailingZeros64(word&(0x10*eachByte))>>3]
		word = (word | form.either) ^ form.point
		if (word+form.excess|word)&topBits != 0 || length == 1 && form.point != 0 {
			return i
		}
		word += word & form.whole * 0xff // which moves those digits up, into the mark's place
		word = (word * (10<<8 + 1) >> 8) & 0x00ff00ff00ff00ff
		word = (word * (100<<16 + 1) >> 16) & 0x0000ffff0000ffff
		dst[i] = float64(int64(word*(10000<<32+1)>>32)) / form.divisors[minus]
	}
	return len(dst)
}

func isNumber(cell []byte) bool {
	_, err := parseNumber(cell)
	return err == nil
}

// isValue reports whether a cell is a number, a date or a time.
func isValue(cell []byte) bool { return isNumber(cell) || isMoment(cell) }

// isWord reports whether a cell is text, and not what is left of a number.
func isWord(cell []byte) bool {
	if len(cell) == 0 || cell[0]-'0' <= 9 {
		return false
	}
	if c := cell[0]; c == '-' || c == '+' || c == '.' || c == ',' {
		return len(cell) > 2 && cell[1] == c && cell[2] == c // a rule, as in "-----"
	}
	return !isValue(cell)
}
