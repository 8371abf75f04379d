// Package csvtable writes flat JSON objects, such as readings and events, as CSV for a spreadsheet.
package csvtable

import (
	"bytes"
	"encoding/csv"
	"encoding/json/jsontext"
	"io"
	"regexp"
	"strings"
)

// Table has fixed columns, and leaves out any other key.
type Table struct {
	out     *csv.Writer
	columns map[string]int
	row     []string
	decoder jsontext.Decoder
}

// New starts a table with a column for each key of the models, in their order.
func New(out io.Writer, models ...[]byte) (*Table, error) {
	t := &Table{out: csv.NewWriter(out), columns: map[string]int{}}
	for _, model := range models {
		if err := t.members(model, t.addColumn); err != nil {
			return nil, err
		}
	}
	return t, t.out.Write(t.row)
}

func (t *Table) addColumn(key string, _ jsontext.Token) {
	if _, known := t.columns[key]; !known {
		t.columns[key] = len(t.row)
		t.row = append(t.row, key)
	}
}

func (t *Table) members(object []byte, take func(key string, value jsontext.Token)) error {
	t.decoder.Reset(bytes.NewBuffer(object))
	_, err := t.decoder.ReadToken()
	for err == nil && t.decoder.PeekKind() != '}' {
		var token jsontext.Token
		token, err = t.decoder.ReadToken()
		if err != nil {
			break
		}
		key := token.String()
		token, err = t.decoder.ReadToken()
		if err == nil {
			take(key, token)
		}
	}
	return err
}

// Write adds a row. It leaves a cell empty for a null.
func (t *Table) Write(object []byte) error {
	clear(t.row)
	err := t.members(object, func(key string, value jsontext.Token) {
		switch column, known := t.columns[key]; {
		case known && value.Kind() == '"':
			t.row[column] = asText(value.String())
		case known && value.Kind() != 'n':
			t.row[column] = value.String()
		}
	})
	if err != nil {
		return err
	}
	return t.out.Write(t.row)
}

// Flush writes the rows that are still buffered.
func (t *Table) Flush() error {
	t.out.Flush()
	return t.out.Error()
}

// spacedNumber starts as in "mm; -3 dB". Behind its space, a spreadsheet sees no formula.
var spacedNumber = regexp.MustCompile(`^ +[+-]\d`)

// asText keeps a spreadsheet from taking a text for a formula. Where semicolons part
// the cells, as in much of Europe, one could start after any of them too.
func asText(text string) string {
	parts := strings.Split(text, ";")
	for i, part := range parts {
		signed := strings.IndexAny(strings.TrimLeft(part, " \t\r\n\""), "=+-@") == 0
		if signed && !spacedNumber.MatchString(part) {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}
