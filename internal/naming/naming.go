// Package naming has the rules for what gateways and bearings are called.
package naming

import (
	"errors"
	"regexp"
	"unicode/utf8"
)

// Lengths are counted apart: a counted class of all letters takes megabytes to compile.
var valid = regexp.MustCompile(`^[\pL\pN][\pL\pM\pN_.-]*$`)

// Check returns an error unless name is safe as one level of a topic, and as a folder's name.
func Check(name string) error {
	if utf8.RuneCountInString(name) > 64 || !valid.MatchString(name) {
		return errors.New("it goes into MQTT topics, so use 1 to 64 letters, digits, '-', '_' or '.', " +
			"starting with a letter or digit")
	}
	return nil
}

// Roster is what a config says of a gateway's bearings. The zero value says nothing.
type Roster struct {
	// Watched lists the config's bearings, and Removed those that it has given up.
	Watched, Removed []string
	// RenamedFrom holds the former name of a watched bearing.
	RenamedFrom map[string]string
}
