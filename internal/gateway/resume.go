package gateway

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"edged/acquire"
	"edged/dsp"
	"edged/health"
	"edged/internal/monitor"
	"edged/internal/naming"
	"edged/internal/store"
)

// describeSetup names all that a baseline depends on. Stores hold this text, so a
// change to it needs a migration.
func describeSetup(format acquire.Format, channels []int) string {
	setup := fmt.Sprintf("channels %v at %g Hz in snapshots of %d samples and segments of %d",
		channels, format.RateHz, format.SnapshotFrames, dsp.SegmentLength(format.SnapshotFrames))
	if format.Converter == "" {
		return setup
	}
	var scales []float64
	for _, number := range channels {
		scales = append(scales, 1000*format.Sensors[number].VoltsPerG)
	}
	return fmt.Sprintf("%s from %s at %.6g mV/g", setup, format.Converter, scales)
}

// checkSetup returns an error if a bearing has learned anything under another setup.
func checkSetup(name, setup string, saved *store.Saved) error {
	if saved == nil || saved.Setup == setup || saved.State.Health.Watched == 0 {
		return nil
	}
	return fmt.Errorf("%s was learned with %s, and now has %s, so its baseline would be wrong. Undo the change; "+
		"or keep it, and run `sudo edged reset %[1]s --remounted`, which carries age, "+
		"HI and stage over to a new baseline", name, saved.Setup, setup)
}

func (g *Gateway) resume() error {
	if err := g.enrol(); err != nil {
		return err
	}
	for _, b := range g.bearings {
		g.clockLog.Resume(g.store.Latest(b.Settings.Name))
		saved, err := g.store.Load(b.Settings.Name)
		if err != nil {
			return err
		}
		if err := checkSetup(b.Settings.Name, b.setup, saved); err != nil && !g.opts.Idle {
			return err
		}
		b.storedSetup = b.setup
		if saved == nil {
			continue
		}
		b.State = saved.State
		if b.State.Health.Watched > 0 {
			b.storedSetup = saved.Setup
		} else if saved.Setup != b.setup {
			// It has never run, as when the first config named the wrong converter.
			b.State.Health = health.Tracker{}
		}
	}
	// The stored stages show before there is a reading, so that an alarm outlasts a restart.
	for _, b := range g.bearings {
		g.opts.View.Resume(b.Settings.Name, g.store.Stream(), &b.State)
	}
	g.opts.Source.Skip(g.store.Snapshots())
	return nil
}

// CheckStore returns the error that would keep a gateway from starting on the store
// in dir. It changes nothing, and a daemon may be using that store.
func CheckStore(dir string, format acquire.Format, bearings []monitor.Settings, roster naming.Roster) error {
	s, origin, err := store.OpenCopy(filepath.Join(dir, store.FileName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer s.Close()
	if origin != format.Origin {
		return store.OtherOrigin(origin, format.Origin)
	}
	changes, err := s.Compare(roster)
	if err != nil {
		return err
	}
	for _, b := range bearings {
		saved, err := s.Load(cmp.Or(changes.RenamedFrom[b.Name], b.Name))
		if err == nil {
			err = checkSetup(b.Name, describeSetup(format, b.Channels), saved)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
