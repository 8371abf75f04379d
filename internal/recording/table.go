package recording

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits of a table.
const (
	maxLineBytes = 64 << 10
	// maxTextLines holds above the rows, and again below them.
	maxTextLines = 100
)

// summary starts a footer even where every row starts with a word.
var summary = regexp.MustCompile(`(?i)^(?:total|sum|mean|average)$`)

// readBytes saves system calls: the decoder asks for only 4 KiB at a time.
const readBytes = 128 << 10

// table reads delimited rows as people and instruments save them. It can be
// opened again, and then reuses its memory.
type table struct {
	// columns is how many cells a row has. If 0, the first row sets it.
	columns int
	// required is how many of them it must have, if only as separators. The others are given as empty.
	required int
	// wideAsHeader lets a header add columns that the first row lacks.
	wideAsHeader bool
	// commaIsMark is true if commas are known not to separate cells.
	commaIsMark bool

	// preamble holds the lines above the rows, without the empty ones.
	preamble [][]byte
	// cells are those of the latest row, and line is its number.
	cells [][]byte
	line  int
	// width counts its empty cells at the end too.
	width int
	// footer is the line at which text took over from the rows, or 0.
	footer int
	// unended is true once a last line without a line end has been met.
	unended bool

	separator byte
	// margin counts the cells of notes that come before each row's own.
	margin int
	// labelled is true if each row starts with a word, as otherwise only a footer does.
	labelled bool
	// pending are lines that were read to find the first row, and are still to be given.
	pending []numberedLine
	scanned int
	file    *os.File
	input   *bufio.Reader
	// lines gives runs of whole lines, and rest is what is left of the latest.
	lines  *bufio.Scanner
	rest   []byte
	buffer []byte
	// stopMap is the latest run's, once it is needed. stops is room for plainRows.
	stopMap []byte
	stops   []int32
}

type numberedLine struct {
	text   []byte
	number int
}

func decoded(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// opensWith reports whether lower-case text is near the start of a file.
func opensWith(path, text string) bool {
	head, _ := HeadOf(path, 4096) // a file that cannot be read has no text
	return bytes.Contains(bytes.ToLower(textOf(head)), []byte(text))
}

// open reads up to the first row.
func (t *table) open(path string) error {
	if err := t.openText(path); err != nil {
		return err
	}
	if err := t.skipPreamble(); err != nil {
		t.close()
		return err
	}
	return nil
}

// openText starts at the first line.
func (t *table) openText(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	if t.buffer == nil {
		t.buffer = make([]byte, maxLineBytes)
		t.input = bufio.NewReaderSize(nil, readBytes)
	}
	t.input.Reset(f)
	*t = table{
		columns: t.columns, required: t.required, wideAsHeader: t.wideAsHeader, commaIsMark: t.commaIsMark,
		cells: t.cells, stopMap: t.stopMap[:0], stops: t.stops, input: t.input, buffer: t.buffer,
		file: f, lines: bufio.NewScanner(decoded(t.input)),
	}
	t.lines.Buffer(t.buffer, maxLineBytes)
	t.lines.Split(scanWholeLines)
	return nil
}

func (t *table) close() { _ = t.file.Close() } // it was only read

func (t *table) where() string { return fmt.Sprintf("%s, line %d", t.file.Name(), t.line) }

// next moves to the next row, or returns io.EOF.
func (t *table) next() error {
	if t.nextPlain() {
		t.width = t.columns
		return nil
	}
	if err := t.nextCells(); err != nil {
		return err
	}
	if isWord(t.cells[0]) && (!t.labelled || summary.Match(t.cells[0])) {
		return t.skipFooter()
	}
	if t.columns == 0 {
		t.columns = len(t.cells)
		if t.wideAsHeader && t.separator != ' ' && len(t.preamble) > 0 {
			t.columns = max(t.columns, len(t.labels(t.preamble[len(t.preamble)-1])))
		}
	}
	switch {
	case t.width < t.required:
		return fmt.Errorf("%s: only %d of %d columns; the file is cut off or damaged",
			t.where(), len(t.cells), t.required)
	case len(t.cells) > t.columns:
		return fmt.Errorf("%s: %d columns where %d were expected", t.where(), len(t.cells), t.columns)
	}
	for len(t.cells) < t.columns {
		t.cells = append(t.cells, nil)
	}
	return nil
}

// nextCells splits the next line that is not empty.
func (t *table) nextCells() error {
	t.cells = t.cells[:0]
	for len(t.cells) == 0 {
		if len(t.pending) > 0 {
			t.split(t.pending[0].text)
			t.line, t.pending = t.pending[0].number, t.pending[1:]
			continue
		}
		line, ok := t.nextLine()
		if !ok {
			return t.whyEnded()
		}
		t.split(line)
		t.line = t.scanned
	}
	return nil
}

func (t *table) whyEnded() error {
	switch err := t.lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("%s, line %d: longer than %d bytes; expected text with one sample a line",
			t.file.Name(), t.scanned+1, maxLineBytes)
	case err != nil:
		return err
	}
	return io.EOF
}

// skipFooter returns io.EOF if no row follows the text that has begun.
func (t *table) skipFooter() error {
	first := t.line
	among := fmt.Errorf("%s: column 1 holds %.40q, where a number belongs", t.where(), t.cells[0])
	for range maxTextLines {
		if err := t.nextCells(); err != nil {
			t.footer = first
			return err
		}
		if len(t.cells) >= cmp.Or(t.required, t.columns) && len(t.cells) <= t.columns && t.startsRow() {
			break
		}
	}
	return among
}

func (t *table) startsRow() bool {
	return isValue(t.cells[0]) || t.labelled && !summary.Match(t.cells[0])
}

// scanWholeLines is a bufio.SplitFunc that gives every whole line at hand at once.
func scanWholeLines(data []byte, atEOF bool) (int, []byte, error) {
	if !atEOF {
		// A last CR's LF may be yet to come.
		data = data[:bytes.LastIndexAny(bytes.TrimSuffix(data, []byte("\r")), "\r\n")+1]
	}
	if len(data) == 0 {
		return 0, nil, nil
	}
	return len(data), data, nil
}

// nextLine also ends a line at a lone CR, as in Excel's "CSV (Macintosh)".
func (t *table) nextLine() (line []byte, ok bool) {
	if len(t.rest) == 0 {
		if !t.lines.Scan() {
			return nil, false
		}
		t.rest, t.stopMap = t.lines.Bytes(), t.stopMap[:0]
	}
	advance, line, _ := bufio.ScanLines(t.rest, true) // it has no errors
	if end := bytes.IndexByte(line, '\r'); end >= 0 {
		advance, line = end+1, line[:end]
	}
	t.rest, t.scanned, t.unended = t.rest[advance:], t.scanned+1, t.unended || advance == len(line)
	return line, true
}

// split fills t.cells, leaving out empty cells at the end.
func (t *table) split(line []byte) {
	cells, separator := t.cells[:0], t.separator
	endsOpen := separator != ' ' && bytes.HasSuffix(line, []byte{separator})
	for len(line) > 0 {
		if separator == ' ' {
			line = bytes.TrimLeft(line, " ")
		}
		// A quoted cell may hold the separator, as its decimal mark.
		end := 0
		if len(line) > 0 && line[0] == '"' {
			end = 1 + max(bytes.IndexByte(line[1:], '"'), 0)
		}
		for end < len(line) && line[end] != separator {
			end++
		}
		cell := line[:end]
		if end > 0 && min(line[0], line[end-1]) <= '"' { // most cells need no trimming
			cell = trim(cell)
		}
		cells = append(cells, cell)
		line = line[min(end+1, len(line)):]
	}
	if t.margin > 0 {
		cells = append(cells[:0], cells[min(t.margin, len(cells)):]...)
	}
	t.width = len(cells)
	if endsOpen {
		t.width++
	}
	for len(cells) > 0 && len(cells[len(cells)-1]) == 0 {
		cells = cells[:len(cells)-1]
	}
	t.cells = cells
}

// trim drops the spaces, control characters and quotes around a cell.
func trim(cell []byte) []byte {
	return bytes.TrimFunc(cell, func(c rune) bool { return c <= ' ' || c == '"' })
}
