package gateway

import (
	"fmt"
	"slices"

	"edged/internal/eventlog"
	"edged/internal/waveform"
)

// enrol carries the config's renames and removals out, in the store and among the waveforms.
func (g *Gateway) enrol() error {
	changes, err := g.store.Compare(g.opts.Roster)
	if err != nil {
		return err
	}
	// These go first: after a power cut, only the store says what is still to do.
	for name, former := range changes.RenamedFrom {
		if err := waveform.Rename(g.opts.Store.Dir, former, name); err != nil {
			return fmt.Errorf("renaming %s to %s: %w", former, name, err)
		}
	}
	if err := g.store.Enrol(changes); err != nil {
		return err
	}
	for name, former := range changes.RenamedFrom {
		eventlog.Renamed(g.opts.Log, former, name)
	}
	for _, name := range changes.Removed {
		eventlog.Removed(g.opts.Log, name)
	}
	g.departed, err = g.store.Departed()
	// A disk that cannot be written still lists a bearing that has come back.
	g.departed = slices.DeleteFunc(g.departed, func(name string) bool {
		return slices.Contains(g.opts.Roster.Watched, name)
	})
	return err
}
