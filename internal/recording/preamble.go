package recording

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// separators has the comma after those that leave it free to be a decimal mark.
const separators = "\t;|, "

// steadyRows of one shape in a row are data. Fewer may be an instrument's settings.
const steadyRows = 8

// Tektronix's TDS oscilloscopes write their settings beside the first rows, in
// three columns of their own. Their values are volts.
const besideColumns = 3

var besideOpening = regexp.MustCompile(`^"?Record Length"?(?:,.*){4}`)

// shape is how a line splits into values.
type shape struct {
	// separator is 0 for text.
	separator byte
	columns   int
	// whole is false if only some of the cells are values.
	whole bool
	// tagged is true if it has so many words that it is a row only where they come again.
	tagged bool
}

// skipPreamble finds the first row, and the separator.
func (t *table) skipPreamble() error {
	var shapes []shape
	firstWith := map[string]int{}
	for run := 0; run < steadyRows && len(shapes) < maxTextLines+steadyRows; {
		line, ok := t.nextLine()
		if !ok {
			if err := t.whyEnded(); !errors.Is(err, io.EOF) {
				return err
			}
			break
		}
		if len(trim(bytes.Trim(line, separators))) == 0 {
			// A word with numbers that is set apart is a setting, and no damaged row.
			if last := len(shapes) - 1; last >= 0 && isWord(t.firstCell(t.pending[last].text)) {
				shapes[last], run = shape{}, 0
			}
			continue
		}
		if len(shapes) == 0 && besideOpening.Match(line) {
			t.margin = besideColumns
		}
		s := t.shapeOf(line)
		if s.tagged {
			words := strings.Join(t.wordsIn(line, s.separator), "\n")
			if earlier, ok := firstWith[words]; ok {
				shapes[earlier] = s
			} else {
				firstWith[words], s = len(shapes), shape{}
			}
		}
		if s.separator == 0 || len(shapes) == 0 || s != shapes[len(shapes)-1] {
			run = 0
		}
		// Settings such as "Probe,10,10" come in runs too.
		t.separator = s.separator
		if s.whole || s.separator != 0 && !s.tagged && t.labelsMatch(line) {
			run++
		}
		shapes = append(shapes, s)
		t.pending = append(t.pending, numberedLine{slices.Clone(line), t.scanned})
	}
	first, rows := firstRow(shapes)
	switch {
	case first < 0 && len(shapes) <= maxTextLines:
		return fmt.Errorf("%s: no rows of numbers; the file is empty, cut off or not a table", t.file.Name())
	case first < 0 || first > maxTextLines:
		last := t.pending[len(t.pending)-1]
		return fmt.Errorf("%s: no row of numbers in the first %d lines; line %d is %.40q",
			t.file.Name(), maxTextLines, last.number, last.text)
	}
	t.separator = rows.separator
	for first > 0 && t.isWreckedRow(t.pending[first-1].text, t.pending[first].text, rows) {
		first--
	}
	if first+1 < len(t.pending) && t.numbersColumns(t.pending[first].text, t.pending[len(t.pending)-1].text) {
		first++
	}
	for _, line := range t.pending[:first] {
		t.preamble = append(t.preamble, line.text)
	}
	t.pending = t.pending[first:]
	unlabelled := func(line numberedLine) bool { return !isWord(t.firstCell(line.text)) }
	t.labelled = !slices.ContainsFunc(t.pending, unlabelled)
	return nil
}

var (
	// noValue is what spreadsheets and loggers write in place of one.
	noValue = regexp.MustCompile(`(?i)^(?:#[a-z/0]+[!?]|#?n/a|na|null|#{3,})$`)
	// fraction may have a stray character or two, but no unit such as "kHz".
	fraction = regexp.MustCompile(`^[-+]?\d*[.,]\d+(?:\D?\d*|\D{2}\d+)$`)
)

// isWreckedRow reports whether a line with too few values to be a row still has no
// name in it, other than tags. As a header, it would hide the units in the real one.
func (t *table) isWreckedRow(line, below []byte, rows shape) bool {
	tags := t.wordsIn(below, rows.separator)
	t.split(line)
	isTag := func(cell []byte) bool { return slices.Contains(tags, string(cell)) }
	if rows.tagged && slices.ContainsFunc(t.cells, isTag) && slices.ContainsFunc(t.cells, isNumber) {
		return len(t.cells) == rows.columns
	}
	isName := func(cell []byte) bool { return isWord(cell) && !noValue.Match(cell) }
	isRemnant := func(cell []byte) bool { return noValue.Match(cell) || fraction.Match(cell) && !isMoment(cell) }
	return len(t.cells) == rows.columns &&
		!slices.ContainsFunc(t.cells, isName) && slices.ContainsFunc(t.cells, isRemnant)
}

// numbersColumns reports whether a line is the header "0,1,2" that pandas writes for
// columns without names, above rows of fractions.
func (t *table) numbersColumns(line, below []byte) bool {
	t.split(bytes.TrimPrefix(line, []byte{t.separator})) // an index has no name
	for i, cell := range t.cells {
		if string(cell) != strconv.Itoa(i) {
			return false
		}
	}
	return (len(t.cells) > 1 || line[0] == t.separator && t.separator != ' ') && bytes.Contains(below, []byte("."))
}

// labelsMatch reports whether a line starts with a value, or as the one before does.
func (t *table) labelsMatch(line []byte) bool {
	cell := t.firstCell(line)
	return !isWord(cell) || len(t.pending) > 0 && bytes.Equal(cell, t.firstCell(t.pending[len(t.pending)-1].text))
}

func (t *table) wordsIn(line []byte, separator byte) (words []string) {
	t.separator = separator
	t.split(line)
	for _, cell := range t.cells {
		if !isValue(cell) {
			words = append(words, string(cell))
		}
	}
	return words
}

func (t *table) firstCell(line []byte) []byte {
	t.split(line)
	if len(t.cells) == 0 {
		return nil
	}
	return t.cells[0]
}

// firstRow returns where the data start, or -1, and the shape of their rows. Damaged
// rows at the start must not pass for a preamble, and so count as data.
func firstRow(shapes []shape) (first int, rows shape) {
	for _, s := range shapes {
		if s.separator != 0 && (s.whole || !rows.whole) {
			rows = s
		}
	}
	last := len(shapes) - steadyRows
	if last >= 0 && shapes[last].separator != 0 && len(slices.Compact(slices.Clone(shapes[last:]))) == 1 {
		rows = shapes[last]
	}
	if rows.separator == 0 {
		return -1, rows
	}
	isRow := func(s shape) bool { return s.separator != 0 && (!s.tagged || rows.tagged) }
	first = slices.Index(shapes, rows)
	for first > 0 && isRow(shapes[first-1]) {
		first--
	}
	if shapes[first].columns > 1 && rows.columns == 1 {
		rows = shapes[first]
	}
	return first, rows
}

// shapeOf looks for a separator that makes line a row of values, or mostly so.
func (t *table) shapeOf(line []byte) (damaged shape) {
	for _, t.separator = range []byte(separators) {
		spaced := t.separator == ' '
		if !spaced && bytes.IndexByte(line, t.separator) < 0 || t.separator == ',' && t.commaIsMark {
			continue
		}
		t.split(line)
		// The first cell breaks a tie: "0.1,n/a" is data and "Rate,2000" is not.
		numbers, values, filled, lead := 0, 0, 0, 0
		for i, cell := range t.cells {
			filled += min(len(cell), 1)
			if isNumber(cell) {
				numbers++
			} else if !isMoment(cell) {
				continue
			}
			values, lead = values+1, max(lead, 1-i)
		}
		mostly := 2*values+lead > filled && (!spaced || lead > 0 && 2*numbers > filled)
		// A row of units may have settings beside it, as in "Volt,-0.5,1e-3".
		mostly = mostly && (lead > 0 || !isBareUnit(string(t.cells[0])))
		switch {
		case numbers == 0:
		case values == filled: // "0,5;" is one column, with a decimal comma and a separator at its end
			return shape{separator: t.separator, columns: len(t.cells), whole: true}
		case damaged.separator == 0 || damaged.tagged && mostly:
			damaged = shape{separator: t.separator, columns: len(t.cells), tagged: !mostly}
		}
	}
	return damaged
}
