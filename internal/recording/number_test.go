package recording

import (
	"bufio"
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestShortNumbersAreReadAsStrconvReadsThem(t *testing.T) {
	cells := rapid.OneOf(rapid.StringMatching(`-?[0-9]{0,5}[.,]?[0-9]{0,7}`),
		rapid.StringMatching(`[-+0-9.,/:e\x00é]{0,9}`))
	short := 0
	rapid.Check(t, func(t *rapid.T) {
		for _, cell := range rapid.SliceOfN(cells, 100, 100).Draw(t, "cells") {
			if got := []float64{0}; parseShort(got, []byte(cell+"9.9-99999"), []int32{-1, int32(len(cell))}, 1) == 1 {
				want, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
				short++
				if err != nil || math.Float64bits(got[0]) != math.Float64bits(want) {
					t.Fatalf("%q: got %v, want %v, %v", cell, got, want, err)
				}
			}
		}
	})
	if short < 1000 {
		t.Errorf("only %d cells took the shortcut", short)
	}
}

func TestPlainRowsSplitAsAnyOther(t *testing.T) {
	cell := rapid.OneOf(rapid.StringMatching(`-?[0-9.]{1,18}`), rapid.StringMatching(`[0-9]{15,25}(0{45})?`),
		rapid.StringMatching(`[-0-9.]{1,4}`), rapid.StringMatching(`[-0-9.,; "\r\ta-cé]{0,3}`))
	plain := 0
	rapid.Check(t, func(t *rapid.T) {
		separator := rapid.SampledFrom([]byte(separators)).Draw(t, "separator")
		var text string
		for _, cells := range rapid.SliceOfN(rapid.SliceOfN(cell, 2, 4), 50, 50).Draw(t, "rows") {
			text += strings.Join(cells,
				string(separator)) + rapid.SampledFrom([]string{"\n", "\n", "\r\n", "\r"}).Draw(t, "end")
		}
		open := func() *table {
			lines := bufio.NewScanner(strings.NewReader(text))
			lines.Split(scanWholeLines)
			lines.Buffer(make([]byte, 320), 320)
			return &table{columns: 3, separator: separator, lines: lines}
		}
		for quick, slow := open(), open(); slow.nextCells() == nil; {
			if quick.peekPlain(2).count > 0 {
				plain++
				if !quick.nextPlain() || isWord(slow.cells[0]) {
					t.Fatalf("line %d is %q", slow.line, slow.cells)
				}
			} else if err := quick.nextCells(); err != nil {
				t.Fatal(err)
			}
			if quick.line != slow.line || !slices.EqualFunc(quick.cells, slow.cells, bytes.Equal) {
				t.Fatalf("got %q in line %d, want %q in line %d", quick.cells, quick.line, slow.cells, slow.line)
			}
		}
	})
	if plain < 50 {
		t.Errorf("only %d rows took the shortcut", plain)
	}
}
