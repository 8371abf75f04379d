package life

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"edged/infer/modelinput"
	"edged/internal/monitor"
	"edged/internal/recording"
	"edged/internal/store"
)

// Progress starts a task of total steps, and returns what to call as steps get done.
type Progress func(task string, total int) (done func(steps int))

// Reader reads the paths that a user gives. Its tags are those of the flags.
type Reader struct {
	Files recording.Opts `embed:""`

	Study    Study    `kong:"-"`
	Progress Progress `kong:"-"`
	// Warn takes a sentence about a life that is left out, or doubtful.
	Warn func(string) `kong:"-"`
}

// Read returns the lives at each path: a recording or a trend table, a folder of either, or an export.
// PATH:1,2 picks a recording's columns, and FILE:NAME an export's bearing.
func (r Reader) Read(ctx context.Context, paths ...string) (all []*Life, err error) {
	for _, path := range paths {
		var pick string
		if _, err := os.Stat(path); err != nil && strings.Contains(path, ":") {
			at := strings.LastIndex(path, ":")
			path, pick = path[:at], path[at+1:]
		}
		read := r.readRecordings
		if isExport(path) {
			read = r.readExport
		} else if trendTables(path) != nil {
			read = r.readTrends
		}
		lives, err := read(ctx, path, pick)
		if err != nil {
			return nil, err
		}
		for _, l := range lives {
			if l.Failed && !l.ShowsDamage() {
				r.Warn(l.Name + " is taken to end in failure, but shows no damage at its end. " +
					"If it did not fail, leave it out: it would teach that healthy bearings are about to.")
			}
		}
		all = append(all, lives...)
	}
	return all, nil
}

// isExport reports whether path is a SQLite file.
func isExport(path string) bool {
	const magic = "SQLite format 3\x00"
	if !isFile(path) {
		return false
	}
	head, _ := recording.HeadOf(path, int64(len(magic))) // whoever reads it next meets the same error
	return string(head) == magic
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func (r Reader) readExport(ctx context.Context, path, bearing string) (lives []*Life, err error) {
	export, origin, err := store.OpenCopy(path)
	if err != nil {
		return nil, err
	}
	defer export.Close()
	stored, err := export.Lives()
	if err != nil {
		return nil, err
	}
	if bearing != "" && !slices.ContainsFunc(stored, func(s store.Life) bool { return s.Bearing == bearing }) {
		return nil, fmt.Errorf("%s holds no bearing named %q", path, bearing)
	}
	for _, s := range stored {
		if bearing != "" && s.Bearing != bearing {
			continue
		}
		mark := fmt.Sprintf("%s/%s/%d", export.ID, s.Bearing, s.Number)
		l := &Life{Name: s.Gateway + " " + s.Name(), Marks: []string{mark}, Failed: s.Failed, Rig: OwnRig}
		done := r.Progress("reading "+l.Name, s.Readings)
		err := export.History(s, func(reading monitor.Reading, o *modelinput.Observation) error {
			if l.Machine == "" {
				l.Machine = monitor.Identity{Gateway: s.Gateway, Source: reading.Source,
					Origin: origin}.MachineName(s.Bearing)
				l.Recorded = l.Machine == origin
				if l.Recorded {
					l.Marks = append(l.Marks, origin)
				}
			}
			l.add(reading, o, nil)
			done(1)
			return ctx.Err()
		})
		if err != nil {
			return nil, err
		}
		if !r.skips(l.checkLength()) {
			lives = append(lives, l)
		}
	}
	return lives, nil
}

func (r Reader) readTrends(_ context.Context, path, _ string) (lives []*Life, err error) {
	for _, table := range trendTables(path) {
		l, err := readTrend(table)
		if r.skips(err) {
			continue
		} else if err != nil {
			return nil, err
		}
		lives = append(lives, l)
	}
	return lives, nil
}

// skips warns of a life that is too short, which must not keep the others from being used.
func (r Reader) skips(err error) bool {
	if !errors.Is(err, errTooShort) {
		return false
	}
	r.Warn(fmt.Sprintf("%v. It is left out.", err))
	return true
}
