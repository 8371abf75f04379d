package store

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"edged/internal/monitor"
)

// stateVersion is that of the JSON form of monitor.State.
const stateVersion = len(stateMigrations) + 1

// stateMigrations[n] takes a state from version n+1 to n+2. Each works on plain JSON
// with constants of its own, so that once released it never changes. A state is
// migrated whenever it is read, so those of backups and resets are too.
var stateMigrations = [...]func(state object, setup string) error{toVersion2}

// storedState is a state with its version. Version 1 did not have the key.
type storedState struct {
	Version int `json:"version"`
	*monitor.State
}

func versioned(s *monitor.State) storedState { return storedState{stateVersion, s} }

// decodeState reads a state of any version up to this program's. dormant may be nil.
func decodeState(bearing, setup string, active, dormant []byte) (monitor.State, error) {
	var state monitor.State
	text, err := upgradeState(setup, active, dormant)
	if err == nil {
		err = decodeStrictly(text, &storedState{State: &state})
	}
	if err != nil {
		return state, refuse("the state of %s cannot be used, and is left as it is: %w", bearing, err)
	}
	return state, nil
}

func upgradeState(setup string, active, dormant []byte) ([]byte, error) {
	var header struct{ Version int }
	if err := json.Unmarshal(active, &header); err != nil {
		return nil, err
	}
	version := cmp.Or(header.Version, 1)
	if version < 1 || version > stateVersion {
		return nil, fmt.Errorf("it has version %d, and this program reads up to %d: install a newer one",
			version, stateVersion)
	}
	var state, rest object
	err := decodeStrictly(active, &state)
	if dormant != nil {
		err = errors.Join(err, decodeStrictly(dormant, &rest))
	}
	if err != nil {
		return nil, err
	}
	joinDormant(state, rest)
	for _, migrate := range stateMigrations[version-1:] {
		if err := migrate(state, setup); err != nil {
			return nil, err
		}
	}
	return json.Marshal(state)
}

// decodeStrictly keeps a renamed key from becoming zero, and nanoseconds from being rounded.
func decodeStrictly(text []byte, value any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	decoder.UseNumber()
	return decoder.Decode(value)
}

// joinDormant undoes the packer's split, for a state of any version.
func joinDormant(state, dormant object) {
	for key, value := range dormant {
		switch held := state[key].(type) {
		case nil:
			state[key] = value
		case object:
			joinDormant(held, child(dormant, key))
		case []any:
			if others, isList := value.([]any); isList && key == "speeds" {
				state[key] = append(held, others...)
			}
		}
	}
}

// object is a JSON object, whose numbers are json.Number or float64.
type object = map[string]any

// child returns the object at a key, or nil.
func child(parent object, key string) object {
	found, _ := parent[key].(object)
	return found
}

// objectsAt returns the objects at a path of keys, through each item of any list on the way.
func objectsAt(value any, path ...string) (found []object) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			found = append(found, objectsAt(item, path...)...)
		}
	case object:
		if len(path) == 0 {
			return []object{value}
		}
		return objectsAt(value[path[0]], path[1:]...)
	}
	return found
}

// number returns the number at a key, or 0.
func number(parent object, key string) float64 {
	return toFloat(parent[key])
}

func toFloat(value any) float64 {
	if text, isText := value.(json.Number); isText {
		value, _ = text.Float64() // the decoder has checked it
	}
	number, _ := value.(float64)
	return number
}

// numbers returns those of a list.
func numbers(list any) (all []float64) {
	items, _ := list.([]any)
	for _, item := range items {
		all = append(all, toFloat(item))
	}
	return all
}
