package recording

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// NamedTable is a table of anything, whose header is known by one of its names.
// It may be saved in any of the ways that a table of samples may, but for spaces as separators.
type NamedTable struct {
	// Names holds those of the columns, in lower case.
	Names []string
	table table
}

// OpenNamed reads up to the header that has this name, past any title above it.
func OpenNamed(path, name string) (*NamedTable, error) {
	n := new(NamedTable)
	if err := n.table.openText(path); err != nil {
		return nil, err
	}
	for range maxTextLines {
		line, ok := n.table.nextLine()
		if !ok {
			break
		}
		for _, separator := range []byte(strings.TrimSuffix(separators, " ")) {
			n.table.separator = separator
			n.table.split(bytes.TrimLeft(bytes.ToLower(line), "#% "))
			n.Names = n.table.texts(len(n.table.cells))
			if slices.Contains(n.Names, name) {
				return n, nil
			}
		}
	}
	n.Close()
	return nil, fmt.Errorf("%s: no column is named %s", path, name)
}

// Close releases the file.
func (n *NamedTable) Close() { n.table.close() }

// EachRow calls visit with a cell for each name. An error names its line.
func (n *NamedTable) EachRow(visit func(cells []string) error) error {
	t := &n.table
	for {
		err := t.nextCells()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if t.width < len(n.Names) || len(t.cells) > len(n.Names) {
			return fmt.Errorf("%s: %d columns where %d were expected", t.where(), t.width, len(n.Names))
		}
		if err := visit(t.texts(len(n.Names))); err != nil {
			return fmt.Errorf("%s: %w", t.where(), err)
		}
	}
}

// texts returns the latest row's cells, with empty ones up to a count.
func (t *table) texts(count int) []string {
	texts := make([]string, count)
	for i, cell := range t.cells {
		texts[i] = string(cell)
	}
	return texts
}

// ParseNumber reads a number with either decimal mark.
func ParseNumber(cell string) (float64, error) { return parseNumber([]byte(cell)) }
