package pipe

import (
	"context"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// pipeBytes is the most that Linux grants by default.
const pipeBytes = 1 << 20

// Holds implements adc.Holder, after making the pipe as large as it may be. It is 0 for any other input.
func (r *Reader) Holds() time.Duration {
	size, _ := unix.FcntlInt(uintptr(r.fd), unix.F_GETPIPE_SZ, 0)
	if size > 0 && size < pipeBytes {
		_, _ = unix.FcntlInt(uintptr(r.fd), unix.F_SETPIPE_SZ, pipeBytes) // the next call sees what came of it
	}
	return time.Duration(max(size, 0)) * time.Second / time.Duration(r.opts.RateHz*r.frameBytes())
}

// AwaitBatch implements adc.Holder. It ends when the writer does, which may be within a frame:
// the next writer's bytes would otherwise follow unnoticed, and shift every sample.
func (r *Reader) AwaitBatch(ctx context.Context, length time.Duration) {
	if r.cancelled == nil {
		cancelled, cancel, err := os.Pipe()
		if err != nil {
			return
		}
		r.cancelled = cancelled
		context.AfterFunc(ctx, func() { _ = cancel.Close() })
	}
	// With no events asked for, only a hang-up is reported.
	watched := [2]unix.PollFd{{Fd: int32(r.fd)}, {Fd: int32(r.cancelled.Fd())}}
	timeout := unix.NsecToTimespec(int64(length))
	_, _ = unix.Ppoll(watched[:], &timeout, nil) // a shorter wait does no harm
}
