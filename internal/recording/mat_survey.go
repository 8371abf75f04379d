package recording

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"edged/internal/recording/matfile"
)

// maxMATSignals counts every vector, and every column of a matrix.
const maxMATSignals = 256

// These match the words of a variable's or a field's name.
var (
	unitField = regexp.MustCompile(`\bunits?$`)
	nameField = regexp.MustCompile(`^(?:(?:channel|column|signal) )?(?:names?|labels?)$|^(?:channels|columns)$`)
	// genericField leaves it to its struct to say what it holds, as in "gyro.x" and "speed.data".
	genericField = regexp.MustCompile(`^(?:data|values?|signal|samples|[xyz])$`)
)

// matForm says what a MAT file's arrays hold. Each long vector is a column, as in a table.
type matForm struct {
	channelSet
	// signals has an entry for each column.
	signals []matSignal
	// notes holds the other arrays, under the innermost struct around them that has a signal. The file is "".
	notes      map[string][]matfile.Array
	unread     []string
	ignoreTime bool
	// channels and scale are as they were chosen, and rateHz is the file's for them.
	channels      []int
	scale, rateHz float64
}

// matSignal is a vector, or one channel of a matrix.
type matSignal struct {
	matfile.Array
	first, stride, frames int
}

// read fills dst with the values from a frame on.
func (s matSignal) read(dst []float64, from int) { s.Values(dst, s.first+from*s.stride, s.stride) }

// splitPath returns the struct that holds an array, and the array's own name in it.
func splitPath(path string) (owner, field string) {
	at := strings.LastIndexByte(path, '.')
	return path[:max(at, 0)], path[at+1:]
}

// owners returns the structs around an array from the inside out, and last the file.
func owners(path string) (all []string) {
	for path != "" {
		path, _ = splitPath(path)
		all = append(all, path)
	}
	return all
}

func surveyMAT(path string, ignoreTime bool) (*matForm, error) {
	arrays, err := matfile.Read(path)
	if err != nil {
		return nil, err
	}
	f := &matForm{notes: map[string][]matfile.Array{}, ignoreTime: ignoreTime}
	f.path = path
	var notes []matfile.Array
	for _, a := range arrays {
		switch {
		case a.Unread != "":
			f.unread = append(f.unread, fmt.Sprintf("%.60q is %s", a.Path, a.Unread))
		case max(a.Rows, a.Columns) < minFrames:
			notes = append(notes, a)
		case len(f.signals)+min(a.Rows, a.Columns) > maxMATSignals:
			return nil, fmt.Errorf("%s: with %.60q, of %d by %d, it holds over %d signals: save only the vibration",
				path, a.Path, a.Rows, a.Columns, maxMATSignals)
		default:
			f.addSignals(a)
		}
	}
	members := map[string][]int{}
	for i, s := range f.signals {
		for _, owner := range owners(s.Path) {
			members[owner] = append(members[owner], i)
		}
	}
	for _, a := range notes {
		around := owners(a.Path)
		at := slices.IndexFunc(around, func(owner string) bool { return members[owner] != nil })
		if at >= 0 {
			f.notes[around[at]] = append(f.notes[around[at]], a)
		}
	}
	// The longer path is the inner struct, which knows best.
	for _, owner := range slices.Backward(slices.Sorted(maps.Keys(members))) {
		f.label(members[owner], f.notes[owner])
	}
	for i, c := range f.columns {
		if c.timeRank() == channelRank {
			f.numbered = append(f.numbered, i)
		}
	}
	if len(f.numbered) == 0 {
		return nil, fmt.Errorf("%s holds no signal of %d samples or more: "+
			"save the vibration as a real vector or matrix%s",
			path, minFrames, strings.TrimSuffix("; "+listOf(f.unread), "; "))
	}
	return f, nil
}

// addSignals takes a matrix's longer side for its time.
func (f *matForm) addSignals(a matfile.Array) {
	owner, name := splitPath(a.Path)
	words := wordsOf(name)
	if genericField.MatchString(words) {
		_, outer := splitPath(owner)
		words = strings.TrimSpace(wordsOf(outer) + " " + words)
	}
	count := min(a.Rows, a.Columns)
	for n := range count {
		s, index := matSignal{a, n * a.Rows, 1, a.Rows}, "(:,%d)"
		if a.Columns > a.Rows {
			s, index = matSignal{a, n, a.Rows, a.Columns}, "(%d,:)"
		}
		c := column{heading: heading{name, unitOf(name)}, words: words, title: a.Path}
		if count > 1 {
			c.name += fmt.Sprintf(index, n+1)
			c.title += fmt.Sprintf(index, n+1)
		}
		c.title = fmt.Sprintf("%.60q", c.title)
		c.values = make([]float64, min(s.frames, surveyRows, surveyValues/count))
		s.read(c.values, 0)
		surveyed := len(c.values)
		c.values = slices.DeleteFunc(c.values, func(value float64) bool { return !(math.Abs(value) < maxNumber) })
		c.isSparse = 2*len(c.values) < surveyed
		c.summarise()
		c.unit = c.unitIn(c.heading)
		if count > 1 && c.counts() { // the matrix is named for its samples, and not for their time
			c.unit = unit{}
		}
		f.signals = append(f.signals, s)
		f.columns = append(f.columns, c)
	}
}

// label gives the columns in a struct the names and the units that it lists.
func (f *matForm) label(members []int, notes []matfile.Array) {
	var names []string
	var listed []unit
	for _, a := range notes {
		_, field := splitPath(a.Path)
		for _, text := range a.Texts {
			if words := wordsOf(field); nameField.MatchString(words) {
				names = append(names, text)
			} else if unitField.MatchString(words) && !otherName.MatchString(words) {
				listed = append(listed, statedUnit(text))
			}
		}
	}
	var channels []*column
	var timeUnit unit
	if at := slices.IndexFunc(listed, func(u unit) bool { return u.of == duration }); at >= 0 {
		timeUnit = listed[at]
	}
	for n, i := range members {
		c := &f.columns[i]
		if len(names) == len(members) && names[n] != "" {
			c.name, c.words = names[n], wordsOf(names[n])
			c.title += fmt.Sprintf(" (%.40q)", c.name)
			c.unit = cmp.Or(c.unit, c.unitIn(heading{unit: unitOf(c.name)}))
		}
		if c.timeRank() == channelRank {
			channels = append(channels, c)
		} else {
			c.unit = cmp.Or(c.unit, timeUnit)
		}
	}
	listed = slices.DeleteFunc(listed, func(u unit) bool { return u.of == duration })
	for n, u := range unitsFor(len(channels), listed) {
		channels[n].unit = cmp.Or(channels[n].unit, u)
	}
}

// settingsIn returns the single numbers among a struct's notes.
func (f *matForm) settingsIn(owner string) (all []setting) {
	for _, a := range f.notes[owner] {
		if a.Rows == 1 {
			var value [1]float64
			a.Values(value[:], 0, 1)
			_, name := splitPath(a.Path)
			all = append(all, setting{name: name, value: value[0], unit: unitOf(name)})
		}
	}
	return all
}

// nearest returns what the settings closest to a signal state.
func (f *matForm) nearest(s matSignal, state func([]setting) float64) float64 {
	for _, owner := range owners(s.Path) {
		if value := state(f.settingsIn(owner)); value != 0 {
			return value
		}
	}
	return 0
}
