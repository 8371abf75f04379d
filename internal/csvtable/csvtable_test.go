package csvtable

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestNoCellIsAFormulaAndNoTextIsLost(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune(`=+-@;," aé`))).Draw(t, "text")
		object, _ := json.Marshal(map[string]any{"why": text, "number": -1.5, "later": true})
		var written strings.Builder
		table, err := New(&written, []byte(`{"number": 0, "null": null}`), []byte(`{"number": 0, "why": ""}`))
		err = errors.Join(err, table.Write(object), table.Flush())
		rows, readErr := csv.NewReader(strings.NewReader(written.String())).ReadAll()
		if err != nil || readErr != nil || strings.Join(rows[0], " ") != "number null why" {
			t.Fatalf("%q: %v, %v", rows, err, readErr)
		}
		row := rows[1]
		if row[0] != "-1.5" || row[1] != "" || strings.ReplaceAll(row[2], "'", "") != text {
			t.Fatalf("%q", row)
		}
		for cell := range strings.SplitSeq(row[2], ";") {
			cell = strings.TrimLeft(cell, ` "`)
			if cell != "" && strings.ContainsAny(cell[:1], "=+-@") {
				t.Fatalf("%q starts a formula", row[2])
			}
		}
	})
}

func TestANumberAfterASemicolonAndASpaceIsLeftAlone(t *testing.T) {
	for text, want := range map[string]string{
		"mm; -3 dB": "mm; -3 dB", "gap; +0.5 mm": "gap; +0.5 mm",
		"-3 dB": "'-3 dB", "mm;-3+A1": "mm;'-3+A1", "mm; -A1": "mm;' -A1", "mm; =3": "mm;' =3",
	} {
		if got := asText(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}
