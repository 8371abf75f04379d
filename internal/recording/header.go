package recording

import (
	"bytes"
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
)

var (
	// keyword opens a header without naming a column, as in ";Headers, time, x".
	keyword = regexp.MustCompile(`(?i)^\W*(?:headers?|columns?|fields?|names|labels|channels|units)?\W*$`)
	// unitsLine is a setting such as "Vertical Units,V" or "# unit: m/s2".
	unitsLine = regexp.MustCompile(`(?i)^\W*([^,;\t:=]*)units?(?:_label)?"?\s*[,;\t:=](.*)`)
	// settingLine is a name, a number and perhaps a unit, as in "Sample rate: 25.6 kHz".
	settingLine = regexp.MustCompile(
		`(\pL[^,;\t:=\d]*)[\s,;:="]+(\d+(?:[.,]\d+)?(?:[eE][-+]?\d+)?)[ ,;\t"]*([\pL/]*)`)
)

// headings reads the header, a row of units under it, and any units in the preamble.
// It reports whether the header names every column.
func (f *tableForm) headings(t *table) (all []heading, complete bool) {
	all = make([]heading, len(f.columns))
	var names, below []string
	at := len(t.preamble) - 1
	if at >= 0 {
		names = f.align(t.labels(t.preamble[at]))
	}
	if at > 0 && slices.ContainsFunc(names, isUnitOrDash) {
		above := f.align(t.labels(t.preamble[at-1]))
		if len(above) >= f.filled && !slices.ContainsFunc(names, isColumnName) {
			names, below = above, names
		}
	}
	complete = len(names) >= f.filled
	if !complete && !slices.ContainsFunc(names, isBareUnit) {
		names = nil
	}
	for c := range all {
		if c < len(names) {
			all[c] = heading{names[c], unitOf(names[c])}
		}
		if c < len(below) {
			all[c].unit = cmp.Or(statedUnit(below[c]), all[c].unit)
		}
		all[c].unit = f.columns[c].unitIn(all[c])
	}
	return all, complete
}

func isBareUnit(label string) bool { return lookUp(label).isKnown() }

func isUnitOrDash(label string) bool { return isBareUnit(label) || strings.Trim(label, "()[]") == "-" }

func isColumnName(label string) bool {
	return timeName.MatchString(label) || accelerationName.MatchString(wordsOf(label))
}

// align puts each label over its column, where there are more or fewer of them.
func (f *tableForm) align(labels []string) []string {
	isTime := func(c column) bool { return c.counts() || c.isClock }
	switch {
	case len(labels) == f.filled-1 && f.columns[0].isSparse:
		return append([]string{""}, labels...)
	case len(labels) <= f.filled:
	case keyword.MatchString(labels[0]) && (labels[0] != "" || !f.columns[0].isSparse),
		timeName.MatchString(labels[1]) && isTime(f.columns[0]) && !isTime(f.columns[min(1, len(f.columns)-1)]):
		return labels[1:]
	}
	return labels
}

// labels splits a line of the header, up to any value in it.
func (t *table) labels(line []byte) (labels []string) {
	header := table{separator: t.separator}
	if t.columns == 1 && t.separator == ' ' {
		header.separator = '\n'
	}
	header.split(bytes.TrimLeft(line, "#% "))
	for _, cell := range header.cells {
		switch last := len(labels) - 1; {
		case isValue(cell):
			return labels
		case t.separator == ' ' && last >= 0 && bytes.IndexAny(cell, "([") == 0 && !isBareUnit(labels[last]):
			labels[last] += " " + string(cell)
		default:
			labels = append(labels, string(cell))
		}
	}
	return labels
}

func fields(line []byte) [][]byte {
	return bytes.FieldsFunc(line, func(c rune) bool { return strings.ContainsRune(",;\t", c) })
}

// listedUnits returns the units that the preamble gives for the values, and for the time.
func (t *table) listedUnits() (values []unit, time unit) {
	if t.margin > 0 {
		return []unit{units["v"]}, time
	}
	for _, line := range t.preamble {
		m := unitsLine.FindSubmatch(line)
		if m == nil || otherName.MatchString(wordsOf(string(m[1]))) {
			continue
		}
		for _, cell := range fields(m[2]) {
			text := string(trim(cell))
			switch u := statedUnit(text); {
			case u.of == duration:
				time = u
			case isColumnName(text) && !u.isKnown():
				return nil, unit{} // it is a header, with a column called "unit"
			case u.of != unstated:
				values = append(values, u)
			}
		}
	}
	return values, time
}

// settings returns the preamble's numbers that have a name before them, or above them.
func (t *table) settings() (all []setting) {
	texts := slices.Clone(t.preamble)
	for i := 1; i < len(t.preamble); i++ {
		above := fields(t.preamble[i-1])
		cells := fields(t.preamble[i])
		for c := 1; c < len(cells) && len(above) == len(cells); c++ {
			texts = append(texts, slices.Concat(above[c], []byte("="), cells[c]))
		}
	}
	for _, text := range texts {
		for _, m := range settingLine.FindAllSubmatch(text, -1) {
			name, number := strings.Trim(string(m[1]), ` "`), m[2]
			value, err := parseNumber(number)
			if err != nil || grouped.Match(number) || t.separator == ',' && bytes.Contains(number, []byte(",")) {
				continue
			}
			_, place := precision(number)
			doubt := min(math.Pow10(place)/value/2, rateTolerance/10)
			all = append(all, setting{name, value, cmp.Or(unitOf(name), statedUnit(string(m[3]))), doubt})
		}
	}
	return all
}
