package recording

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strconv"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits of one snapshot file.
const (
	maxRows        = 10_000_000
	maxLineBytes   = 64 << 10
	maxHeaderLines = 100
	// maxG is beyond any accelerometer, and keeps squared sums finite.
	maxG = 1e6
)

// readBytes saves system calls: the decoder asks for only 4 KiB at a time.
const readBytes = 128 << 10

// table reads delimited numbers as people and spreadsheets save them.
type table struct {
	// columns is how many cells a row has. If 0, the first row sets it.
	columns int

	separator byte
	cells     [][]byte
	buffer    []byte
	file      *bufio.Reader
}

func decoded(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// opensWith reports whether lower-case text is near the start of a file.
func opensWith(path, text string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	head, err := io.ReadAll(io.LimitReader(decoded(f), 4096))
	return err == nil && bytes.Contains(bytes.ToLower(head), []byte(text))
}

// scan calls row with the cells of each row of numbers, and returns the count
// of those rows. Lines above the first are a title or header.
func (t *table) scan(path string, row func(cells [][]byte) error) (int, error) {
	f, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer f.Close()
	if t.buffer == nil {
		t.buffer, t.file = make([]byte, maxLineBytes), bufio.NewReaderSize(nil, readBytes)
	}
	t.file.Reset(f)
	lines := bufio.NewScanner(decoded(t.file))
	lines.Buffer(t.buffer, maxLineBytes)
	lines.Split(scanLines)

	rows, number := 0, 0
	for lines.Scan() {
		number++
		line := lines.Bytes()
		if rows == 0 && !t.startsData(line) {
			if number > maxHeaderLines {
				return 0, fmt.Errorf("%s: no row of numbers in the first %d lines", path, maxHeaderLines)
			}
			continue
		}
		if t.split(line); len(t.cells) == 0 {
			continue
		}
		rows++
		if err := t.checkRow(rows); err != nil {
			return 0, fmt.Errorf("%s, line %d: %w", path, number, err)
		}
		if err := row(t.cells); err != nil {
			return 0, fmt.Errorf("%s, line %d: %w", path, number, err)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return 0, fmt.Errorf("%s, line %d: longer than %d bytes; expected text with one sample a line", path, number+1, maxLineBytes)
	}
	if err := lines.Err(); err != nil {
		return 0, err
	}
	if rows == 0 {
		return 0, fmt.Errorf("%s: no rows of numbers; the file is empty, cut off or not a table", path)
	}
	return rows, nil
}

// scanLines is bufio.ScanLines, except that a lone CR also ends a line, as in
// Excel's "CSV (Macintosh)".
func scanLines(data []byte, atEOF bool) (int, []byte, error) {
	advance, line, err := bufio.ScanLines(data, atEOF)
	rest := line
	if advance == 0 {
		rest = bytes.TrimSuffix(data, []byte("\r")) // its LF may be yet to come
	}
	if end := bytes.IndexByte(rest, '\r'); end >= 0 {
		return end + 1, data[:end], nil
	}
	return advance, line, err
}

func (t *table) checkRow(rows int) error {
	if t.columns == 0 {
		t.columns = len(t.cells)
	}
	switch {
	case len(t.cells) < t.columns:
		return fmt.Errorf("only %d of %d columns; the file is cut off or damaged", len(t.cells), t.columns)
	case len(t.cells) > t.columns:
		return fmt.Errorf("%d columns where %d were expected", len(t.cells), t.columns)
	case rows > maxRows:
		return fmt.Errorf("more than %d rows, the limit of one snapshot", maxRows)
	}
	return nil
}

// separators has the comma after those that leave it free to be a decimal mark.
const separators = "\t;|, "

// startsData looks for a separator that makes line a row of numbers. Failing
// that, mostly numbers are a damaged row, which must not pass for a header.
func (t *table) startsData(line []byte) bool {
	damaged := byte(0)
	for _, t.separator = range []byte(separators) {
		t.split(line)
		// The first cell breaks a tie: "0.1,n/a" is data and "Rate,2000" is not.
		numbers, lead := 0, 0
		for i, cell := range t.cells {
			if _, err := parseNumber(cell); err == nil {
				numbers++
				lead = max(lead, 1-i)
			}
		}
		spaced := t.separator == ' '
		if numbers == len(t.cells) && (numbers > 1 || numbers == 1 && spaced) {
			return true
		}
		if damaged == 0 && !spaced && len(t.cells) > 1 && 2*numbers+lead > len(t.cells) {
			damaged = t.separator
		}
	}
	t.separator = damaged
	return damaged != 0
}

// split fills t.cells, leaving out empty cells at the end.
func (t *table) split(line []byte) {
	t.cells = t.cells[:0]
	for len(line) > 0 {
		if t.separator == ' ' {
			line = bytes.TrimLeft(line, " ")
		}
		// A quoted cell may hold the separator, as its decimal mark.
		end := 0
		if len(line) > 0 && line[0] == '"' {
			end = 1 + max(bytes.IndexByte(line[1:], '"'), 0)
		}
		for end < len(line) && line[end] != t.separator {
			end++
		}
		t.cells = append(t.cells, trim(line[:end]))
		line = line[min(end+1, len(line)):]
	}
	for len(t.cells) > 0 && len(t.cells[len(t.cells)-1]) == 0 {
		t.cells = t.cells[:len(t.cells)-1]
	}
}

// trim drops the spaces, control characters and quotes around a cell.
func trim(cell []byte) []byte {
	padding := func(c byte) bool { return c <= ' ' || c == '"' }
	for len(cell) > 0 && padding(cell[0]) {
		cell = cell[1:]
	}
	for len(cell) > 0 && padding(cell[len(cell)-1]) {
		cell = cell[:len(cell)-1]
	}
	return cell
}

func parseNumber(cell []byte) (float64, error) {
	value, err := strconv.ParseFloat(string(cell), 64)
	if err != nil {
		return strconv.ParseFloat(string(bytes.Replace(cell, []byte(","), []byte("."), 1)), 64)
	}
	return value, nil
}

func parseSample(cells [][]byte, column int) (float64, error) {
	value, err := parseNumber(cells[column])
	if err != nil || !(math.Abs(value) <= maxG) {
		return 0, fmt.Errorf("column %d holds %.40q, which is not an acceleration in g", column+1, cells[column])
	}
	return value, nil
}
