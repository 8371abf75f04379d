package life

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"edged/internal/monitor"
	"edged/internal/recording"
	"edged/systemd"
)

const (
	// recordingsAtOnce keep the cores busy, which one cannot. Each holds several snapshots in memory.
	recordingsAtOnce = 4
	// stepsEach is a recording's part of the progress bar.
	stepsEach = 1000
)

// readRecordings returns the lives at or below a path, in their order.
func (r Reader) readRecordings(ctx context.Context, path, columns string) (lives []*Life, err error) {
	opts := r.Files
	opts.Log = systemd.NewLogger()
	for column := range strings.FieldsFuncSeq(columns, func(c rune) bool { return c == ',' }) {
		number, err := strconv.Atoi(column)
		if err != nil {
			return nil, fmt.Errorf("%s:%s: there is no such path, and %q is no column's number", path, columns, column)
		}
		opts.Channels = append(opts.Channels, number)
	}
	dirs, err := recording.Find(path)
	if err != nil {
		return nil, err
	}
	// The bar waits for the first snapshot, so that an error at the start stands alone.
	progress := sync.OnceValue(func() func(int) {
		return r.Progress("reading "+filepath.Base(path), stepsEach*len(dirs))
	})
	read := make([]*Life, len(dirs))
	errs := make([]error, len(dirs))
	readers, ctx := errgroup.WithContext(ctx)
	readers.SetLimit(recordingsAtOnce)
	for i, dir := range dirs {
		readers.Go(func() error {
			read[i], errs[i] = r.readRecording(ctx, dir, columns, opts, func(steps int) { progress()(steps) })
			if errors.Is(errs[i], errTooShort) {
				return nil
			}
			return errs[i]
		})
	}
	if err := readers.Wait(); err != nil {
		return nil, err
	}
	for i, l := range read {
		if !r.skips(errs[i]) {
			lives = append(lives, l)
		}
	}
	return lives, nil
}

// readRecording reports stepsEach steps in all to done.
func (r Reader) readRecording(
	ctx context.Context, path, columns string, opts recording.Opts, done func(steps int),
) (*Life, error) {
	rec, err := recording.Open(path, opts)
	if err != nil && isFile(path) {
		return nil, fmt.Errorf("%s is not a file from `edged export`, so it was read as a recording: %w", path, err)
	} else if err != nil {
		return nil, err
	}
	if bearings := len(rec.Bearings()); bearings > 1 {
		return nil, fmt.Errorf("%s holds %d bearings: pick the columns of one, as in %[1]s:1", path, bearings)
	}
	settings := monitor.Settings{Name: rec.Name(), Mechanics: rec.Mechanics()}
	if columns != "" {
		settings.Name += ":" + columns
	}
	// A long file's snapshots are not known beforehand, so its steps come at the end.
	total, snapshots, reported := rec.Snapshots(), 0, 0
	l, err := FromSource(ctx, rec, settings, r.Study, func() {
		snapshots++
		if total > 0 {
			due := stepsEach * min(snapshots, total) / total
			done(due - reported)
			reported = due
		}
	})
	if err != nil && !errors.Is(err, errTooShort) {
		return nil, err
	}
	done(stepsEach - reported)
	l.Failed = !rec.StopsShort()
	if l.Slow != nil {
		l.Slow.Failed = l.Failed
	}
	return l, err
}
