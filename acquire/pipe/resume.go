package pipe

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"time"

	"golang.org/x/sys/unix"

	"edged/acquire"
)

// mostAtOnce limits the bytes that make a fingerprint, and that one Read passes over.
const mostAtOnce = 1 << 20

// resumption is what a Reader has still to do before it gives out samples.
type resumption struct {
	// stored counts the store's snapshots.
	stored   int64
	snapshot time.Duration
	// identified is true once the recording is in the ledger, and skipBytes then counts down.
	identified bool
	skipBytes  int64
}

// Resume implements adc.Resumer.
func (r *Reader) Resume(stored int64, snapshot time.Duration) {
	if r.opts.Ledger != nil {
		r.resuming = &resumption{stored: stored, snapshot: snapshot}
	}
}

// resume takes one step, so that the daemon can exit while a writer is slow.
func (r *Reader) resume(b *acquire.Block) error {
	if r.resuming.identified {
		return r.skip()
	}
	return r.identify(b)
}

// identify knows a recording by its first snapshot, whatever its name and however it has grown.
func (r *Reader) identify(b *acquire.Block) error {
	s := r.resuming
	snapshotBytes := int64(s.snapshot/time.Second) * int64(r.opts.RateHz*r.frameBytes())
	var recording, presumed string
	// A FIFO has one writer after another, and so no start to know it by.
	if !r.fifo {
		head := int(min(snapshotBytes, mostAtOnce))
		ended, err := r.receive(head, head)
		if err != nil || !ended && len(r.data) < head {
			return err
		}
		recording = fmt.Sprintf("%d:%x", snapshotBytes, sha256.Sum256(r.data))
	}
	// With no ledger to say otherwise, a file is the one that the last start read.
	if _, err := unix.Seek(r.fd, 0, io.SeekCurrent); err == nil {
		presumed = recording
	}
	held, err := r.opts.Ledger.enter(recording, presumed, s.stored)
	if err != nil && !errors.Is(err, errUnnoted) {
		return err
	}
	s.identified, s.skipBytes = true, held*snapshotBytes
	if err != nil {
		b.Notice = err.Error()
	} else if held > 0 {
		b.Notice = fmt.Sprintf("the store already holds the first %s of this recording, so only the rest is read",
			time.Duration(held)*s.snapshot)
	}
	return nil
}

// skip passes over some of what the store holds.
func (r *Reader) skip() error {
	s := r.resuming
	dropped := min(s.skipBytes, int64(len(r.data)))
	r.data = append(r.data[:0], r.data[dropped:]...)
	s.skipBytes -= dropped
	if _, err := unix.Seek(r.fd, s.skipBytes, io.SeekCurrent); err == nil || s.skipBytes == 0 {
		r.resuming = nil
		return nil
	}
	ended, err := r.receive(1, int(min(s.skipBytes, mostAtOnce)))
	if ended {
		r.resuming = nil // the next read finds the end too
	}
	return err
}
