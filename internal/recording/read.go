package recording

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"sync"

	"edged/acquire"
)

// maxReaders is how many files are parsed at once. Parsing is most of a
// replay's work, but each reader holds a whole snapshot in memory.
const maxReaders = 4

// reader parses one file at a time, reusing its memory.
type reader struct {
	table table
	block acquire.Block
	err   error
}

// Skip implements acquire.Source.
func (r *Recording) Skip(snapshots int64) { r.next, r.ahead = int(snapshots), nil }

// Read implements acquire.Source.
func (r *Recording) Read(_ context.Context, b *acquire.Block) error {
	if r.next >= len(r.files) {
		return io.EOF
	}
	if len(r.ahead) == 0 {
		r.readAhead()
	}
	parsed := r.ahead[0]
	if parsed.err != nil {
		return parsed.err
	}
	*b, parsed.block = parsed.block, *b
	b.Stamp = r.stamp(r.next)
	r.next, r.ahead = r.next+1, r.ahead[1:]
	return nil
}

func (r *Recording) readAhead() {
	for len(r.readers) < min(runtime.GOMAXPROCS(0), maxReaders) {
		r.readers = append(r.readers, &reader{table: table{columns: r.table.columns}})
	}
	r.ahead = r.readers[:min(len(r.readers), len(r.files)-r.next)]
	var parsing sync.WaitGroup
	for i, each := range r.ahead {
		parsing.Go(func() { each.err = r.readFile(&each.table, r.files[r.next+i].path, &each.block) })
	}
	parsing.Wait()
}

func (r *Recording) stamp(file int) acquire.Stamp {
	stamp := acquire.Stamp{End: r.times[file], Span: r.period}
	// A period from the user overrides the spacing of dated files.
	if file > 0 && (r.layout.timeLayout == "" || !r.retimed) {
		gap := stamp.End.Sub(r.times[file-1])
		stamp.Span = min(gap, r.period)
		stamp.Unobserved = gap - stamp.Span
	}
	return stamp
}

func (r *Recording) readFile(t *table, path string, b *acquire.Block) error {
	want, row := r.format.SnapshotFrames, 0
	b.Reset(len(r.format.Channels), want)
	rows, err := t.scan(path, func(cells [][]byte) (err error) {
		if row == want {
			return fmt.Errorf("more than the %d rows of this recording's snapshots; if it was resampled, give --rate", want)
		}
		for c, channel := range r.format.Channels {
			if b.Samples[c][row], err = parseSample(cells, r.layout.clockColumns+channel-1); err != nil {
				return err
			}
		}
		row++
		return nil
	})
	if err == nil && rows < want {
		return fmt.Errorf("%s: only %d of %d rows; the file is cut off: copy it again or remove it", path, rows, want)
	}
	return err
}
