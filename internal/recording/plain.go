package recording

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// plainRows are the usual ones: each starts with a number and has just its columns,
// none of them empty, quoted or padded. They are found many at a time, as a shortcut.
type plainRows struct {
	text []byte
	// stops holds, for each row, the place before it and the end of each cell; and then the last line end.
	// A row has stride of them.
	stops         []int32
	stride, count int
}

func (p plainRows) cell(row, column int) []byte {
	around := p.stops[row*p.stride+column:][:2]
	return p.text[around[0]+1 : around[1]]
}

// parse reads a column's first numbers into dst, and returns how many there were.
func (p plainRows) parse(dst []float64, column int) (count int) {
	for ; count < len(dst); count++ {
		count += parseShort(dst[count:], p.text, p.stops[count*p.stride+column:], uint(p.stride))
		if count == len(dst) {
			break
		}
		var err error
		dst[count], err = parseNumber(p.cell(count, column))
		if err != nil {
			break
		}
	}
	return count
}

// stopsIn has a bit for each byte of a word that is a separator, quote, space or control
// character. A byte outside ASCII may pass for one, which only costs its row the shortcut.
func stopsIn(text []byte, separators uint64) uint32 {
	const gatherTopBits = 0x0002040810204081
	word := binary.LittleEndian.Uint64(text) &^ topBits
	others := (word + (0x7f-'"')*eachByte) & (word ^ separators + 0x7f*eachByte)
	return uint32((topBits &^ others) * gatherTopBits >> 56)
}

// mapStops appends a bit for each byte of text, as in stopsIn, and then a clear word.
func mapStops(stopMap, text []byte, separator byte) []byte {
	const span = 4 * wordBytes
	separators := uint64(separator) * eachByte
	four := func(in *[span]byte) uint32 {
		return stopsIn(in[0:], separators) | stopsIn(in[8:], separators)<<8 |
			stopsIn(in[16:], separators)<<16 | stopsIn(in[24:], separators)<<24
	}
	for ; len(text) >= span; text = text[span:] {
		stopMap = binary.LittleEndian.AppendUint32(stopMap, four((*[span]byte)(text)))
	}
	var last [span]byte
	length := copy(last[:], text)
	return append(binary.LittleEndian.AppendUint32(stopMap, four(&last)&(1<<length-1)), make([]byte, wordBytes)...)
}

// peekPlain returns the plain rows that come next, up to a count. skipPlain moves past them.
func (t *table) peekPlain(most int) plainRows {
	if len(t.pending) > 0 || t.margin > 0 || t.columns == 0 || len(t.rest) == 0 {
		return plainRows{}
	}
	text := t.lines.Bytes()
	if len(t.stopMap) == 0 {
		t.stopMap = mapStops(t.stopMap, text, t.separator)
	}
	p := plainRows{text: text, stride: t.columns + 1}
	room := 1 + min(most, len(t.rest)/(2*t.columns))*p.stride // a cell takes at least two bytes
	t.stops = slices.Grow(t.stops[:0], room)[:room]
	t.stops[0] = int32(len(text) - len(t.rest) - 1)
	p.stops, p.count = t.stops, t.findPlain(text)/p.stride
	return p
}

// findPlain fills t.stops from its first on, while the rows are plain, and returns how many it has added.
func (t *table) findPlain(text []byte) (added int) {
	for start := uint(t.stops[0] + 1); added+1 < len(t.stops); added += t.columns + 1 {
		if start+1 >= uint(len(text)) || text[start+uint(signLength(text[start]))]-'0' > 9 {
			return added
		}
		// ahead holds the stops to come, counted from its origin. One word of them serves most rows.
		origin, ahead, ends := start, uint64(0), t.stops[added+1:added+1+t.columns]
		for i := range ends {
			if ahead == 0 {
				origin = start
				ahead = binary.LittleEndian.Uint64(t.stopMap[start/8:start/8+wordBytes]) >> (start % 8)
				if ahead == 0 {
					return added
				}
			}
			end := origin + uint(bits.TrailingZeros64(ahead))
			if end == start || text[end] != t.separator && i+1 < len(ends) {
				return added
			}
			ends[i], start, ahead = int32(end), end+1, ahead&(ahead-1)
		}
		if text[start-1] == '\r' && start < uint(len(text)) {
			start++
		}
		if text[start-1] != '\n' {
			return added
		}
		t.stops[added+1+t.columns] = int32(start - 1)
	}
	return added
}

func (t *table) skipPlain(p plainRows, count int) {
	if count > 0 {
		t.scanned += count
		t.rest, t.line = p.text[p.stops[count*p.stride]+1:], t.scanned
	}
}

// nextPlain is next, if that row is plain.
func (t *table) nextPlain() bool {
	p := t.peekPlain(1)
	if p.count == 0 {
		return false
	}
	t.cells = t.cells[:0]
	for column := range t.columns {
		t.cells = append(t.cells, p.cell(0, column))
	}
	t.skipPlain(p, 1)
	return true
}
