package life

import (
	"slices"
	"strings"
	"unicode"

	"gonum.org/v1/gonum/stat"
)

// OwnRig is the rig of every life that is not from a public data set.
const OwnRig = "own"

var publicRigs = []string{"pronostia", "ims", "xjtu"}

// rigOf goes by the first word of a life's name, which is a data set's or a trend table's folder.
func rigOf(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(c rune) bool { return !unicode.IsLetter(c) })
	if len(words) > 0 && slices.Contains(publicRigs, words[0]) {
		return words[0]
	}
	return OwnRig
}

// TypicalLife returns the geometric mean of a rig's failed lives in hours, and their count.
func TypicalLife(rig string, lives []Info) (hours float64, count int) {
	var counted []Info
	var lengths []float64
	for _, l := range lives {
		if l.Failed && l.Rig == rig && !slices.ContainsFunc(counted, l.SharesSignalWith) {
			counted = append(counted, l)
			lengths = append(lengths, l.Hours)
		}
	}
	if len(lengths) == 0 {
		return 0, 0
	}
	return stat.GeometricMean(lengths, nil), len(lengths)
}

// ExpectedLife returns the typical life of the other bearings of its rig, or 0 if there are none.
func (i Info) ExpectedLife(lives []Info) float64 {
	hours, _ := TypicalLife(i.Rig, slices.DeleteFunc(slices.Clone(lives), i.SharesSignalWith))
	return hours
}
