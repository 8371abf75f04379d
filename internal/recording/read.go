package recording

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync"
	"time"

	"edged/acquire"
)

// maxReaders is how many files are parsed at once. Parsing is most of a
// replay's work, but each reader holds a whole snapshot in memory.
const maxReaders = 4

// errLongFiles says that the first file holds several snapshots.
var errLongFiles = errors.New("the files need cutting")

// wholeFiles gives each file of a recording as one snapshot.
type wholeFiles struct {
	*Recording
	times []time.Time
	next  int
	// readers take turns. Those that are busy have the files from next up to started.
	readers []*reader
	started int
}

// reader parses one file at a time, reusing its memory.
type reader struct {
	decoder decoder
	block   acquire.Block
	busy    sync.WaitGroup
	err     error
}

// begin learns the length of a snapshot from the first file, and returns that file.
func (w *wholeFiles) begin() (first *acquire.Block, err error) {
	first = new(acquire.Block)
	d, path := w.form.newDecoder(silent), w.files[0].path
	// At another rate, the data set's own length says nothing.
	w.format.SnapshotFrames = w.layout.rows
	if w.format.RateHz != w.layout.rateHz {
		first.Empty(len(w.format.Channels), 0)
		most := maxSnapshotSamples / len(w.format.Channels)
		// With a period, the user has said what each file stands for.
		mayCut := w.layout == plain && w.opts.Period == 0
		if mayCut {
			most = min(most, 2*usualFrames(w.format.RateHz)-1)
		}
		err := readWhole(d, path, first, most, "that one snapshot can hold: cut the files with --snapshot")
		if mayCut && first.Frames() > most {
			return nil, errLongFiles
		} else if err != nil {
			return nil, err
		}
		w.format.SnapshotFrames = first.Frames()
		if first.Frames() < minFrames {
			return nil, tooShort(path, first.Frames())
		}
	} else if err := w.readFile(d, path, first); err != nil {
		return nil, err
	}
	w.times, err = w.layout.times(w.files, w.period())
	return first, err
}

func (w *wholeFiles) count() int           { return len(w.files) }
func (w *wholeFiles) skip(snapshots int64) { w.next, w.started = int(snapshots), int(snapshots) }

func (w *wholeFiles) close() {
	for _, each := range w.readers {
		each.busy.Wait()
	}
}

func (w *wholeFiles) read(_ context.Context, b *acquire.Block) error {
	if w.next >= len(w.files) {
		return io.EOF
	}
	w.readAhead()
	parsed := w.readers[w.next%len(w.readers)]
	parsed.busy.Wait()
	if parsed.err != nil {
		return parsed.err
	}
	*b, parsed.block = parsed.block, *b
	b.Stamp = w.stamp(w.next)
	w.next++
	return nil
}

func (w *wholeFiles) readAhead() {
	for len(w.readers) < min(2*runtime.GOMAXPROCS(0), maxReaders) {
		w.readers = append(w.readers, &reader{decoder: w.form.newDecoder(w.warn)})
	}
	for ; w.started < min(w.next+len(w.readers), len(w.files)); w.started++ {
		each, path := w.readers[w.started%len(w.readers)], w.files[w.started].path
		each.busy.Go(func() { each.err = w.readFile(each.decoder, path, &each.block) })
	}
}

func (w *wholeFiles) stamp(file int) acquire.Stamp {
	stamp := acquire.Stamp{End: w.times[file], Span: w.period()}
	// A period from the user overrides the spacing of dated files.
	if file > 0 && (w.layout.timeLayout == "" || w.opts.Period == 0) {
		gap := stamp.End.Sub(w.times[file-1])
		stamp.Span = min(gap, w.period())
		stamp.Unobserved = gap - stamp.Span
	}
	return stamp
}

func (w *wholeFiles) readFile(d decoder, path string, b *acquire.Block) error {
	want := w.format.SnapshotFrames
	longer, shorter := "of this recording's snapshots; if it was resampled, give --rate", ""
	if w.layout == plain {
		shorter = "; if the files differ in length, give --snapshot"
		longer = "of the first file, which may be cut off" + shorter
	}
	b.Empty(len(w.format.Channels), want+1)
	err := readWhole(d, path, b, want, longer)
	if err == nil && b.Frames() < want {
		return fmt.Errorf("%s: only %d of %d rows; the file is cut off: copy it again or remove it%s",
			d.where(), b.Frames(), want, shorter)
	}
	return err
}

// readWhole appends a file of at most so many frames to b. whose ends the error for a longer one.
func readWhole(d decoder, path string, b *acquire.Block, most int, whose string) error {
	if err := d.open(path); err != nil {
		return err
	}
	defer d.close()
	switch err := d.read(b, most+1); {
	case err == nil:
		return fmt.Errorf("%s: more than the %d rows %s", d.where(), most, whose)
	case asGap(err) != nil:
		return fmt.Errorf("%w; to read files with gaps, give --snapshot", err)
	case !errors.Is(err, io.EOF):
		return err
	}
	return nil
}
