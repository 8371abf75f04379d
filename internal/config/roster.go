package config

import (
	"fmt"
	"slices"

	"edged/internal/naming"
)

// roster makes sure that no name is said to be two things.
func (f file) roster() (naming.Roster, error) {
	r := naming.Roster{Removed: f.Removed, RenamedFrom: map[string]string{}}
	for _, b := range f.Bearings {
		r.Watched = append(r.Watched, b.Name)
	}
	for _, name := range f.Removed {
		if slices.Contains(r.Watched, name) {
			return r, fmt.Errorf("removed_bearings has %q, and so has a [[bearing]] table: take it out of one", name)
		}
	}
	taken := slices.Concat(r.Watched, r.Removed)
	for i, b := range f.Bearings {
		if b.RenamedFrom == "" {
			continue
		}
		if err := naming.Check(b.RenamedFrom); err != nil {
			return r, fmt.Errorf("[[bearing]] %d: renamed_from = %q: %w", i+1, b.RenamedFrom, err)
		}
		if slices.Contains(taken, b.RenamedFrom) {
			return r, fmt.Errorf("[[bearing]] %d: renamed_from = %q: the config has that name elsewhere too. "+
				"To use a name again, finish the rename first, and then take this key out", i+1, b.RenamedFrom)
		}
		r.RenamedFrom[b.Name] = b.RenamedFrom
		taken = append(taken, b.RenamedFrom)
	}
	return r, nil
}
